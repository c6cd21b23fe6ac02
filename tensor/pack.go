package tensor

import "github.com/weft/weft/tensor/internal/graph"

// Pack returns one vector, with no history, of all the elements of some tensors of one type and device. One kernel can
// then do the same to them all. It copies nothing if they lie end to end, as Unpack leaves them.
func Pack(tensors ...*Tensor) *Tensor {
	if len(tensors) == 0 {
		fail("Pack", "there are no tensors")
	}
	nodes := make([]*graph.Node, len(tensors))
	for i, t := range tensors {
		if nodes[i] = t.capture("Pack").Node; nodes[i].DType != nodes[0].DType || nodes[i].Backend != nodes[0].Backend {
			fail("Pack", "tensor 0 is %s and tensor %d is %s; their types and devices must match", describe(nodes[0]), i, describe(nodes[i]))
		}
	}
	packed, err := graph.Pack(nodes)
	check("Pack", err)
	return value{Node: packed}.tensor()
}

// Unpack is the reverse of Pack: it Sets each tensor in turn to a view of as many of t's elements as it has.
func (t *Tensor) Unpack(tensors ...*Tensor) {
	packed, total := t.capture("Unpack").Node, 0
	for i, into := range tensors {
		v := into.peek("Unpack")
		if total += v.Len(); v.DType != packed.DType || v.Backend != packed.Backend {
			fail("Unpack", "the elements are %s and tensor %d is %s; their types and devices must match", describe(packed), i, describe(v.Node))
		}
	}
	if total != packed.Len() {
		fail("Unpack", "shape %v has %d elements, and the tensors have %d in all", packed.Shape, packed.Len(), total)
	}
	l, err := graph.Contiguous(packed)
	check("Unpack", err)
	for _, into := range tensors {
		shape := into.peek("Unpack").Shape
		l.Strides = graph.RowMajor(shape)
		into.Set(&Tensor{value: value{Node: graph.Stored(packed.Backend, packed.DType, shape, l)}})
		l.Offset += graph.Count(shape)
	}
}
