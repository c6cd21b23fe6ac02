package cpu

import (
	"unsafe"

	"github.com/weft/weft/tensor/internal/cpu/simd"
	"github.com/weft/weft/tensor/internal/graph"
)

// locate returns the offset of a row-major position of the index space, and its indices along the last two axes.
func (m *machine) locate(l *graph.Layout, position int) (offset, row, column int) {
	offset = l.Offset
	for axis := m.Rank - 1; axis >= 0; axis-- {
		at := position
		if axis > 0 {
			position, at = position/m.Sizes[axis], position%m.Sizes[axis]
		}
		offset += at * l.Strides[axis]
		if axis == m.Rank-1 {
			column = at
		} else if axis == m.Rank-2 {
			row = at
		}
	}
	return offset, row, column
}

// inPlace returns where a block of a step's port lies, or nil if its elements are not side by side.
func (m *machine) inPlace(s *step, at span) unsafe.Pointer {
	l := &m.Layouts[s.Ref]
	offset := l.Offset + at.start
	switch {
	case at.rows > 1:
		return nil
	case s.rowMajor:
	case last(l.Strides) != 1:
		return nil
	default:
		var column int
		if offset, _, column = m.locate(l, at.start); column+at.length > last(m.Sizes) {
			return nil
		}
	}
	return unsafe.Add(base(l.Buffer), offset*s.DType.Size())
}

// rectangles cuts a block into pieces that are matrices in a layout. Each starts so many elements into the block.
func (m *machine) rectangles(l *graph.Layout, at span, do func(done, offset, down, rows, length int)) {
	width, height, down := last(m.Sizes), 1, 0
	if m.Rank > 1 {
		height, down = m.Sizes[m.Rank-2], l.Strides[m.Rank-2]
	}
	for done, n := 0, at.rows*at.length; done < n; {
		offset, row, column := m.locate(l, at.start+done)
		rows, length := at.rows, min(width-column, at.length-done)
		if rows == 1 && length == width {
			rows = min((n-done)/width, height-row)
		}
		do(done, offset, down, rows, length)
		done += rows * length
	}
}

// landing returns where to put a step's elements as they are stored, for landed to make its value of them.
func (m *machine) landing(s *step) unsafe.Pointer {
	if s.DType == s.DType.Class() {
		return s.value
	}
	return unsafe.Pointer(m.spare)
}

func (m *machine) landed(s *step, n int) {
	// What is left from another kernel may look like subnormal numbers, which are slow on some processors.
	size, p := s.DType.Size(), m.landing(s)
	clear(Slice[byte](p, roundUp(n, simd.Granule)*size)[n*size:])
	if p != s.value {
		change(s.value, s.DType.Class(), p, s.DType, n)
	}
}

func (m *machine) load(s *step, at span) {
	l, n, size := &m.Layouts[s.Ref], at.rows*at.length, s.DType.Size()
	if s.storedBy == nil {
		s.value = unsafe.Pointer(s.own)
	}
	p := m.inPlace(s, at)
	if p != nil && int(uintptr(p)-uintptr(base(l.Buffer)))+roundUp(n, simd.Granule)*size <= cap(l.Buffer.Host) {
		if s.DType == s.DType.Class() {
			s.value = p
		} else {
			change(s.value, s.DType.Class(), p, s.DType, n)
		}
		return
	}
	m.rectangles(l, at, func(done, offset, down, rows, length int) {
		gather(unsafe.Add(m.landing(s), done*size), length, matrix{unsafe.Add(base(l.Buffer), offset*size), size, down, last(l.Strides)}, rows, length)
	})
	m.landed(s, n)
}

func (m *machine) store(s *step, at span) {
	l, n, size := &m.Layouts[s.Ref], at.rows*at.length, s.DType.Size()
	from, to := s.args[0].value, m.inPlace(s, at)
	if s.DType != s.DType.Class() {
		narrowed := to
		if to == nil || n%simd.Granule != 0 {
			narrowed = unsafe.Pointer(m.spare)
		}
		change(narrowed, s.DType, from, s.DType.Class(), n)
		from = narrowed
	}
	switch to {
	case from:
	case nil:
		m.rectangles(l, at, func(done, offset, down, rows, length int) {
			scatter(matrix{unsafe.Add(base(l.Buffer), offset*size), size, down, last(l.Strides)}, unsafe.Add(from, done*size), rows, length)
		})
	default:
		gather(to, n, matrix{from, size, n, 1}, 1, n)
	}
}

func (m *machine) position(s *step, at span) {
	l, z := &m.Layouts[s.Ref], Slice[int](s.value, at.rows*at.length)
	stride := last(l.Strides)
	m.rectangles(l, at, func(done, offset, down, rows, length int) {
		for row := range rows {
			out, first := z[done+row*length:][:length], offset+row*down
			if Vectors.Count != nil && length >= simd.Granule && (length%simd.Granule == 0 || s.value == unsafe.Pointer(s.own)) {
				m.counting = [2]int{first, stride}
				Vectors.Count(length, unsafe.Pointer(&out[0]), unsafe.Pointer(&m.counting[0]), unsafe.Pointer(&m.counting[1]), nil)
				continue
			}
			for i := range out {
				out[i] = first + i*stride
			}
		}
	})
}
