// Package envs says where `weft setup` keeps the conda environments that it installs, and which of them are whole.
//
// A conda environment records its own path, so it cannot be built elsewhere and renamed into place. Instead a mark is
// written last, and an environment without it is treated as absent.
package envs

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/weft/weft/internal/home"
)

// Env names one of weft's environments.
type Env string

// Each tool has its own environment, so that a user gets only what is missing.
const (
	CUDA    Env = "cuda"
	CXX     Env = "cxx"
	Go      Env = "go"
	Jupyter Env = "jupyter"

	Hub       Env = "hub"        // JupyterHub with its JupyterLab, in a shared installation
	Installer Env = "micromamba" // to be handed round with a prepared folder
)

const mark = "weft-complete"

// Dir returns the environment's folder, whether or not it exists.
func (e Env) Dir() (string, error) { return home.Dir("envs", string(e)) }

// Installed returns the environment's folder if its installation ran to the end, else "".
func (e Env) Installed() string {
	dir, err := e.Dir()
	if err != nil {
		return ""
	}
	if _, err := os.Stat(filepath.Join(dir, mark)); err != nil {
		return ""
	}
	return dir
}

// Outdated reports whether the environment is installed, but was made from another recipe.
func (e Env) Outdated(recipe string) bool {
	dir := e.Installed()
	made, err := os.ReadFile(filepath.Join(dir, mark))
	return dir != "" && err == nil && string(made) != recipe
}

// Make has create build the environment afresh in its folder. If that fails, the one that was there is put back.
func (e Env) Make(recipe string, create func(dir string) error) error {
	dir, err := e.Dir()
	if err != nil {
		return err
	}
	aside := dir + ".old"
	if e.Installed() != "" {
		err = errors.Join(remove(aside), os.Rename(dir, aside))
	} else {
		err = remove(dir) // what an interrupted run left
	}
	if err != nil {
		return err
	}
	if err := create(dir); err != nil {
		if remove(dir) == nil {
			_ = os.Rename(aside, dir) // there may have been none
		}
		return err
	}
	return errors.Join(os.WriteFile(filepath.Join(dir, mark), []byte(recipe), 0o644), remove(aside))
}

// remove deletes the mark first, so that an interrupted removal leaves nothing that looks whole.
func remove(dir string) error {
	return errors.Join(os.RemoveAll(filepath.Join(dir, mark)), os.RemoveAll(dir))
}
