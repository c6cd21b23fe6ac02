//go:build linux

package setup

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/internal/envs"
)

// prepared makes a kit whose JupyterLab is one package, fetched from a server as Prepare would fetch it. Its micromamba
// is a script that unpacks the channel's folder.
func (m machine) prepared(sum string) (*kit, error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "a package") }))
	defer server.Close()
	m.jupyter("channel/bin", "4.4.0")
	m.script("source/micromamba", fmt.Sprintf(`case "$*" in
*--dry-run*) echo '{"actions": {"LINK": [{"fn": "lab.conda", "subdir": "noarch", "url": "%s", "sha256": "%s"}]}}';;
*--offline*) grep -q 'file:///.*a%%20stick.*/lab.conda' "$8" && mkdir -p "$6" && cp -R "$HOME/channel/." "$6";;
*) exit 1;; esac`, server.URL, sum))
	k := &kit{dir: m.path("a stick/" + platform), Packages: map[envs.Env][]string{}, Sums: map[string]string{}}
	k.Needs, _ = kitNeeds()
	return k, locked(m.Context(), new(strings.Builder), func(s *session) error {
		p := preparation{s, k}
		copied := p.program(m.path("source/micromamba"))
		_, err := p.packages(m.Context(), jupyterRecipe)
		return errors.Join(copied, err, k.save())
	})
}

func (k *kit) save() error {
	list, err := json.Marshal(k)
	return errors.Join(err, writeFile(k.path(kitList), list))
}

func TestInstallsFromAPreparedFolder(t *testing.T) {
	m := bare(t)
	k, err := m.prepared(fmt.Sprintf("%x", sha256.Sum256([]byte("a package"))))
	if err := errors.Join(err, os.Chmod(k.path("programs/micromamba"), 0o444)); err != nil { // as on a FAT stick
		t.Fatal(err)
	}
	m.run(Request{Parts: []Part{Live}, From: m.path("a stick")}, true, "installing from", m.path(ownJupyter))

	again := Request{Parts: []Part{Live}, From: k.dir, Own: true}
	m.script("a stick/"+platform+"/packages/noarch/lab.conda", "cut short")
	m.run(again, false, "lab.conda is damaged")
	m.wantJupyter(ownJupyter)

	k.Needs = "another weft's"
	if err := errors.Join(k.save(), Run(t.Context(), new(strings.Builder), again)); !strings.Contains(fmt.Sprint(err), "needs other packages") {
		t.Errorf("another weft's folder gave %v", err)
	}
	again.From = m.path("channel")
	if err := Run(t.Context(), new(strings.Builder), again); !strings.Contains(fmt.Sprint(err), "was not prepared for "+platform) {
		t.Errorf("some other folder gave %v", err)
	}
}

func TestPreparingRefusesAWrongDownload(t *testing.T) {
	if _, err := bare(t).prepared("00"); !strings.Contains(fmt.Sprint(err), "checksum") {
		t.Errorf("got %v", err)
	}
}

func TestSharedInstallationMustBeReachable(t *testing.T) {
	m := bare(t)
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		t.Fatal(err)
	}
	if err := Run(t.Context(), new(strings.Builder), Request{Shared: true}); !strings.Contains(fmt.Sprint(err), "is closed to them") {
		t.Errorf("got %v", err)
	}
}

func TestSpecsSurviveASpace(t *testing.T) {
	m := bare(t)
	path := m.path("lib/gcc/x86_64/12.4.0/specs")
	err := errors.Join(writeFile(path, []byte("-rpath "+m.dir+"/lib -x")), escapeSpecs(m.dir))
	if specs, _ := os.ReadFile(path); err != nil || !strings.HasSuffix(string(specs), `/a\ user's\ files/lib -x`) {
		t.Errorf("%s, %v", specs, err)
	}
}
