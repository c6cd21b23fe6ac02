package live

import (
	"context"
	"flag"
	"log"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/weft/weft/jupyter/live/internal/wire"
	"github.com/weft/weft/repl/engine"
	"github.com/weft/weft/repl/shell"
	"github.com/weft/weft/show"
)

// kernel is the state of a process's one kernel.
type kernel struct {
	session *wire.Session
	log     *log.Logger // Jupyter's, where standard error went at first
	quit    context.CancelFunc

	requests  chan request // from the shell channel
	iopub     publisher
	keyboards sync.Map // a client's identity → its connection on the stdin channel
	typed     chan *wire.Message
	out       *outbox
	running   atomic.Pointer[execution]

	// These belong to the goroutine that answers requests.
	shell   *shell.Shell
	history []entry // one for each execution that counts
	doomed  int     // how many of the next requests were sent before a cell failed
}

// Serve is the kernel that a connection file describes. Cells can use packages beside the standard ones. It returns
// when a client shuts it down, when the process is told to end, or when the Jupyter that started it has ended.
//
// It takes over the process's standard streams, arguments and flags for good, so exit when it returns.
func Serve(connectionFile string, packages []engine.Package) error {
	connection, err := wire.ReadConnection(connectionFile)
	if err != nil {
		return err
	}
	ctx, quit := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer quit()
	k := &kernel{session: wire.NewSession(connection), quit: quit, requests: make(chan request, 1<<14), typed: make(chan *wire.Message, 8)}
	k.iopub.joined = make(chan struct{})
	k.out = newOutbox(k.publish)
	k.shell, err = shell.New(engine.Options{Packages: append(slices.Clone(packages), k.notebookPackage()), Report: k.goroutineFailed})
	if err != nil {
		return err
	}
	start, stop, err := k.listen(ctx, connection)
	defer stop()
	if err == nil {
		err = k.takeOverProcess()
	}
	if err != nil {
		return err
	}
	start()

	finished := make(chan struct{})
	go func() {
		defer close(finished)
		k.answerRequests(ctx)
		if err := k.shell.Session.Close(context.Background(), nil); err != nil {
			k.log.Print("a deferred call failed: ", err)
		}
	}()
	<-ctx.Done()
	select {
	case <-finished:
	case <-time.After(2 * time.Second): // a cell or a deferred call is in code that does not listen
	}
	return nil
}

func (k *kernel) takeOverProcess() error {
	console, err := k.out.capture()
	if err != nil {
		return err
	}
	k.log = log.New(console, "weft (live): ", 0)
	show.SetSink(k.out.display)
	os.Args, flag.CommandLine = []string{"cell"}, flag.NewFlagSet("cell", flag.ContinueOnError) // a bad flag must not end the process

	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	go func() {
		for range interrupts {
			k.interrupt()
		}
	}()
	if parent, err := strconv.Atoi(os.Getenv("JPY_PARENT_PID")); err == nil && parent > 0 {
		go func() {
			awaitEnd(parent)
			k.quit()
		}()
	}
	return debug.SetCrashOutput(console, debug.CrashOptions{})
}

func (k *kernel) interrupt() {
	if e := k.running.Load(); e != nil {
		e.cancel()
	}
}
