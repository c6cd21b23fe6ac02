package graph

// Span is some bytes of a buffer.
type Span struct {
	Buffer       *Buffer
	Start, Bytes int
}

// Packer is a backend that copies spans, none of them empty, end to end.
type Packer interface {
	Pack(spans []Span, out *Buffer) error
}

// Pack returns the vector of all the elements of some values of one type. If they already lie end to end, it is a view.
func Pack(nodes []*Node) (*Node, error) {
	backend, d := nodes[0].Backend, nodes[0].DType
	if err := Eval(nodes...); err != nil {
		return nil, err
	}
	spans, total := make([]Span, 0, len(nodes)), 0
	for _, n := range nodes {
		l, err := Contiguous(n)
		if err != nil {
			return nil, err
		}
		s, last := Span{l.Buffer, l.Offset * d.Size(), n.Len() * d.Size()}, len(spans)-1
		switch total += n.Len(); {
		case s.Bytes == 0:
		case last >= 0 && spans[last].Buffer == s.Buffer && spans[last].Start+spans[last].Bytes == s.Start:
			spans[last].Bytes += s.Bytes
		default:
			spans = append(spans, s)
		}
	}
	if len(spans) == 1 {
		return Stored(backend, d, []int{total}, Layout{Buffer: spans[0].Buffer, Offset: spans[0].Start / d.Size(), Strides: []int{1}}), nil
	}
	out, err := allocate(backend, d, []int{total})
	if err != nil {
		return nil, err
	}
	return Stored(backend, d, []int{total}, out), backend.(Packer).Pack(spans, out.Buffer)
}
