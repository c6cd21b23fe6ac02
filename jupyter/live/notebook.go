package live

import (
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"github.com/goplus/ixgo"

	"github.com/weft/weft/internal/version"
	"github.com/weft/weft/jupyter/live/internal/wire"
	"github.com/weft/weft/repl/engine"
)

// notebookPackage is how a cell reaches the front end. It exists only in this kernel, so it has no source.
func (k *kernel) notebookPackage() engine.Package {
	const path = version.Module + "/jupyter/live/notebook"
	var oneAtATime sync.Mutex
	ask := func(password bool) reflect.Value {
		return reflect.ValueOf(func(prompt string) (string, error) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			return k.ask(prompt, password)
		})
	}
	return engine.Package{
		Path: path,
		Load: func() *ixgo.Package {
			return &ixgo.Package{Name: "notebook", Path: path, Funcs: map[string]reflect.Value{
				"Input": ask(false), "Password": ask(true), "Clear": reflect.ValueOf(k.out.clear),
			}}
		},
		Docs: func() map[string]string {
			return map[string]string{
				"Input":    "func Input(prompt string) (string, error)\n    Input asks the notebook's user for a line.",
				"Password": "func Password(prompt string) (string, error)\n    Password is Input, with the typing hidden.",
				"Clear":    "func Clear()\n    Clear removes the cell's output, once there is more to show.",
			}
		},
	}
}

func (k *kernel) serveKeyboard(p *wire.Peer) {
	k.keyboards.Store(p.Identity(), p)
	defer k.keyboards.CompareAndDelete(p.Identity(), p)
	k.receive(p, func(r request) {
		select {
		case k.typed <- r.Message:
		default: // nobody asked
		}
	})
}

// ask gets a line from the client that is running the cell.
func (k *kernel) ask(prompt string, password bool) (string, error) {
	e := k.running.Load()
	if e == nil {
		return "", errors.New("input can be asked for only while a cell runs")
	}
	keyboard, connected := k.keyboards.Load(e.from.Identity())
	if !e.AllowStdin || !connected {
		return "", errors.New("the program that is running this notebook takes no input")
	}
	for len(k.typed) > 0 { // the answer to a question that was interrupted
		<-k.typed
	}
	k.out.catchUp()
	k.out.flush()
	question := k.session.New("input_request", e.Message, wire.Object{"prompt": prompt, "password": password})
	if err := keyboard.(*wire.Peer).Send(k.session.Encode(question)); err != nil {
		return "", err
	}
	for {
		select {
		case m := <-k.typed:
			if about := m.Parent.ID; about == "" || about == question.ID || about == e.ID { // not every client says what it answers
				var reply struct{ Value string }
				err := json.Unmarshal(m.Content, &reply)
				return reply.Value, err
			}
		case <-e.done:
			// The interpreter learns of the interrupt a moment later, and the cell must not run on meanwhile.
			panic(engine.ErrInterrupted)
		}
	}
}
