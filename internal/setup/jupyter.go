package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/mod/semver"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/envs"
	"github.com/weft/weft/internal/gonb"
)

var jupyterRecipe = recipe{
	env:       envs.Jupyter,
	onRequest: true,
	packages:  []string{"jupyterlab>=4,<5", "nbconvert-core"},
	byHand:    "JupyterLab 4 with nbconvert, on PATH:\n    python3 -m pip install 'jupyterlab>=4' nbconvert",
}

// chosenFile holds the path of the jupyter that set-up chose, which so stays usable once its environment is inactive.
func chosenFile(home gonb.Home) string { return filepath.Join(JupyterData(home), "program") }

// ChosenJupyter returns the path of the jupyter command that set-up found or installed.
func ChosenJupyter(home gonb.Home) (string, error) {
	path, err := os.ReadFile(chosenFile(home))
	if err != nil {
		return "", errors.New("JupyterLab is not set up")
	}
	if _, err := exec.LookPath(string(path)); err != nil {
		return "", fmt.Errorf("%s, which set-up chose, is gone", path)
	}
	return string(path), nil
}

// SearchFirst returns a setting for a variable such as PATH, with the given folders ahead of those that it has.
func SearchFirst(name string, dirs ...string) string {
	return name + "=" + strings.Join(slices.Concat(dirs, filepath.SplitList(os.Getenv(name))), string(os.PathListSeparator))
}

// JupyterCommand returns a command for the jupyter at path, which sees weft's kernel.
func JupyterCommand(ctx context.Context, home gonb.Home, path string, args ...string) *exec.Cmd {
	cmd := child.Command(ctx, path, args...)
	cmd.Env = gonb.Set(os.Environ(), SearchFirst("JUPYTER_PATH", JupyterData(home)))
	if dir := filepath.Dir(filepath.Dir(path)); dir == envs.Jupyter.Installed() || dir == envs.Hub.Installed() {
		// Packages meant for another Python must not leak into weft's.
		cmd.Env = gonb.Set(gonb.Without(cmd.Env, "PYTHONPATH", "PYTHONHOME"), "PYTHONNOUSERSITE=1")
	}
	return cmd
}

// jupyterCandidates returns the jupyter commands on this machine, best first.
func jupyterCandidates(home gonb.Home) []string {
	bin := "bin"
	if runtime.GOOS == "windows" {
		bin = "Scripts"
	}
	dirs := []string{filepath.Join(envs.Jupyter.Installed(), bin)}
	if chosen, err := ChosenJupyter(home); err == nil {
		dirs = append(dirs, filepath.Dir(chosen))
	}
	for _, prefix := range []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")} {
		dirs = append(dirs, filepath.Join(prefix, bin))
	}
	user, _ := os.UserHomeDir()
	dirs = slices.Concat(dirs, filepath.SplitList(os.Getenv("PATH")), []string{filepath.Join(user, ".local", "bin")})
	var found []string
	for _, dir := range slices.DeleteFunc(dirs, func(dir string) bool { return !filepath.IsAbs(dir) }) {
		beside := []string{dir}
		if lab, err := filepath.EvalSymlinks(filepath.Join(dir, "jupyter-lab")); err == nil {
			beside = append(beside, filepath.Dir(lab)) // pipx and uv link only jupyter-lab onto PATH
		}
		for _, dir := range beside {
			if path, err := exec.LookPath(filepath.Join(dir, "jupyter")); err == nil && !slices.Contains(found, path) {
				found = append(found, path)
			}
		}
	}
	return found
}

func jupyterCheck(home gonb.Home, path string) check {
	return check{[]string{path, path + "-lab", path + "-nbconvert"}, func(ctx context.Context) (string, error) {
		var lab, nbconvert string
		var labErr, nbconvertErr error
		var both sync.WaitGroup
		both.Go(func() { lab, labErr = child.Output(JupyterCommand(ctx, home, path, "lab", "--version")) })
		both.Go(func() {
			nbconvert, nbconvertErr = child.Output(JupyterCommand(ctx, home, path, "nbconvert", "--version"))
		})
		both.Wait()
		major, _, _ := strings.Cut(lab, ".")
		switch {
		case labErr != nil:
			return "", fmt.Errorf("%s has no working JupyterLab: %s", path, child.LastLines(labErr.Error(), 1))
		case semver.Compare("v"+major, "v4") < 0:
			return "", fmt.Errorf("%s has JupyterLab %s, and weft needs 4 or later", path, lab)
		case nbconvertErr != nil:
			return "", fmt.Errorf("%s has no working nbconvert: %s", path, child.LastLines(nbconvertErr.Error(), 1))
		}
		return fmt.Sprintf("%s with nbconvert %s, at %s", lab, nbconvert, path), nil
	}}
}

func (s *session) jupyter(ctx context.Context) (string, error) {
	return s.ensure(ctx, jupyterRecipe, func(ctx context.Context) (string, error) {
		why := errors.New("no jupyter command was found")
		for _, path := range jupyterCandidates(s.home) {
			detail, err := jupyterCheck(s.home, path).remembered(ctx)
			if err == nil {
				return detail, writeFile(chosenFile(s.home), []byte(path))
			}
			why = err
		}
		if envs.Jupyter.Installed() != "" && strings.Contains(string(s.home), "'") {
			why = fmt.Errorf("%w\nconda-forge's Python fails under a path with an apostrophe: set WEFT_HOME to one without", why)
		}
		return "", why
	})
}

// CheckJupyter tries the JupyterLab that set-up chose, and describes it.
func CheckJupyter(ctx context.Context) (string, error) {
	home, err := Home()
	if err != nil {
		return "", err
	}
	path, err := ChosenJupyter(home)
	if err != nil {
		return "", err
	}
	return jupyterCheck(home, path).fresh(ctx)
}
