package graph

// Joiner is a backend on which a kernel for each piece of a value costs more than the copying.
type Joiner interface {
	// Join copies parts, none of them empty, into places that do not overlap.
	Join(d DType, parts []Part, out *Buffer) error
}

// Part is a matrix that is to be copied into rows that have no gaps.
type Part struct {
	Rows, Columns int
	From          Layout // its start, with no strides; or with no buffer, Bits is every element
	Down, Across  int
	Bits          uint64
	Start, Pitch  int // where it goes
}

// mostScattered is how many elements can be read out of order, a sector for each, in less time than a launch takes.
const mostScattered = 1 << 17

// Join is Assemble for pieces that do not overlap, and so may be stored all at once.
func Join(shape []int, pieces ...Piece) (*Node, error) {
	whole, err := Alloc(pieces[0].Value.Backend, pieces[0].Value.DType, shape)
	if err != nil {
		return nil, err
	}
	return whole, storeTogether(whole.form.Load().layout, pieces...)
}

// storeTogether gives a Joiner the pieces that need only be copied. The others get a fused kernel each.
func storeTogether(whole Layout, pieces ...Piece) error {
	first := pieces[0].Value
	fast, joins := first.Backend.(Joiner)
	var parts []Part
	if joins {
		parts = make([]Part, 0, len(pieces))
	}
	for _, p := range pieces {
		if p.Value.Len() == 0 {
			continue
		}
		if joins {
			if part, ok := p.part(whole); ok {
				parts = append(parts, part)
				continue
			}
		}
		if err := p.store(whole); err != nil {
			return err
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return fast.Join(first.DType, parts, whole.Buffer)
}

// part describes a piece as one matrix, if it is stored or constant and its axes can be merged into two.
func (p Piece) part(whole Layout) (Part, bool) {
	f, shape := p.Value.form.Load(), p.Value.Shape
	if f.kind == cast {
		if zero := f.inputs[0].form.Load(); zero.kind == constant && zero.bits == 0 { // which has the same bits in every type
			f = zero
		}
	}
	if f.kind != stored && f.kind != constant {
		return Part{}, false
	}
	to := whole.through(make([]int, len(shape)), p.Axes)
	part := Part{Rows: 1, Columns: 1, From: Layout{Buffer: f.layout.Buffer, Offset: f.layout.Offset}, Across: 1, Bits: f.bits, Start: to.Offset}
	for axis := len(shape) - 1; axis >= 0; axis-- {
		size, stride := shape[axis], 0
		if f.kind == stored {
			stride = f.layout.Strides[axis]
		}
		switch follows := part.Rows == 1 && to.Strides[axis] == part.Columns; {
		case size == 1:
		case follows && part.Columns == 1:
			part.Columns, part.Across = size, stride
		case follows && stride == part.Columns*part.Across:
			part.Columns *= size
		case part.Rows == 1:
			part.Rows, part.Down, part.Pitch = size, stride, to.Strides[axis]
		case stride == part.Rows*part.Down && to.Strides[axis] == part.Rows*part.Pitch:
			part.Rows *= size
		default:
			return part, false
		}
	}
	// A large transpose is better read in tiles.
	return part, max(part.Across, -part.Across) <= 1 || p.Value.Len() <= mostScattered
}
