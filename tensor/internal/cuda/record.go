package cuda

import (
	"cmp"
	"encoding/binary"
	"hash/maphash"
	"slices"
	"weak"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// Recorder notes the launches of one run of a step, which runs as it always does. In their arguments it replaces each
// address by a place in a slot, so that two runs can be compared, and a replay can be given other memory.
type Recorder struct {
	launches []recorded
	given    []*slot
	numbers  []*slot
	slots    map[weak.Pointer[graph.Buffer]]*slot // weak, so that a step needs no more memory for being recorded
	regions  []*slot                              // those whose memory has not been used again since, by address
}

// origin says where a slot's contents come from.
type origin uint8

const (
	made     origin = iota // by the step's kernels
	given                  // from outside, and perhaps another buffer at each replay
	fixed                  // from outside, and always the same buffer
	uploaded               // from the host, and always the same bytes
)

// slot is a buffer's part in a step.
type slot struct {
	origin origin
	bytes  int
	start  driver.Ptr    // in the recorded run
	anchor int           // the byte that places count from: where a given value starts
	buffer *graph.Buffer // if it is fixed or uploaded
	hash   uint64        // of what was uploaded
}

type recorded struct {
	counted
	driver.Launch
	addresses []address // their bytes in Args are zero
}

// address is a pointer among a launch's arguments.
type address struct {
	Place
	at     int // its byte in the arguments
	writes bool
	found  *slot // until Finish has numbered the slots
}

// recorder returns the calling goroutine's Recorder, or nil.
func recorder() *Recorder {
	if o, ok := graph.Observed().(interface{ Recorder() *Recorder }); ok {
		return o.Recorder()
	}
	return nil
}

// NewRecorder returns a Recorder. It sees the work of a goroutine whose graph.Observer has a method that returns it.
func NewRecorder() *Recorder { return &Recorder{slots: map[weak.Pointer[graph.Buffer]]*slot{}} }

// after returns the number of regions that start at or before p.
func (r *Recorder) after(p driver.Ptr) int {
	i, _ := slices.BinarySearchFunc(r.regions, p+1, func(s *slot, p driver.Ptr) int { return cmp.Compare(s.start, p) })
	return i
}

func (s *slot) holds(p driver.Ptr) bool { return p-s.start < driver.Ptr(s.bytes) }

// add returns a new slot for some memory, which no earlier slot can then still have.
func (r *Recorder) add(o origin, start driver.Ptr, bytes int) *slot {
	s := &slot{origin: o, start: start, bytes: bytes}
	if bytes > 0 {
		first, end := r.after(start), r.after(start+driver.Ptr(bytes)-1)
		if first > 0 && r.regions[first-1].holds(start) {
			first--
		}
		r.regions = slices.Replace(r.regions, first, end, s)
	}
	return s
}

func (r *Recorder) slotOf(b *graph.Buffer, o origin) *slot {
	key := weak.Make(b)
	s := r.slots[key]
	if s == nil {
		s = r.add(o, b.Ptr, b.Bytes)
		if r.slots[key] = s; o == fixed {
			s.buffer = b
		}
	}
	return s
}

// Uses notes a buffer that the step has come upon. Unless it made or was given it, it must be the same in every run.
func (r *Recorder) Uses(b *graph.Buffer) { r.slotOf(b, fixed) }

// Given notes a buffer in whose place a replay will be given another, with a value that starts at byte start. It returns
// the buffer's number among the given ones, and how far this value lies from the first that was seen in it.
func (r *Recorder) Given(b *graph.Buffer, start int) (index, apart int) {
	s := r.slotOf(b, fixed)
	if s.origin != given {
		s.origin, s.buffer, s.anchor = given, nil, start
		r.given = append(r.given, s)
	}
	return slices.Index(r.given, s), start - s.anchor
}

// Number returns a stored value with the given bits. A replay is given others.
func (r *Recorder) Number(b *Backend, d graph.DType, bits uint64) (*graph.Node, error) {
	buffer, err := b.Alloc(8)
	if err != nil {
		return nil, err
	}
	r.numbers = append(r.numbers, r.slotOf(buffer, made))
	l, err := b.setWords([]int{0}) // an upload would wait for the card
	if err != nil {
		return nil, err
	}
	word := l.Args.Data[l.addresses[0].at:]
	put(word, uint64(buffer.Ptr))
	put(word[8:], bits)
	return graph.Stored(b, d, nil, graph.Layout{Buffer: buffer}), l.function.Launch(l.Launch)
}

var hashSeed = maphash.MakeSeed()

func (r *Recorder) upload(b *graph.Buffer, data []byte) {
	s := r.slotOf(b, uploaded)
	s.origin, s.buffer, s.hash = uploaded, b, maphash.Bytes(hashSeed, data)
}

// launch looks for addresses in every argument that is not a plain number, and so finds those in structs and tensor maps
// too. One that it missed would differ between runs, and the step would be refused.
func (r *Recorder) launch(c counted, l driver.Launch) {
	l.Args.Data, l.Args.Offsets = slices.Clone(l.Args.Data), slices.Clone(l.Args.Offsets)
	next, uses, data := recorded{counted: c, Launch: l}, c.uses(), l.Args.Data
	if len(uses) != len(l.Args.Offsets) {
		uses = make([]use, len(l.Args.Offsets))
	}
	for i, start := range l.Args.Offsets {
		end := len(data)
		if i+1 < len(uses) {
			end = l.Args.Offsets[i+1]
		}
		for at := ceil(start, 8) * 8; uses[i] != counts && at+8 <= end; at += 8 {
			if l.Args.IsNumber(at) {
				continue
			}
			p := driver.Ptr(binary.LittleEndian.Uint64(data[at:]))
			if s := r.find(c.backend, p); s != nil {
				next.addresses = append(next.addresses, address{Place{Offset: int(p - s.start)}, at, uses[i] == mayWrite, s})
				clear(data[at : at+8])
			}
		}
	}
	r.launches = append(r.launches, next)
}

// find returns the slot that holds an address. The backend's own lasting buffers, which no tensor shows, become slots here.
func (r *Recorder) find(b *Backend, p driver.Ptr) *slot {
	if i := r.after(p); i > 0 && r.regions[i-1].holds(p) {
		return r.regions[i-1]
	}
	if buffer := b.owner(p); buffer != nil {
		return r.slotOf(buffer, fixed)
	}
	return nil
}
