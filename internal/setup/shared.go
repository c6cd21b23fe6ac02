package setup

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/envs"
	"github.com/weft/weft/internal/gonb"
)

var hubRecipe = recipe{
	env:      envs.Hub,
	packages: append([]string{"jupyterhub>=5"}, jupyterRecipe.packages...),
	byHand:   "one of those, since a shared installation has its own JupyterHub",
}

// SharedModules returns the module cache of a shared installation, which its users only read.
func SharedModules(home gonb.Home) string { return filepath.Join(string(home), "modules") }

// SharedBuilds returns the build cache of a shared installation, of which each user takes a copy.
func SharedBuilds(home gonb.Home) string { return filepath.Join(string(home), "builds") }

// hub installs JupyterHub with the JupyterLab that it starts, since the two must be of matching versions.
func (s *session) hub(ctx context.Context) (string, error) {
	return s.ensure(ctx, hubRecipe, func(ctx context.Context) (string, error) {
		if envs.Hub.Installed() == "" {
			return "", fmt.Errorf("%s has no JupyterHub", s.home)
		}
		path := filepath.Join(envs.Hub.Installed(), "bin", "jupyter")
		detail, err := jupyterCheck(s.home, path).remembered(ctx)
		if err != nil {
			return "", err
		}
		return "with JupyterLab " + detail, writeFile(chosenFile(s.home), []byte(path))
	})
}

// reachable says why other users could not get to path, or returns nil.
func reachable(path string) error {
	for dir := filepath.Dir(path); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.Mode()&0o001 == 0 {
			return fmt.Errorf("other users cannot reach %s, since %s is closed to them", path, dir)
		}
	}
	return nil
}
