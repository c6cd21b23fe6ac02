package setup

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/envs"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/version"
)

// A kit is a folder from which set-up installs with no network. It holds weft, micromamba, conda-forge's packages,
// the gonb kernel's programs, and weft's Go modules laid out as a module proxy. Its list is written last.
type kit struct {
	dir string

	Weft     string                `json:"weft"`
	Needs    string                `json:"needs"`    // what that weft asked for
	Packages map[envs.Env][]string `json:"packages"` // each environment's files, in the order of installation
	Sums     map[string]string     `json:"sha256"`   // of the packages and programs; go.sum covers the modules
}

const (
	kitList  = "kit.json"
	platform = runtime.GOOS + "-" + runtime.GOARCH
)

func (k *kit) path(name string) string { return filepath.Join(k.dir, filepath.FromSlash(name)) }

// kitNeeds identifies all that a kit must supply, so that one serves every weft that asks for the same.
func kitNeeds() (string, error) {
	pins, err := digest(weft.Source, "go.mod", "internal/setup/tools.mod")
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Append(nil, pins, kitRecipes()))), err
}

// kitRecipes returns what a machine of this kind may lack.
func kitRecipes() []recipe {
	recipes := []recipe{jupyterRecipe}
	if Kernel.Unavailable() == nil {
		recipes = append(recipes, goRecipe())
	}
	if CUDA.Unavailable() == nil {
		recipes = append(recipes, cudaRecipe)
	}
	if runtime.GOOS == "linux" {
		recipes = append(recipes, cxxRecipe)
	}
	return recipes
}

// openKit takes the folder that was prepared, or the one in it for this kind of machine.
func openKit(dir string) (*kit, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if exists(filepath.Join(dir, kitList)) {
		dir = filepath.Dir(dir)
	}
	dir = filepath.Join(dir, platform)
	k := &kit{dir: dir}
	data, err := os.ReadFile(k.path(kitList))
	if err != nil {
		return nil, fmt.Errorf("%s was not prepared for %s, or not to the end (%w): run `weft setup --prepare` on such a machine", filepath.Dir(dir), platform, err)
	}
	if err := json.Unmarshal(data, k); err != nil {
		return nil, fmt.Errorf("%s is damaged (%w): copy the folder again", k.path(kitList), err)
	}
	needs, err := kitNeeds()
	if err == nil && needs != k.Needs {
		err = fmt.Errorf("the folder was prepared by weft %s, and this weft (%s) needs other packages: run %s instead", k.Weft, version.Number, k.path(programName("weft")))
	}
	return k, err
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func fileSum(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer func() { _ = f.Close() }() // it was only read
	h := sha256.New()
	_, err = io.Copy(h, f)
	return fmt.Sprintf("%x", h.Sum(nil)), err
}

// whole returns the path of one of the kit's files, once it has proved to be as it was written.
func (k *kit) whole(name string) (string, error) {
	sum, err := fileSum(k.path(name))
	if err == nil && sum != k.Sums[name] {
		err = fmt.Errorf("%s is damaged or cut short", k.path(name))
	}
	if err != nil {
		return "", fmt.Errorf("%w: copy the folder again", err)
	}
	return k.path(name), nil
}

// takePrograms copies some of the kit's programs into dir.
func (k *kit) takePrograms(dir string, names ...string) error {
	for _, name := range names {
		from, err := k.whole("programs/" + name)
		if err == nil {
			err = copyProgram(from, filepath.Join(dir, name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func fileURL(path string) string {
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}).String()
}

// proxyURL is fileURL for GOPROXY, where a comma would end the address.
func proxyURL(path string) string { return strings.ReplaceAll(fileURL(path), ",", "%2C") }

// goSettings make the go command take modules from the kit alone. go.sum has their checksums already.
func (k *kit) goSettings() []string {
	return []string{"GOPROXY=" + proxyURL(k.path("modules")), "GONOPROXY=none", "GOSUMDB=off", "GOTOOLCHAIN=local"}
}

// installFromKit makes an environment with the kit's own micromamba. The packages are unpacked beside the environment,
// which links to their files, so that they take space once.
func (s *session) installFromKit(ctx context.Context, r recipe, dir string) error {
	scratch, micromamba := filepath.Join(string(s.home), "unpacking"), programName("micromamba")
	defer func() { _ = os.RemoveAll(scratch) }()
	if err := errors.Join(os.RemoveAll(scratch), s.kit.takePrograms(scratch, micromamba)); err != nil {
		return err
	}
	list := "@EXPLICIT\n"
	for _, name := range s.kit.Packages[r.env] {
		path, err := s.kit.whole(name)
		if err != nil {
			return err
		}
		list += fileURL(path) + "\n"
	}
	listFile := filepath.Join(scratch, "packages.txt")
	if err := writeFile(listFile, []byte(list)); err != nil {
		return err
	}
	cmd := child.Command(ctx, filepath.Join(scratch, micromamba), "create", "--yes", "--no-rc", "--offline", "--prefix", dir, "--file", listFile)
	cmd.Env = gonb.Set(os.Environ(), "NO_COLOR=1", "MAMBA_ROOT_PREFIX="+scratch, "CONDA_PKGS_DIRS="+filepath.Join(scratch, "packages"))
	return s.run(ctx, "installing from "+s.kit.dir, cmd)
}
