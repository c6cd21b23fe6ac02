package jupyter

import (
	"context"
	_ "embed" // the configuration
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/setup"
)

//go:embed jupyterhub_config.txt
var hubConfig []byte

// Hub is JupyterHub, giving each of a Linux machine's users a JupyterLab from one installation that only its
// administrator can write. Whatever a user compiles is cached in that user's own folder: a cache that all could write
// would let one of them choose the code that the others run.
type Hub struct {
	Dir  string // the installation
	Book fs.FS  // the notebooks as shipped
	Out  io.Writer
}

// open makes the installation this process's weft folder.
func (h Hub) open() (gonb.Home, error) {
	if runtime.GOOS != "linux" {
		return "", errors.New("a hub runs on Linux; any machine with a browser can then use it")
	}
	dir, err := filepath.Abs(h.Dir)
	return gonb.Home(dir), errors.Join(err, os.Setenv("WEFT_HOME", dir))
}

// SetUp installs whatever is missing, and returns the path of the configuration, which it writes only once.
func (h Hub) SetUp(ctx context.Context) (config string, err error) {
	home, err := h.open()
	if err != nil {
		return "", err
	}
	readableByAll()
	if err := setup.Run(ctx, h.Out, setup.Request{Shared: true}); err != nil {
		return "", err
	}
	config = filepath.Join(string(home), "jupyterhub_config.py")
	if _, err = os.Stat(config); errors.Is(err, fs.ErrNotExist) {
		err = os.WriteFile(config, hubConfig, 0o644)
	}
	return config, err
}

// Run sets up whatever is missing, and serves until ctx ends.
func (h Hub) Run(ctx context.Context) error {
	if os.Geteuid() > 0 {
		return errors.New("the hub starts each user's JupyterLab as that user, so it must be run by root")
	}
	config, err := h.SetUp(ctx)
	if err != nil {
		return err
	}
	state := filepath.Join(filepath.Dir(config), "state") // the hub's database and secrets
	if err := os.MkdirAll(state, 0o700); err != nil {
		return err
	}
	fmt.Fprintf(h.Out, "\nStarting JupyterHub as %s says; Ctrl-C stops it.\n\n", config)
	return runHubProgram(ctx, h.Out, state, "jupyterhub", "--config", config)
}

// ServeUser is what the hub starts, as a user who has signed in: their JupyterLab, on their own copy of the book.
func (h Hub) ServeUser(ctx context.Context) error {
	home, err := h.open()
	if err != nil {
		return err
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return err
	}
	own := filepath.Join(user, ".weft")
	cache, sockets := filepath.Join(own, "cache"), filepath.Join(own, "run")
	builds := filepath.Join(cache, "go")
	if err := errors.Join(os.MkdirAll(cache, 0o700), os.MkdirAll(sockets, 0o700), seed(builds, setup.SharedBuilds(home))); err != nil {
		return err
	}
	for name, value := range map[string]string{
		"WEFT_CACHE": cache, "GOCACHE": builds, "GOMODCACHE": setup.SharedModules(home), "JUPYTER_RUNTIME_DIR": sockets,
		"PATH": filepath.Dir(setup.OwnCopy(home)) + ":" + os.Getenv("PATH"),
	} {
		err = errors.Join(err, os.Setenv(name, value))
	}
	dir := filepath.Join(user, notebookFolder)
	if err := errors.Join(err, os.MkdirAll(dir, 0o700)); err != nil { // others' answers are not for reading
		return err
	}
	first, err := deliver(ctx, h.Book, dir, h.Out)
	if err != nil {
		return err
	}
	config := filepath.Join(sockets, "config")
	settings := serverSettings(dir, first, GonbKernel)
	// Anyone on the machine can subscribe to a kernel's output at a TCP port, but not at a socket in this folder.
	settings["KernelManager"] = object{"transport": "ipc"}
	if err := errors.Join(writeConfig(config, settings), os.Setenv("JUPYTER_CONFIG_PATH", config)); err != nil {
		return err
	}
	return runHubProgram(ctx, h.Out, dir, "jupyterhub-singleuser")
}

// seed gives a user the entries of the installation's build cache that they lack, so that their first cell does not
// compile the library. Entries are named for what they hold, and the go command checks their length.
func seed(own, shared string) error {
	entries, err := fs.Glob(os.DirFS(shared), "??/*")
	for _, name := range entries {
		to := filepath.Join(own, name)
		if _, absent := os.Stat(to); absent == nil {
			continue
		}
		if data, unread := os.ReadFile(filepath.Join(shared, name)); unread == nil { // or else it is compiled again
			err = errors.Join(err, os.MkdirAll(filepath.Dir(to), 0o700), os.WriteFile(to, data, 0o600))
		}
	}
	return err
}

// runHubProgram runs one of the programs that were installed beside jupyter.
func runHubProgram(ctx context.Context, out io.Writer, dir, name string, args ...string) error {
	home, jupyter, err := chosen()
	if err != nil {
		return err
	}
	bin := filepath.Dir(jupyter)
	cmd := setup.JupyterCommand(ctx, home, filepath.Join(bin, name), args...)
	cmd.Env = gonb.Set(cmd.Env, setup.SearchFirst("PATH", bin))
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, out, out
	child.Shield(cmd)
	if err := child.Run(cmd); err != nil && ctx.Err() == nil {
		return fmt.Errorf("%s stopped: %w", name, err)
	}
	return nil
}
