package show

import (
	"fmt"
	"io"
	"os"
	"slices"
	"sync"

	"github.com/janpfeifer/gonb/gonbui"
	"github.com/janpfeifer/gonb/gonbui/protocol"
)

// Sink receives everything that is displayed, one output at a time. It must not itself display anything.
type Sink func(Output)

var current struct {
	sync.Mutex
	sinks []*Sink // the last is in force
}

// SetSink sends all later output to s, or to the default sink if s is nil. It returns a function that undoes this.
func SetSink(s Sink) (restore func()) {
	current.Lock()
	defer current.Unlock()
	current.sinks = append(current.sinks, &s)
	return func() { // goroutines may undo theirs in any order
		current.Lock()
		defer current.Unlock()
		current.sinks = slices.DeleteFunc(current.sinks, func(other *Sink) bool { return other == &s })
	}
}

// Emit displays an output.
func Emit(o Output) {
	current.Lock()
	defer current.Unlock()
	switch last := len(current.sinks) - 1; {
	case last >= 0 && *current.sinks[last] != nil:
		(*current.sinks[last])(o)
	case gonbui.IsNotebook && gonbui.Open() == nil:
		toGonb(o)
	default:
		Terminal(os.Stdout)(o)
	}
}

// Terminal returns a sink that writes each output's text to w.
func Terminal(w io.Writer) Sink {
	return func(o Output) { fmt.Fprintln(w, o.Text) }
}

// Capture returns what f displays, and displays none of it. It is how a plot's SVG is saved.
func Capture(f func()) (outputs []Output) {
	defer SetSink(func(o Output) { outputs = append(outputs, o) })()
	f()
	return
}

// toGonb keeps a display in its place among the cell's prints. They reach gonb through different pipes, so it lets gonb
// catch up before sending, and again afterwards, as a display still in its pipe is lost when the cell exits.
func toGonb(o Output) {
	data, metadata := o.Bundle()
	message := protocol.DisplayData{Data: map[protocol.MIMEType]any{}, Metadata: metadata, DisplayID: o.ID}
	for mime, form := range data {
		message.Data[protocol.MIMEType(mime)] = form
	}
	awaitPrints()
	gonbui.Sync()
	gonbui.SendData(&message)
	gonbui.Sync()
}
