package cuda

import (
	"encoding/binary"
	"errors"
	"math"
	"runtime"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

const (
	// maxAttentionLength leaves the kernels' 32-bit sums of positions room.
	maxAttentionLength = 1 << 29
	// The statistics of a head's queries are padded to whole tiles of the kernel with the largest.
	hopperAttentionRows = 128
	shortKeys           = 256       // the most that attention_wgmma_short.cu takes
	hopperShared        = 227 << 10 // all that a block may have
)

// Attends reports whether a kernel takes these sizes.
func (b *Backend) Attends(a *graph.Attention) bool {
	if a.Size != a.ValueSize || max(a.Queries, a.Keys) > maxAttentionLength {
		return false
	}
	if b.decodes(a) {
		return true
	}
	// Float32's composed form is as exact, and its products fill a card whatever their shapes.
	idle := tooFewQueries(a) || a.Recorded && tooFew(a, a.Batch*a.Groups*a.Keys, a.Heads/a.Groups*a.Queries)
	return b.onTensorCores(a) && (a.DType != graph.Float32 || !idle)
}

func (b *Backend) onTensorCores(a *graph.Attention) bool {
	return a.DType != graph.Float64 && a.Size <= 128 && b.Device.Properties().Major >= 8
}

// tooFew reports whether the blocks that hold so many rows would leave most of a card idle, and for long, while so many others
// go by. The limits are where the alternatives begin to win on an H100.
func tooFew(a *graph.Attention, rows, others int) bool {
	if a.DType == graph.Float32 {
		return rows <= 32*a.Size && others > 512
	}
	return rows <= 512 && others > 2048
}

func tooFewQueries(a *graph.Attention) bool { return tooFew(a, a.Batch*a.Heads*a.Queries, a.Keys) }

// attention is the kernels' argument, Problem in attention_problem.cuh.
type attention struct {
	*graph.Attention
	grad, dq, dk, dv graph.Layout
	deltas           driver.Ptr
}

func (a *attention) padded() int { return ceil(a.Queries, hopperAttentionRows) * hopperAttentionRows }

func (a *attention) statisticsBytes() int { return 4 * a.Batch * a.Heads * a.padded() }

// paired reports whether the tiles' costs are uneven. After a long cache they are much the same, even if causal.
func (a *attention) paired() bool { return a.Causal && 2*a.Queries > a.Keys }

// tensors lists them in the kernels' order. Those of a gradient have no buffer going forward.
func (a *attention) tensors() [8]graph.Layout {
	return [...]graph.Layout{a.Q, a.K, a.V, a.Result, a.grad, a.dq, a.dk, a.dv}
}

func (a *attention) arguments() driver.Args {
	var space [320]byte
	data, order := space[:0], binary.LittleEndian
	for _, l := range a.tensors() {
		if l.Buffer == nil {
			data = append(data, make([]byte, 32)...)
			continue
		}
		data = order.AppendUint64(data, uint64(Address(l, a.DType)))
		for _, stride := range l.Strides[:3] {
			data = order.AppendUint64(data, uint64(stride))
		}
	}
	var logSums driver.Ptr
	if a.LogSums != nil {
		logSums = a.LogSums.Ptr
	}
	data = order.AppendUint64(order.AppendUint64(data, uint64(logSums)), uint64(a.deltas))
	pointers, ahead := len(data), a.Keys
	if a.Causal {
		ahead -= a.Queries
	}
	for _, n := range [...]int{a.Batch, a.Heads, a.Groups, a.Queries, a.Keys, a.Size, a.Heads / a.Groups, a.padded(), ahead} {
		data = order.AppendUint32(data, uint32(n))
	}
	const least = 0x1p-126 // a hidden key's score is −∞, which 0 would turn to NaN
	for _, x := range [...]float64{a.Scale, max(a.Scale*math.Log2E, least)} {
		data = order.AppendUint32(data, math.Float32bits(float32(x)))
	}
	if data = append(data, 0, 0, 0, 0); a.paired() {
		data[len(data)-4] = 1
	}
	args := driver.Args{Data: make([]byte, 0, len(data)+1024), Offsets: make([]int, 0, 9)}
	args.AddStruct(data, 8, pointers)
	return args
}

// attentionPass is one of the tensor-core kernels, by the end of its name.
type attentionPass string

const (
	attendPass  attentionPass = ""
	queriesPass attentionPass = "_dq"
	keysPass    attentionPass = "_dkv"
	shortPass   attentionPass = "_short"
)

// Attend queues attention.
func (b *Backend) Attend(given *graph.Attention) (err error) {
	defer runtime.KeepAlive(given)
	a := &attention{Attention: given}
	if b.decodes(given) {
		return b.decode(a)
	}
	if a.Recorded {
		bytes := a.statisticsBytes()
		if a.DType == graph.Float32 {
			bytes *= 2 // for the shifts
		}
		if a.LogSums, err = b.Alloc(bytes); err != nil {
			return err
		}
	}
	return b.attentionPass(a, attendPass)
}

// AttendBack queues attention's gradients.
func (b *Backend) AttendBack(given *graph.Attention, grad, dq, dk, dv graph.Layout) error {
	a := &attention{Attention: given, grad: grad, dq: dq, dk: dk, dv: dv}
	defer runtime.KeepAlive(a)
	if b.specialises(a) && a.Keys <= shortKeys && a.Size <= 64 {
		return b.attentionPass(a, shortPass)
	}
	deltas, err := b.borrow(a.statisticsBytes())
	if err != nil {
		return err
	}
	a.deltas = deltas.ptr
	if err = b.attentionPass(a, queriesPass); err == nil {
		err = b.attentionPass(a, keysPass)
	}
	return errors.Join(err, b.giveBack(deltas))
}

// specialises reports whether the attention_wgmma kernels take a.
func (b *Backend) specialises(a *attention) bool { return b.hopper() && a.DType.Size() == 2 }

func (b *Backend) attentionPass(a *attention, pass attentionPass) error {
	heads, rows := a.Batch*a.Heads, a.Queries
	switch pass {
	case keysPass:
		heads, rows = a.Batch*a.Groups, a.Keys
	case shortPass:
		heads, rows = a.Batch*a.Groups, 1 // a block takes a whole head
	}
	l := line(heads*ceil(rows, 64), 128)
	l.Args = a.arguments()
	if !b.specialises(a) {
		return b.launchRecipe(a.streaming("attention_mma"+string(pass), a.tile(pass), 2), l)
	}
	recipe := Recipe{Name: "attention_wgmma" + string(pass), Element: a.DType, Defines: "SIZE=128", Shared: hopperShared, Hopper: true}
	if a.Size <= 64 {
		recipe.Defines = "SIZE=64"
	}
	shares := ceil(rows, hopperAttentionRows)
	if a.paired() {
		shares = ceil(shares, 2)
	}
	l.Grid.X, l.Block.X = min(heads*shares, b.Device.Properties().Multiprocessors), 384
	if err := b.addAttentionMaps(&l.Args, a); err != nil {
		return err
	}
	return b.launchRecipe(recipe, l)
}

// addAttentionMaps appends Maps of attention_wgmma.cuh.
func (b *Backend) addAttentionMaps(args *driver.Args, a *attention) error {
	count := len(args.Offsets)
	for i, l := range a.tensors() {
		if l.Buffer == nil {
			args.AddTensorMap(new(driver.TensorMap))
			continue
		}
		t := driver.Tiling{
			Base: Address(l, a.DType), ElementSize: 2, Rank: 4,
			Sizes: [5]int{a.Size, a.Queries, a.Heads, a.Batch}, Box: [5]int{64, 64, 1, 1},
		}
		if ofKeys := [...]bool{1: true, 2: true, 6: true, 7: true}; ofKeys[i] {
			t.Sizes[1], t.Sizes[2] = a.Keys, a.Groups
		}
		for axis := 1; axis < 4; axis++ {
			if t.Strides[axis] = l.Strides[3-axis]; t.Sizes[axis] == 1 {
				t.Strides[axis] = a.Size // never used, but it must be aligned
			}
		}
		if err := b.addTensorMap(args, t); err != nil {
			return err
		}
	}
	args.Offsets = args.Offsets[:count+1] // together they are one argument
	return nil
}
