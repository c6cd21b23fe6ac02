package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/gpu/toolkit"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/setup"
	"github.com/weft/weft/jupyter"
)

func wantRows(t *testing.T, report string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(`(?m)^` + pattern).MatchString(report) {
			t.Errorf("no line like %q in:\n%s", pattern, report)
		}
	}
}

func TestMachineThatIsSetUp(t *testing.T) {
	if testing.Short() {
		t.Skip("runs nvcc and Jupyter")
	}
	_, err := toolkit.Find()
	need.Tool(t, err)
	_, err = jupyter.Command(t.Context())
	need.Tool(t, err)
	var out strings.Builder
	if err := Run(t.Context(), &out); err != nil {
		t.Error(err)
	}
	wantRows(t, out.String(), `ok +NVRTC.*\n +compiled-only: sm_`, `ok +C\+\+`, `ok +cpu.*\n +measured: `,
		`ok +(sim.*\n +simulated: sm_|cuda.*\n +measured: )`, `ok +a cell`, `Nothing needs fixing`)
}

func TestMissingJupyterIsReportedAlone(t *testing.T) {
	need.Tool(t, setup.Jupyter.Unavailable())
	home := filepath.Join(t.TempDir(), "weft")
	t.Setenv("WEFT_HOME", home)
	var out strings.Builder
	r := report{ctx: t.Context(), out: &out}
	r.jupyter()
	wantRows(t, out.String(), `ok +Go`, "FAILED +gonb kernel.*\n +Fix: run `weft setup kernel`",
		"FAILED +JupyterLab.*\n +Fix: run `weft setup live`", "FAILED +live kernel", `skipped +a cell`)
	if _, err := os.Stat(home); err == nil {
		t.Error("the examination wrote to weft's folder")
	}
}

func TestNoCard(t *testing.T) {
	answer := func(code int) error {
		return fmt.Errorf("%w: %w", driver.ErrNoDevice, &driver.Error{Call: "cuInit", Code: code})
	}
	for _, c := range []struct {
		name    string
		err     error
		onBus   bool
		visible string
		want    status
		fix     string
	}{
		{"a laptop", driver.ErrNoDevice, false, "", absent, "^$"},
		{"a driver with no card", answer(100), false, "", absent, "^$"},
		{"a card with no driver", driver.ErrNoDevice, true, "", absent, "install"},
		{"a hidden card", answer(100), true, "-1", absent, "unset"},
		{"a half-upgraded driver", answer(803), true, "", failed, "restart"},
		{"a full card", &driver.Error{Code: 2}, true, "", failed, "memory"},
	} {
		t.Setenv("CUDA_VISIBLE_DEVICES", c.visible)
		if c.visible == "" {
			_ = os.Unsetenv("CUDA_VISIBLE_DEVICES")
		}
		if f := explainNoCard(c.err, c.onBus); f.status != c.want || !regexp.MustCompile(c.fix).MatchString(f.fix) {
			t.Errorf("%s: %+v", c.name, f)
		}
	}
}

func TestCardAndCompiler(t *testing.T) {
	for _, c := range []struct {
		driver, compiler string
		unsupported      error
		bad              bool
	}{
		{"12.2", "12.9", nil, false},
		{"13.0", "12.9", nil, false},
		{"12.10", "13.0", nil, true},
		{"11.8", "12.9", nil, true},
		{"13.0", "13.0", errors.New("no sm_70"), true},
	} {
		if f, bad := mismatch(card{"sm_70", c.driver}, c.compiler, c.unsupported); bad != c.bad || bad && f.fix == "" {
			t.Errorf("%+v: %+v", c, f)
		}
	}
}

func TestNvidiaOnBus(t *testing.T) {
	bus := t.TempDir()
	for i, d := range []struct {
		vendor, class string
		want          bool
	}{{"0x8086\n", "0x030000\n", false}, {"0x10de\n", "0x040300\n", false}, {"0x10de\n", "0x030200\n", true}} {
		dir := filepath.Join(bus, fmt.Sprint(i))
		err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(dir+"/vendor", []byte(d.vendor), 0o644), os.WriteFile(dir+"/class", []byte(d.class), 0o644))
		if err != nil || nvidiaOnBus(bus) != d.want {
			t.Errorf("after adding %+v: %v", d, err)
		}
	}
}
