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
	hopperShared        = 227 << 10 // all that a block may have
)

// Attends reports whether a kernel takes these sizes.
func (b *Backend) Attends(a *graph.Attention) bool {
	if a.Size != a.ValueSize || max(a.Queries, a.Keys) > maxAttentionLength {
		return false
	}
	return decodes(a) || a.DType.Size() == 2 && a.Size <= 128 && b.Device.Properties().Major >= 8
}

// attention is the kernels' argument, Problem in attention_problem.cuh.
type attention struct {
	*graph.Attention
	grad, dq, dk, dv graph.Layout
	deltas           driver.Ptr
}

func (a *attention) padded() int { return ceil(a.Queries, hopperAttentionRows) * hopperAttentionRows }

func (a *attention) statisticsBytes() int { return 4 * a.Batch * a.Heads * a.padded() }

func (a *attention) arguments() driver.Args {
	var space [320]byte
	data, order := space[:0], binary.LittleEndian
	for _, l := range [...]graph.Layout{a.Q, a.K, a.V, a.Result, a.grad, a.dq, a.dk, a.dv} {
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
	ahead := a.Keys
	if a.Causal {
		ahead -= a.Queries
	}
	for _, n := range [...]int{a.Batch, a.Heads, a.Groups, a.Queries, a.Keys, a.Size, a.Heads / a.Groups, a.padded(), ahead} {
		data = order.AppendUint32(data, uint32(n))
	}
	for _, x := range [...]float64{a.Scale, a.Scale * math.Log2E, 0} { // the last is padding
		data = order.AppendUint32(data, math.Float32bits(float32(x)))
	}
	args := driver.Args{Data: make([]byte, 0, 1024), Offsets: make([]int, 0, 8)}
	args.Add(data, 8)
	return args
}

// attentionPass is one of the three tensor-core kernels.
type attentionPass struct {
	suffix             string
	byKeys             bool // its blocks take keys, and the queries go by
	queryRows, keyRows int  // in the boxes of Hopper's kernel
	maps               int  // how many of Q, K, V, dO and O that kernel reads
}

var (
	attendPass  = attentionPass{suffix: "", queryRows: 128, keyRows: 128, maps: 3}
	queriesPass = attentionPass{suffix: "_dq", queryRows: 128, keyRows: 64, maps: 5}
	keysPass    = attentionPass{suffix: "_dkv", byKeys: true, queryRows: 64, keyRows: 128, maps: 4}
)

// Attend queues attention.
func (b *Backend) Attend(given *graph.Attention) (err error) {
	defer runtime.KeepAlive(given)
	a := &attention{Attention: given}
	if decodes(given) {
		return b.decode(a)
	}
	if a.Recorded {
		if a.LogSums, err = b.Alloc(a.statisticsBytes()); err != nil {
			return err
		}
	}
	return b.attentionPass(a, attendPass)
}

// AttendBack queues attention's gradients.
func (b *Backend) AttendBack(given *graph.Attention, grad, dq, dk, dv graph.Layout) error {
	a := &attention{Attention: given, grad: grad, dq: dq, dk: dk, dv: dv}
	defer runtime.KeepAlive(a)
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

func (b *Backend) attentionPass(a *attention, pass attentionPass) error {
	recipe := Recipe{Name: "attention_mma" + pass.suffix, Element: a.DType, Defines: "SIZE=128"}
	if a.Size <= 64 {
		recipe.Defines = "SIZE=64"
	}
	heads, rows := a.Batch*a.Heads, a.Queries
	if pass.byKeys {
		heads, rows = a.Batch*a.Groups, a.Keys
	}
	l := driver.Launch{Grid: driver.Dim{X: heads * ceil(rows, 64), Y: 1, Z: 1}, Block: driver.Dim{X: 128, Y: 1, Z: 1}, Args: a.arguments()}
	if b.hopper() {
		recipe.Name, recipe.Hopper, recipe.Shared = "attention_wgmma"+pass.suffix, true, hopperShared
		shares, paired := ceil(rows, hopperAttentionRows), uint64(0)
		if a.Causal && 2*a.Queries > a.Keys { // after a long cache, all tiles cost much the same
			shares, paired = ceil(shares, 2), 1
		}
		l.Grid.X, l.Block.X, l.Shared = min(heads*shares, b.Device.Properties().Multiprocessors), 384, hopperShared
		l.Args.AddBits(paired, 1)
		if err := b.addAttentionMaps(&l.Args, a, pass); err != nil {
			return err
		}
	}
	loaded, err := b.load(recipe)
	if err != nil {
		return err
	}
	return loaded.main.Launch(l)
}

func (b *Backend) addAttentionMaps(args *driver.Args, a *attention, pass attentionPass) error {
	for i, l := range []graph.Layout{a.Q, a.K, a.V, a.grad, a.Result}[:pass.maps] {
		t := driver.Tiling{
			Base: Address(l, a.DType), ElementSize: 2, Rank: 4,
			Sizes: [5]int{a.Size, a.Queries, a.Heads, a.Batch}, Box: [5]int{64, pass.queryRows, 1, 1},
		}
		if i == 1 || i == 2 {
			t.Sizes[1], t.Sizes[2], t.Box[1] = a.Keys, a.Groups, pass.keyRows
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
	return nil
}
