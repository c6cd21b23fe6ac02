package jupyter

import (
	"context"
	"fmt"
	"io"
	"os/exec"

	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/setup"
)

// The names of the kernels.
const (
	GonbKernel = gonb.Kernel      // runs each cell as a compiled Go program
	LiveKernel = setup.LiveKernel // evaluates cells as the REPL does, and needs no Go
)

// Command returns a jupyter command, such as nbconvert, in whose environment GonbKernel works. If another weft set the
// kernel up, it is first brought up to date with this one. It is an error if set-up has not been run.
func Command(ctx context.Context, args ...string) (*exec.Cmd, error) {
	home, path, err := chosen()
	if err != nil {
		return nil, err
	}
	if _, err := home.Origin(); err != nil {
		return nil, err
	}
	if _, stale := setup.CheckKernel(ctx); stale != nil && setup.Refresh(ctx, io.Discard) != nil {
		return nil, fmt.Errorf("%w: run `weft setup jupyter`", stale)
	}
	return setup.JupyterCommand(ctx, home, path, args...), nil
}

// plainCommand is Command with no regard to GonbKernel.
func plainCommand(ctx context.Context, args ...string) (*exec.Cmd, error) {
	home, path, err := chosen()
	if err != nil {
		return nil, err
	}
	return setup.JupyterCommand(ctx, home, path, args...), nil
}

// chosen returns weft's folder and the jupyter command that set-up chose.
func chosen() (home gonb.Home, path string, err error) {
	if home, err = setup.Home(); err != nil {
		return "", "", err
	}
	if path, err = setup.ChosenJupyter(home); err != nil {
		return "", "", fmt.Errorf("%w: run `weft setup jupyter`", err)
	}
	return home, path, nil
}
