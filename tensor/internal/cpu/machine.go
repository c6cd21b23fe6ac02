package cpu

import (
	"context"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

const (
	block    = 1024       // elements in a register: a handful of registers fit the first-level cache
	taskSize = 16 * block // the most elements that a worker takes at a time
)

// register holds a block of any class, and what a vector loop writes past its end.
type register [block + simd.Granule]uint64

// span is a block's place in the index space: rows of a length, each starting one whole last axis after the one before.
// If there is just one, it may run on past the end of that axis.
type span struct{ start, rows, length int }

// step is an instruction, made ready to run.
type step struct {
	*graph.Instr
	loop
	value    unsafe.Pointer // where its result lies for the current block
	own      *register      // where it goes, unless it can be used where it is loaded or computed where it is stored
	args     [3]*step       // the last repeated, if there are fewer
	lastUse  int
	uniform  bool  // the result is the same everywhere, so it is computed once
	periodic bool  // the result is the same in every row, so it may serve the next block too
	storedBy *step // a store that it can compute straight into
	ahead    fetch

	// In a kernel that has a loop:
	inLoop bool
	alike  bool      // at each turn it is the same everywhere, so only one element is computed
	spread bool      // that element is then repeated, for a step that is not alike
	other  *register // of a state

	// For a load or a store:
	size     int
	narrow   bool           // than its class
	origin   unsafe.Pointer // the first element, if they lie in the order of the index space
	end      uintptr        // of the memory that may be read
	cell     []int          // see cellOf
	streamed bool           // it is too large for the cache, so it goes past it
}

// machine runs one kernel on one goroutine.
type machine struct {
	*graph.Kernel
	steps      []step
	stop       context.Context
	spare      *register   // for conversions and folds
	pool, free []*register // every register that this machine has, kept for its next kernel; and those now dead
	used       int         // of the pool
	owned      int         // no other goroutine has any position from the current block's up to this
	lastPiece  int         // of the current task
	streams    bool
	periods    bool   // some step is periodic
	held       span   // what the periodic steps hold, with the start counted from that of its row
	counting   [2]int // the first position and the stride, for simd's Count
}

var machines = sync.Pool{New: func() any { return &machine{spare: new(register)} }}

func newMachine(stop context.Context, k *graph.Kernel) *machine {
	m := machines.Get().(*machine)
	m.Kernel, m.stop, m.used, m.owned, m.streams, m.periods, m.held = k, stop, 0, 0, false, false, span{}
	m.prepare()
	return m
}

func (m *machine) release() {
	if m.Kernel = nil; m.streams {
		Vectors.Fence()
	}
	clear(m.steps) // they may point into tensors
	machines.Put(m)
}

// cost estimates a kernel's work.
func cost(k *graph.Kernel) int {
	sixteenths := 2 * len(k.Folds) // of a cycle, for each element
	for i := range k.Code {
		switch in := &k.Code[i]; {
		case in.Action == graph.Const:
		case in.Action == graph.Lookup, in.Op != nil && in.Op.Costly:
			sixteenths += 24
		case in.Action == graph.Load:
			sixteenths += in.DType.Size()
		case in.Action == graph.Store:
			sixteenths += 3 * in.DType.Size() // a result's memory is seldom in the cache
		default:
			sixteenths += 2
		}
	}
	if Vectors == simd.Plain {
		sixteenths *= 8
	}
	return int(min(float64(graph.Count(k.Sizes))*float64(sixteenths)/16*float64(max(k.Steps, 1)), math.MaxInt32))
}

// alone does a kernel that is one piece.
func alone(k *graph.Kernel, do func(m *machine, piece int)) {
	m := newMachine(context.Background(), k)
	m.lastPiece = 0
	do(m, 0)
	m.release()
}

// inBlocks shares a kernel's numbered pieces, each of about so many elements, among the cores, with a machine for each.
func inBlocks(k *graph.Kernel, pieces, size int, do func(m *machine, piece int)) error {
	if pieces == 1 && len(k.Carries) == 0 {
		alone(k, do)
		return nil
	}
	work := cost(k)
	stop, each := interruptible(work), max(1, min(taskSize/size, pieces/(4*workers(work))))
	shareUntil(stop, ceil(pieces, each), work, func(next func() (int, bool)) {
		m := newMachine(stop, k)
		for task, ok := next(); ok; task, ok = next() {
			m.lastPiece = min((task+1)*each, pieces) - 1
			for piece := task * each; piece <= m.lastPiece; piece++ {
				do(m, piece)
			}
		}
		m.release()
	})
	return stop.Err()
}

// fresh returns a register that no step has had.
func (m *machine) fresh() *register {
	if m.used++; m.used > len(m.pool) {
		m.pool = append(m.pool, new(register))
	}
	return m.pool[m.used-1]
}

// prepare makes the steps, and then gives out registers.
func (m *machine) prepare() {
	n := len(m.Code)
	m.steps = slices.Grow(m.steps[:0], n)[:n]
	shortRows := m.Rank > 1 && last(m.Sizes) <= block && len(m.Carries) == 0 && m.Mode != graph.MapTiles
	for i := range m.Code {
		in, s := &m.Code[i], &m.steps[i]
		s.Instr, s.uniform, s.periodic = in, true, shortRows
		for j, arg := range in.Args {
			a := &m.steps[arg]
			s.args[j], s.args[2], a.lastUse, s.uniform = a, a, i, s.uniform && a.uniform
			s.periodic = s.periodic && (a.periodic || a.uniform)
		}
		if len(in.Args) == 1 {
			s.args[1] = s.args[0]
		}
		switch in.Action {
		case graph.Compute:
			s.loop = loopOf(in.Op, s.args[2].DType.Class())
		case graph.Load, graph.Position:
			strides := m.Layouts[in.Ref].Strides
			repeated := !slices.ContainsFunc(strides[:m.Rank-1], func(s int) bool { return s != 0 })
			s.uniform, s.periodic = repeated && last(strides) == 0, repeated && shortRows
			m.connect(s)
		case graph.Store:
			s.uniform, s.periodic = false, false
			m.connect(s)
			// A small part of a large result, such as Append adds, may be wanted again at once.
			bytes := min(m.Layouts[in.Ref].Buffer.Bytes, 4*graph.Count(m.Sizes)*s.size)
			s.streamed = streams(bytes) && m.Mode != graph.MapTiles && last(m.Sizes)*s.size >= shortestStream
			m.streams = m.streams || s.streamed
			if a := s.args[0]; !a.uniform && !a.periodic && len(m.Carries) == 0 && !s.narrow && !s.streamed {
				a.storedBy = s
			}
		case graph.Counter, graph.State:
			s.uniform = false
		}
		s.periodic = s.periodic && !s.uniform
		m.periods = m.periods || s.periodic
	}
	for _, f := range m.Folds {
		m.steps[f.Value].lastUse = n
	}
	if len(m.Carries) > 0 {
		m.prepareLoop()
	}
	m.allot()
	m.planPrefetches()
}

// allot reuses each register once its value is dead, and computes the uniform values.
func (m *machine) allot() {
	m.free = m.free[:0]
	for i := range m.steps {
		s := &m.steps[i]
		switch {
		case s.Action == graph.Store:
		case s.Action == graph.State:
			s.own, s.other = m.fresh(), m.fresh()
		case len(m.free) > 0 && !s.uniform && !s.periodic && (s.inLoop || len(m.Carries) == 0):
			s.own, m.free = last(m.free), m.free[:len(m.free)-1]
		default:
			s.own = m.fresh()
		}
		s.value = unsafe.Pointer(s.own)
		for _, a := range s.args[:len(s.Args)] {
			if a.lastUse == i && !a.uniform && !a.periodic {
				m.free, a.lastUse = append(m.free, a.own), 0
			}
		}
		if s.uniform {
			m.execute(s, span{0, 1, 1})
			own := unsafe.Pointer(s.own)
			fill(own, s.value, s.DType.Class().Size(), roundUp(min(block, graph.Count(m.Sizes)), simd.Granule))
			s.value = own
		}
	}
}

// run computes a block.
func (m *machine) run(at span) {
	if len(m.Carries) > 0 {
		m.runLoop(at)
		return
	}
	repeats := m.periods && m.holds(at)
	for i := range m.steps {
		if s := &m.steps[i]; !s.uniform && (!s.periodic || !repeats) {
			if s.ahead.of != nil {
				m.prefetch(s.ahead, at)
			}
			m.execute(s, at)
		}
	}
}

// holds reports whether the periodic steps' values will do for a block. If not, it notes that they are about to.
func (m *machine) holds(at span) bool {
	if at.start %= last(m.Sizes); at.start == m.held.start && at.length <= m.held.length {
		return true
	}
	m.held = at
	return false
}

func (m *machine) execute(s *step, at span) {
	n := at.rows * at.length
	if s.storedBy != nil {
		if s.value = m.inPlace(s.storedBy, at); s.value == nil || !m.mayOverrun(s.storedBy, at) {
			s.value = unsafe.Pointer(s.own)
		}
	}
	switch s.Action {
	case graph.Compute:
		s.run(n, s.DType, s.value, s.args[0].value, s.args[1].value, s.args[2].value)
	case graph.Load:
		m.load(s, at)
	case graph.Store:
		m.store(s, at)
	case graph.Position:
		m.position(s, at)
	case graph.Const:
		s.own[0] = m.Constants[s.Ref] // its low bytes come first
	case graph.Convert:
		convert(s.value, s.DType, s.args[0].value, s.args[0].DType.Class(), n, unsafe.Pointer(m.spare))
	case graph.Lookup:
		l, size := &m.Layouts[s.Ref], s.DType.Size()
		lookUp(m.landing(s), unsafe.Add(base(l.Buffer), l.Offset*size), Slice[int](s.args[0].value, n), size)
		m.landed(s, n)
	}
}
