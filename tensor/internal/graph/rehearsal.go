package graph

import (
	"hash/maphash"
	"math"

	"github.com/weft/weft/gpu/driver"
)

// Rehearsal is a backend that computes nothing and has no memory. It keeps a Fingerprint of the work that it is given, so
// that Go code can be seen to ask for the same work as before at a small part of the cost of doing it.
type Rehearsal struct {
	pretence
	// For is the backend that it stands in for.
	For Backend
}

type pretence struct {
	Fingerprint
	// Check is called after each piece of work. An error from it ends the op that asked.
	Check   func() error
	buffers int
}

// Salvage returns a value of the rehearsal on the real backend, or nil if it depends on any memory.
func (r *Rehearsal) Salvage(n *Node) *Node {
	if w := n.form.Load().weight; w.loads > 0 || w.varies {
		return nil
	}
	return Twin(n, r.For, nil)
}

// Alloc numbers its buffers, with aligned addresses that no device gives.
func (r *pretence) Alloc(bytes int) (*Buffer, error) {
	r.buffers++
	return &Buffer{Bytes: bytes, Ptr: 1<<63 | driver.Ptr(r.buffers)<<8}, nil
}

func (r *pretence) Write(dst *Buffer, src []byte) error {
	mix(&r.Data, maphash.Bytes(fingerprintSeed, src))
	return r.asked(dst)
}

// Read is never reached: a step that is rehearsed is observed, and its Observer refuses a read.
func (r *pretence) Read(*Buffer, int, int) ([]byte, error) { panic("a rehearsal has no elements") }

func (r *pretence) asked(parts ...any) error {
	r.Note(parts...)
	return r.Check()
}

// The rest only note what they are asked, each under a number of its own. A rehearsal takes every fast path, since one
// call is less to note than a composed form.

func (r *pretence) Synchronize() error                   { return nil }
func (r *pretence) Run(k *Kernel) error                  { return r.asked(1, k) }
func (r *pretence) FusesProducts(d DType) bool           { return d.IsFloat() }
func (r *pretence) MatMul(p *Product) error              { return r.asked(2, p) }
func (r *pretence) Substitute(s *System) error           { return r.asked(3, s) }
func (r *pretence) Sort(rows *Rows) error                { return r.asked(4, rows) }
func (r *pretence) RunningSum(rows *Rows) error          { return r.asked(5, rows) }
func (r *pretence) Put(rows *Rows, width int) error      { return r.asked(6, rows, width) }
func (r *pretence) Roll(rows *Rows, w Window) error      { return r.asked(7, rows, w) }
func (r *pretence) Pack(spans []Span, out *Buffer) error { return r.asked(8, spans, out) }
func (r *pretence) NarrowestRows() int                   { return 0 }
func (r *pretence) AddRows(a *Addition) error            { return r.asked(9, a) }
func (r *pretence) EntropyPartials(int, int) int         { return 1 }
func (r *pretence) CrossEntropy(e *Entropy) error        { return r.asked(10, e) }
func (r *pretence) LongestNorm() int                     { return math.MaxInt }
func (r *pretence) NormPartials(*Norm) int               { return 1 }
func (r *pretence) Norm(n *Norm) error                   { return r.asked(11, n) }
func (r *pretence) NormBack(n *Norm, g *NormGrads) error { return r.asked(12, n, g) }
func (r *pretence) LongestSoftmax() int                  { return math.MaxInt }
func (r *pretence) Attends(*Attention) bool              { return true }
func (r *pretence) Attend(a *Attention) error            { return r.asked(13, a) }

func (r *pretence) MakesKeys()                                    {}
func (r *pretence) Search(sums, targets, out *Node) error         { return r.asked(40, sums, targets, out) }
func (r *pretence) Join(d DType, parts []Part, out *Buffer) error { return r.asked(41, d, parts, out) }

func (r *pretence) AttendBack(a *Attention, grad, dq, dk, dv Layout) error {
	return r.asked(14, a, &grad, &dq, &dk, &dv)
}

func (r *pretence) Softmax(d DType, rows, length int, in Layout, out *Buffer, logarithm bool) error {
	return r.asked(15, d, rows, length, &in, out, logarithm)
}
