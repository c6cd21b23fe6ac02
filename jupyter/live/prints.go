package live

import (
	"bytes"
	"crypto/rand"
	"io"
	"os"
	"sync"
	"unicode/utf8"
)

// stream is a pipe that stands in for standard output or error, so it gets what goroutines, C code and child processes
// print too.
type stream struct {
	w       *os.File
	mark    []byte // written to learn when all before it has been read
	reached chan struct{}
	marking sync.Mutex
}

// capture sends standard output and error to the outbox, and returns the file that standard error was.
func (o *outbox) capture() (console *os.File, err error) {
	for _, name := range []string{"stdout", "stderr"} {
		r, w, err := os.Pipe()
		if err != nil {
			return nil, err
		}
		// No text holds the mark's first byte, so none is held back as the possible start of one.
		s := &stream{w: w, mark: []byte("\xff" + rand.Text()), reached: make(chan struct{})}
		o.streams = append(o.streams, s)
		go s.read(r, func(text []byte) { o.print(name, text) })
	}
	return redirect(o.streams[0].w, o.streams[1].w)
}

// catchUp returns once all that has been printed so far is in the outbox.
func (o *outbox) catchUp() {
	for _, s := range o.streams {
		s.marking.Lock()
		if _, err := s.w.Write(s.mark); err == nil {
			<-s.reached
		}
		s.marking.Unlock()
	}
}

func (s *stream) read(r io.Reader, emit func([]byte)) {
	defer close(s.reached)
	buffer, held := make([]byte, 64<<10), 0
	for {
		n, err := r.Read(buffer[held:])
		if err != nil {
			return
		}
		text := buffer[:held+n]
		for {
			before, after, found := bytes.Cut(text, s.mark)
			if !found {
				break
			}
			emit(before)
			s.reached <- struct{}{}
			text = after
		}
		whole := s.whole(text)
		emit(text[:whole])
		held = copy(buffer, text[whole:])
	}
}

// whole returns the length of text without the start of a mark or of a character at its end.
func (s *stream) whole(text []byte) int {
	if i := bytes.LastIndexByte(text, s.mark[0]); i >= 0 && bytes.HasPrefix(s.mark, text[i:]) {
		return i
	}
	for i := len(text) - 1; i >= max(0, len(text)-utf8.UTFMax); i-- {
		if utf8.RuneStart(text[i]) && !utf8.FullRune(text[i:]) {
			return i
		}
	}
	return len(text)
}
