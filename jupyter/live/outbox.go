package live

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/jupyter/ipynb"
	"github.com/weft/weft/jupyter/live/internal/wire"
	"github.com/weft/weft/show"
)

// What one cell may show. A browser stalls on much more, and Jupyter's server starts dropping messages.
const (
	maxPrinted   = 2 << 20
	maxDisplayed = 64 << 20
	maxDisplays  = 1000
	tailBytes    = 4 << 10 // of the prints that were left out, the last are shown after all

	maxBatch  = 16
	batchTime = 30 * time.Millisecond
)

// outbox puts a cell's outputs in order and sends them in batches, in which prints are joined and only the latest
// state of a display is kept. What arrives between cells goes to the last one.
type outbox struct {
	publish func(kind string, parent *wire.Message, content wire.Object)
	streams []*stream

	mu     sync.Mutex
	parent *wire.Message
	silent bool
	queue  []*item
	timer  *time.Timer
	shown  map[string]*wire.Message // the cell that holds each display that has an ID
	spent
}

// spent is how much a cell has shown, and how much it could not.
type spent struct {
	printed, displayed, displays, labels int
	lostBytes, lostDisplays              int
	tail                                 []byte
	value                                string // the text of its result
}

type item struct {
	kind    string
	content wire.Object
	key     string // a stream's name, or a display's ID
	text    []byte // a stream's
}

func newOutbox(publish func(string, *wire.Message, wire.Object)) *outbox {
	return &outbox{publish: publish, shown: map[string]*wire.Message{}}
}

// inOrder makes a change after all that has been printed.
func (o *outbox) inOrder(change func()) {
	o.catchUp()
	o.mu.Lock()
	defer o.mu.Unlock()
	change()
}

// begin starts a cell. A silent one's output is dropped.
func (o *outbox) begin(parent *wire.Message, silent bool) {
	o.inOrder(func() {
		o.send()
		if o.silent = silent; !silent {
			o.parent, o.spent = parent, spent{}
		}
	})
}

// end sends the rest of a cell's output, then its error unless that is nil. It returns the text of its result.
func (o *outbox) end(problem wire.Object) (value string) {
	o.inOrder(func() {
		if o.lostBytes > 0 {
			if _, lines, ok := bytes.Cut(o.tail, []byte("\n")); ok && len(lines) > 0 && o.lostBytes > len(o.tail) {
				o.tail = lines
			}
			o.addText("stderr", fmt.Appendf(nil, "note: %d bytes were left out; the cell's prints ended with:\n", o.lostBytes-len(o.tail)))
			o.addText("stdout", o.tail)
		}
		if o.lostDisplays > 0 {
			o.addText("stderr", fmt.Appendf(nil, "note: %d displays were left out\n", o.lostDisplays))
		}
		if problem != nil {
			o.add(&item{kind: ipynb.Error, content: problem})
		}
		o.send()
		o.silent, o.lostBytes, o.lostDisplays, value = false, 0, 0, o.value
	})
	return value
}

func (o *outbox) print(name string, text []byte) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.silent {
		return
	}
	fits := min(len(text), max(maxPrinted-o.printed, 0))
	o.addText(name, text[:fits])
	if fits == len(text) {
		o.printed += fits
		return
	}
	if o.printed <= maxPrinted {
		o.addText("stderr", fmt.Appendf(nil, "\nnote: a cell shows its first %d MiB of prints, and this one is still running\n", maxPrinted>>20))
	}
	o.printed, o.lostBytes = maxPrinted+1, o.lostBytes+len(text)-fits
	o.tail = append(o.tail, text[max(fits, len(text)-tailBytes):]...)
	o.tail = o.tail[max(0, len(o.tail)-tailBytes):]
}

func (o *outbox) addText(name string, text []byte) {
	reach := 1
	if len(o.queue) >= maxBatch { // the two streams are alternating fast, so each is joined across the other
		reach = 2
	}
	for i := len(o.queue) - 1; i >= max(len(o.queue)-reach, 0) && o.queue[i].kind == ipynb.Stream; i-- {
		if o.queue[i].key == name {
			o.queue[i].text = append(o.queue[i].text, text...)
			return
		}
	}
	if len(text) > 0 {
		o.add(&item{kind: ipynb.Stream, key: name, text: slices.Clone(text)})
	}
}

// display is package show's sink.
func (o *outbox) display(shown show.Output) {
	data, metadata := shown.Bundle()
	next := &item{kind: ipynb.Display, key: shown.ID, content: wire.Object{"data": data, "metadata": metadata}}
	if shown.ID != "" {
		next.content["transient"] = wire.Object{"display_id": shown.ID}
	}
	o.inOrder(func() {
		if o.silent {
			return
		}
		if i := slices.IndexFunc(o.queue, func(it *item) bool { return shown.ID != "" && it.key == shown.ID }); i >= 0 {
			o.queue[i] = next
			return
		}
		if _, replaces := o.shown[shown.ID]; replaces || o.afford(shown) {
			o.add(next)
		} else {
			o.lostDisplays++
		}
	})
}

// afford counts a display, and reports whether there is room. Labels are counted apart, so a flood still gets its own.
func (s *spent) afford(shown show.Output) bool {
	if shown.Evidence != nil {
		s.labels++
		return s.labels <= maxDisplays
	}
	s.displays, s.displayed = s.displays+1, s.displayed+len(shown.Text)+len(shown.HTML)+len(shown.SVG)
	return s.displays <= maxDisplays && s.displayed <= maxDisplayed
}

// result shows the value of a cell.
func (o *outbox) result(value show.Output, count int) {
	if len(value.Text) > maxPrinted {
		value = show.Output{Text: fmt.Sprintf("%s … (%d more bytes)", value.Text[:maxPrinted], len(value.Text)-maxPrinted)}
	}
	data, metadata := value.Bundle()
	o.inOrder(func() {
		o.value = strings.Clone(value.Text[:min(len(value.Text), tailBytes)]) // a copy, as the history keeps it
		o.add(&item{kind: ipynb.Result, content: wire.Object{"data": data, "metadata": metadata, "execution_count": count}})
	})
}

// clear removes the cell's output, and so gives it its allowance again.
func (o *outbox) clear() {
	o.inOrder(func() {
		if !o.silent {
			maps.DeleteFunc(o.shown, func(_ string, cell *wire.Message) bool { return cell == o.parent })
			o.queue, o.spent = nil, spent{}
			o.add(&item{kind: "clear_output", content: wire.Object{"wait": true}})
		}
	})
}

func (o *outbox) add(it *item) {
	if o.silent {
		return
	}
	if o.queue = append(o.queue, it); o.timer == nil {
		o.timer = time.AfterFunc(batchTime, o.flush)
	}
}

func (o *outbox) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.send()
}

func (o *outbox) send() {
	for _, it := range o.queue {
		if it.kind == ipynb.Stream {
			it.content = wire.Object{"name": it.key, "text": string(it.text)}
		} else if _, again := o.shown[it.key]; again {
			it.kind = "update_display_data"
		} else if it.key != "" {
			o.shown[it.key] = o.parent
		}
		o.publish(it.kind, o.parent, it.content)
	}
	if o.timer != nil {
		o.timer.Stop()
	}
	o.queue, o.timer = nil, nil
}
