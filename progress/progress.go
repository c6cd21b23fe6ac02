// Package progress shows how far a long loop has got.
//
// In a terminal or a notebook the bar is redrawn in place, with its rate and the time left. Anywhere else, such as a
// log, it is a line every half minute and one at the end, without times. It goes to standard error.
package progress

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	redrawEvery = 200 * time.Millisecond
	logEvery    = 30 * time.Second
)

// Number is a figure that may be slow to read, such as a tensor on a GPU.
type Number interface{ Item() float64 }

// Bar is one loop's progress. Any goroutine may use it.
type Bar struct {
	mu          sync.Mutex
	label       string
	done, total int
	names       []string
	figures     []Number

	drawing *progressbar.ProgressBar // only composes the line; nothing reaches out but through draw
	out     io.Writer
	inPlace bool
	drawn   time.Time
	width   int // of the widest line so far
	closed  bool
}

// New returns a bar for so many units of work.
func New(label string, total int) *Bar {
	// Jupyter sets this variable for its kernels, and obeys a carriage return although it is no terminal.
	return newBar(label, total, os.Stderr, term.IsTerminal(int(os.Stderr.Fd())) || os.Getenv("JPY_PARENT_PID") != "")
}

func newBar(label string, total int, out io.Writer, inPlace bool) *Bar {
	b := &Bar{label: label, total: max(total, 0), out: out, inPlace: inPlace, drawn: time.Now()}
	options := []progressbar.Option{
		progressbar.OptionSetWriter(io.Discard), progressbar.OptionSetWidth(12), progressbar.OptionShowCount(),
		progressbar.OptionSetPredictTime(inPlace), progressbar.OptionSetElapsedTime(inPlace),
	}
	if inPlace {
		options = append(options, progressbar.OptionShowIts(), progressbar.OptionShowElapsedTimeOnFinish())
	}
	b.drawing = progressbar.NewOptions(max(total, 1), options...)
	b.drawing.StartWithoutRender()
	return b
}

// Add counts work as done. The bar closes itself when all of it is.
func (b *Bar) Add(n int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.done = min(max(b.done+n, 0), b.total)
	every := logEvery
	if b.inPlace {
		every = redrawEvery
	}
	if last := b.done == b.total; last || time.Since(b.drawn) >= every {
		b.draw(last)
	}
}

// Watch shows a figure beside the bar, in place of any earlier one of that name. The figure is read only when the bar
// is drawn, so watching each step's loss does not make each step wait for a GPU.
func (b *Bar) Watch(name string, figure Number) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if i := slices.Index(b.names, name); i >= 0 {
		b.figures[i] = figure
		return
	}
	b.names, b.figures = append(b.names, name), append(b.figures, figure)
}

// Steps counts through the work that is left, and closes the bar however the loop ends:
//
//	for step := range bar.Steps { … }
func (b *Bar) Steps(yield func(step int) bool) {
	defer b.Close()
	b.mu.Lock()
	first := b.done
	b.mu.Unlock()
	for step := first; step < b.total && yield(step); step++ {
		b.Add(1)
	}
}

// Close draws the bar for the last time, where it stands. Closing it again does nothing.
func (b *Bar) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.draw(true)
}

func (b *Bar) draw(last bool) {
	if b.closed || b.total == 0 {
		return
	}
	b.closed = last
	var figures strings.Builder
	for i, name := range b.names {
		fmt.Fprintf(&figures, " %s %.4g", name, b.figures[i].Item())
	}
	_ = b.drawing.Set(b.done) // it fails only past the total, or if io.Discard does
	line := strings.TrimSpace(b.label + " " + strings.TrimSpace(b.drawing.String()) + figures.String())
	if b.inPlace {
		b.width = max(b.width, len([]rune(line)))
		line = fmt.Sprintf("\r%-*s", b.width, line)
	}
	if last || !b.inPlace {
		line += "\n"
	}
	fmt.Fprint(b.out, line)
	b.drawn = time.Now()
}
