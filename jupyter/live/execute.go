package live

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/jupyter/live/internal/wire"
	"github.com/weft/weft/repl/engine"
	"github.com/weft/weft/repl/shell"
	"github.com/weft/weft/show"
)

// order is the content of an execute_request.
type order struct {
	Code         string            `json:"code"`
	Silent       bool              `json:"silent"`
	StoreHistory bool              `json:"store_history"`
	Expressions  map[string]string `json:"user_expressions"`
	AllowStdin   bool              `json:"allow_stdin"`
	StopOnError  bool              `json:"stop_on_error"`
}

// execution is a cell that is running.
type execution struct {
	request
	order
	name    string // what messages call the cell
	done    <-chan struct{}
	cancel  context.CancelFunc
	payload []wire.Object
}

func (k *kernel) execute(ctx context.Context, r request, o order) wire.Object {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	counts := o.StoreHistory && !o.Silent
	if counts {
		k.history = append(k.history, entry{input: o.Code})
	}
	count := len(k.history)
	e := &execution{request: r, order: o, name: fmt.Sprintf("In[%d]", count), done: ctx.Done(), cancel: cancel, payload: []wire.Object{}}
	k.running.Store(e)
	defer k.running.Store(nil)
	if !o.Silent {
		k.publish("execute_input", r.Message, wire.Object{"code": o.Code, "execution_count": count})
	}

	k.out.begin(r.Message, o.Silent)
	evidence.Take() // what ran between cells is no part of this one's label
	err := surviving(func() error { return k.runCell(ctx, e) })
	k.writeNotes(o.Code)
	if evidence.Noted() {
		show.Evidence()
	}
	var problem wire.Object
	if err = k.unlessHarmless(ctx, e, err); err != nil {
		problem = describe(k.explainUndefined(err))
	}
	if result := k.out.end(problem); counts {
		k.history[count-1].output = result
	}

	reply := failed(problem)
	if err == nil {
		reply = wire.Object{"payload": e.payload, "user_expressions": k.evaluate(ctx, e)}
	} else if o.StopOnError && !o.Silent {
		k.doomQueue()
	}
	reply["execution_count"] = count
	return reply
}

// unlessHarmless returns nil for the ways in which a cell may end early without failing.
func (k *kernel) unlessHarmless(ctx context.Context, e *execution, err error) error {
	exit, exited := errors.AsType[engine.Exit](err)
	switch {
	case err == nil, errors.Is(err, engine.ErrReturned), exited && exit == 0:
		return nil
	case errors.Is(err, shell.ErrQuit):
		fmt.Println("The kernel keeps running: Jupyter's Kernel menu ends it.")
		e.payload = append(e.payload, wire.Object{"source": "ask_exit", "keepkernel": false}) // which a console obeys
		return nil
	case ctx.Err() != nil && !errors.Is(err, engine.ErrInterrupted):
		return engine.ErrInterrupted // and not a command's complaint of being killed
	}
	return err
}

// doomQueue keeps the cells that were sent with a failed one from running. A cell can fail before the rest of a
// "Run All" has arrived, so it waits for a pause in the requests.
func (k *kernel) doomQueue() {
	for k.doomed = -1; k.doomed < len(k.requests); time.Sleep(50 * time.Millisecond) {
		k.doomed = len(k.requests)
	}
}

// evaluate returns the values of the expressions that a front end wants after each cell.
func (k *kernel) evaluate(ctx context.Context, e *execution) wire.Object {
	values := wire.Object{}
	for name, code := range e.Expressions {
		value := make(chan show.Output, 1)
		k.out.begin(e.Message, true)
		err := k.shell.RunCell(ctx, engine.Input{Name: name, Text: code}, func(o show.Output) { value <- o })
		k.out.end(nil)
		if err == nil && len(value) == 0 {
			err = errors.New("it is not an expression")
		}
		if err != nil {
			values[name] = failed(describe(err))
			continue
		}
		data, metadata := (<-value).Bundle()
		values[name] = wire.Object{"status": "ok", "data": data, "metadata": metadata}
	}
	return values
}

var readsStdin = regexp.MustCompile(`\bos\.Stdin\b|\bfmt\.Scan`)

func (k *kernel) writeNotes(code string) {
	k.out.catchUp()
	for _, note := range k.shell.Notes() {
		fmt.Fprintln(os.Stderr, "note:", note.Text)
	}
	if readsStdin.MatchString(code) {
		fmt.Fprintln(os.Stderr, `note: standard input is empty in a notebook; notebook.Input("prompt") asks for a line`)
	}
}

func (k *kernel) goroutineFailed(err error) {
	fmt.Fprintf(os.Stderr, "%v\n  (in a goroutine, which has ended with the others that its cell started)\n", err)
}

// describe returns an error as Jupyter takes it.
func describe(err error) wire.Object {
	name, message := "error", err.Error()
	located, _ := errors.AsType[*engine.Error](err)
	if located != nil {
		message = located.Message
	}
	for _, kind := range []string{"panic", "syntax error", "fatal error"} {
		if rest, ok := strings.CutPrefix(message, kind+": "); ok {
			name, message = kind, rest
		}
	}
	if errors.Is(err, engine.ErrInterrupted) {
		name, message = "interrupted", "what the cell had finished is kept"
	}
	traceback := []string{"\x1b[31m" + name + "\x1b[0m: " + message}
	if located != nil {
		for _, place := range located.Places {
			traceback = append(traceback, "  "+place.String())
		}
	}
	return wire.Object{"ename": name, "evalue": message, "traceback": traceback}
}

// failed makes a described error into a reply.
func failed(problem wire.Object) wire.Object {
	reply := wire.Object{"status": "error"}
	maps.Copy(reply, problem)
	return reply
}
