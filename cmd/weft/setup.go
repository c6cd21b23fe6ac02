package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"github.com/weft/weft/internal/setup"
)

type setupCmd struct {
	Parts   []setup.Part `arg:"" optional:"" enum:"cuda,kernel,live,jupyter" help:"What to set up: cuda (the compiler), kernel (both kernels, for any notebook editor), live (JupyterLab and the live kernel, with no Go) or jupyter (JupyterLab and both kernels). The default is all."`
	Own     bool         `help:"Install weft's own CUDA toolkit and JupyterLab afresh, even if this machine has some."`
	Prepare string       `xor:"kit" help:"Fill a folder with all that set-up could need on a machine of this kind, to be handed round." placeholder:"FOLDER" type:"path"`
	From    string       `xor:"kit" help:"Install from such a folder, with no network." placeholder:"FOLDER" type:"existingdir"`
	Refresh bool         `hidden:"" help:"Only bring the notebook kernel up to date; the kernel runs this after an upgrade."`
}

func (s *setupCmd) Run() error {
	ctx, stop := untilStopped()
	defer stop()
	switch {
	case s.Refresh:
		return setup.Refresh(ctx, os.Stdout)
	case s.Prepare != "" && (len(s.Parts) > 0 || s.Own):
		return errors.New("--prepare fetches every part; choose among them when you install from the folder")
	case s.Prepare != "":
		return setup.Prepare(ctx, os.Stdout, s.Prepare)
	}
	if err := setup.Run(ctx, os.Stdout, setup.Request{Parts: s.Parts, Own: s.Own, From: s.From}); err != nil || s.From == "" {
		return err
	}
	home, err := setup.Home()
	if program, absent := exec.LookPath(setup.OwnCopy(home)); absent == nil {
		fmt.Printf("\nThe folder is no longer needed. To open the book:\n\n    %q lab\n", program)
	}
	return err
}

// untilStopped returns a context that ends at Ctrl-C, or when the process is told to stop or loses its terminal.
func untilStopped() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
