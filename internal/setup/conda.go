package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/envs"
	"github.com/weft/weft/internal/gonb"
)

// A recipe is how to get one tool.
type recipe struct {
	env       envs.Env
	packages  []string // from conda-forge
	byHand    string   // what to install where there is no installer
	onRequest bool     // a user can ask for it even if the machine has its own

	mend func(dir string) error // corrects the packages once they are installed; optional
}

func (r recipe) String() string { return strings.Join(r.packages, " ") }

func (r recipe) make(create func(dir string) error) error {
	return r.env.Make(r.String(), func(dir string) error {
		if err := create(dir); err != nil || r.mend == nil {
			return err
		}
		return r.mend(dir)
	})
}

// arguments make any of the installers create the recipe's environment in dir.
func (r recipe) arguments(dir string) []string {
	return slices.Concat([]string{"create", "--yes", "--prefix", dir, "--override-channels", "--channel", "conda-forge"}, r.packages)
}

// installer returns the path of micromamba, mamba or conda, the quickest first, or "". They are often shell functions
// rather than on PATH, and then the shell's set-up has left their paths in the environment.
func installer() string {
	names := []string{"micromamba", os.Getenv("MAMBA_EXE"), "mamba", "conda", os.Getenv("CONDA_EXE")}
	if user, err := os.UserHomeDir(); err == nil {
		for _, usual := range []string{".local/bin/micromamba", "miniforge3/bin/mamba", "miniconda3/bin/conda", "anaconda3/bin/conda"} {
			names = append(names, filepath.Join(user, usual))
		}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// ensure returns what find finds, first installing the recipe if it finds nothing that works.
func (s *session) ensure(ctx context.Context, r recipe, find func(context.Context) (string, error)) (string, error) {
	why := errors.New("weft's own copy was asked for")
	if !s.Own || !r.onRequest {
		s.upgrade(ctx, r)
		detail, err := find(ctx)
		if err == nil || ctx.Err() != nil {
			return detail, err
		}
		why = err
	}
	if err := s.install(ctx, r, why); err != nil {
		return "", err
	}
	return find(ctx)
}

// upgrade renews what an earlier weft installed from another recipe. If it cannot, that stays in use: a user with no
// network must still be able to open the notebooks.
func (s *session) upgrade(ctx context.Context, r recipe) {
	if !r.env.Outdated(r.String()) || s.kit == nil && installer() == "" {
		return
	}
	if err := s.install(ctx, r, errors.New("this weft wants other packages than were installed")); err != nil && ctx.Err() == nil {
		s.line("kept", s.name, "the upgrade failed, so the old packages stay in use; see "+s.logPath)
	}
}

// install makes the recipe's environment afresh. Why is what is wrong with the machine as it stands.
func (s *session) install(ctx context.Context, r recipe, why error) error {
	if s.kit != nil {
		return r.make(func(dir string) error { return s.installFromKit(ctx, r, dir) })
	}
	program := installer()
	if program == "" {
		return fmt.Errorf("%w\nEither install micromamba, mamba or conda, and weft will fetch the rest:\n"+
			"    https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html\n"+
			"or install %s\nThen run `weft setup` again", why, r.byHand)
	}
	s.line("…", s.name, why.Error())
	return r.make(func(dir string) error {
		cmd := child.Command(ctx, program, r.arguments(dir)...)
		cmd.Env = gonb.Set(os.Environ(), "NO_COLOR=1", "PYTHONUNBUFFERED=1")
		doing := fmt.Sprintf("installing from conda-forge with %s", filepath.Base(program))
		if err := s.run(ctx, doing, cmd); err != nil {
			return fmt.Errorf("%w\nCheck the network and the free space and run `weft setup` again, or install %s", err, r.byHand)
		}
		return nil
	})
}
