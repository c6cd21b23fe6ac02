package jupyter

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/setup"
)

const notebookFolder = "weft-notebooks"

// Lab is JupyterLab, serving a user's own copy of the book.
type Lab struct {
	Book    fs.FS     // the notebooks as shipped
	Dir     string    // the user's copy; by default weft-notebooks in their home folder
	Port    int       // 0 takes the first free port from 8888
	Browser bool      // open one
	NoCUDA  bool      // leave the CUDA compiler as it is
	Live    bool      // open the book in the live kernel, and leave gonb as it is
	Device  string    // for cells, as WEFT_DEVICE; optional
	Out     io.Writer // written to from more than one goroutine
}

// Run sets up whatever is missing, copies the book, and serves until ctx ends or the user shuts the server down.
func (l Lab) Run(ctx context.Context) error {
	if l.Dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return fmt.Errorf("%w; choose a folder for your notebooks with --dir", err)
		}
		l.Dir = filepath.Join(user, notebookFolder)
	}
	dir, err := filepath.Abs(l.Dir)
	if err != nil {
		return err
	}
	kernel, err := l.setUp(ctx)
	if err != nil {
		return err
	}
	first, err := deliver(ctx, l.Book, dir, l.Out)
	if err != nil {
		return err
	}
	return l.serve(ctx, dir, first, kernel)
}

// setUp returns the kernel for the book. It goes on without gonb, since the live kernel runs the book too, and without
// a CUDA compiler: the recorded outputs can still be read, and tensors work on the CPU.
func (l Lab) setUp(ctx context.Context) (kernel string, err error) {
	run := func(p setup.Part) error {
		return setup.Run(ctx, l.Out, setup.Request{Parts: []setup.Part{p}, OnlyGonb: true})
	}
	if err := run(setup.Live); err != nil {
		return "", err
	}
	kernel = LiveKernel
	if !l.Live && setup.Kernel.Unavailable() == nil {
		if _, err = setup.FindGo(ctx); err == nil {
			err = run(setup.Kernel)
		}
		if err == nil {
			kernel = GonbKernel
		} else if ctx.Err() == nil {
			fmt.Fprintf(l.Out, "Notebooks will use the live kernel (%v). `weft setup kernel` adds Go and gonb.\n", err)
		}
	}
	if !l.NoCUDA && setup.CUDA.Unavailable() == nil && run(setup.CUDA) != nil && ctx.Err() == nil {
		fmt.Fprintln(l.Out, "Going on without it: cells that compile CUDA will fail until `weft setup cuda` succeeds.")
	}
	return kernel, ctx.Err()
}

// deliver brings a user's copy of the book up to date, and returns the name of its first notebook. It signs those that
// it writes, as JupyterLab hides the plots of a notebook that it does not trust.
func deliver(ctx context.Context, book fs.FS, dir string, out io.Writer) (first string, err error) {
	copied, err := copyBook(book, dir)
	if err != nil {
		return "", err
	}
	if len(copied.written) > 0 {
		cmd, err := plainCommand(ctx, append([]string{"trust"}, copied.written...)...)
		if err == nil {
			cmd.Dir = dir
			err = cmd.Run()
		}
		if err != nil {
			fmt.Fprintf(out, "Recorded plots will be hidden until their cells are run, because `jupyter trust` failed: %v\n", err)
		}
	}
	fmt.Fprintf(out, "\nYour notebooks are in %s.\n", dir)
	for _, note := range copied.notes {
		fmt.Fprintln(out, note)
	}
	return copied.first, nil
}

func (l Lab) serve(ctx context.Context, dir, first, kernel string) error {
	config, err := os.MkdirTemp("", "weft-lab-") // only its owner can read it
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(config) }()
	// The user's own settings may well turn the token off. It is not an argument because every user can read those.
	token, start, settings := rand.Text(), startPage(first), serverSettings(dir, first, kernel)
	settings["IdentityProvider"] = object{"token": token}
	if err := writeConfig(config, settings); err != nil {
		return err
	}
	data, err := setup.UserJupyterData()
	if err != nil {
		return err
	}
	runtime := cmp.Or(os.Getenv("JUPYTER_RUNTIME_DIR"), filepath.Join(data, "runtime"))
	home, jupyter, err := chosen()
	if err != nil {
		return err
	}
	cmd := setup.JupyterCommand(ctx, home, jupyter, l.arguments()...)
	if kernel != GonbKernel {
		if err := setup.StandInForGonb(home, config); err != nil {
			return err
		}
		cmd.Env = gonb.Set(cmd.Env, setup.SearchFirst("JUPYTER_PATH", config, setup.JupyterData(home)))
	}
	cmd.Env = gonb.Set(cmd.Env, setup.SearchFirst("JUPYTER_CONFIG_PATH", config), "JUPYTER_RUNTIME_DIR="+runtime)
	if l.Device != "" {
		cmd.Env = gonb.Set(cmd.Env, "WEFT_DEVICE="+l.Device)
	}
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, l.Out, l.Out
	child.Shield(cmd) // at Ctrl-C Jupyter would leave its kernels running; asked to stop, it ends them

	serving, stopped := context.WithCancel(ctx)
	var announce sync.WaitGroup
	defer announce.Wait()
	defer stopped()
	announce.Go(func() {
		if address := awaitAddress(serving, runtime, token); address != nil {
			fmt.Fprintf(l.Out, "JupyterLab is running; Ctrl-C stops it. To open it by hand:\n\n    %s%s?token=%s\n\n",
				strings.TrimSuffix(address.String(), "/"), start, token)
		}
	})
	if err := child.Run(cmd); err != nil && ctx.Err() == nil && !errors.Is(err, exec.ErrWaitDelay) {
		return fmt.Errorf("JupyterLab stopped (%w); `weft doctor` may say why", err)
	}
	return nil
}

func (l Lab) arguments() []string {
	args := []string{"lab", "--ip=127.0.0.1", "--log-level=ERROR"}
	if l.Port != 0 {
		args = append(args, fmt.Sprint("--port=", l.Port), "--port-retries=0")
	}
	if !l.Browser {
		args = append(args, "--no-browser")
	}
	if os.Geteuid() == 0 {
		args = append(args, "--allow-root")
	}
	return args
}
