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
		switch axis {
		case m.Rank - 1:
			column = at
		case m.Rank - 2:
			row = at
		}
	}
	return offset, row, column
}

// connect notes what a step needs to know of its port.
func (m *machine) connect(s *step) {
	l := &m.Layouts[s.Ref]
	if s.size, s.narrow = s.DType.Size(), s.DType != s.DType.Class(); l.Buffer == nil {
		return
	}
	if s.end = uintptr(base(l.Buffer)) + uintptr(cap(l.Buffer.Host)); l.IsRowMajor(m.Sizes) {
		s.origin = unsafe.Add(base(l.Buffer), l.Offset*s.size)
	} else if s.Action == graph.Load && m.Rank > 2 && graph.Count(m.Sizes[m.Rank-2:]) < 32 && graph.Count(m.Sizes) > 4*block {
		s.cell = m.cellOf(l)
	}
}

// cellOf returns the offsets of the elements of the last few axes. It serves where the last two are too short to be
// worth a call each, as in pooling.
func (m *machine) cellOf(l *graph.Layout) []int {
	cell := append(Slice[int](unsafe.Pointer(m.fresh()), block)[:0], 0)
	for axis := m.Rank - 1; axis >= 0; axis-- {
		size, inner := m.Sizes[axis], len(cell)
		n := min(size, block/inner)
		for size%n != 0 { // as much of the axis as fits and divides it
			n--
		}
		for i := inner; i < n*inner; i++ {
			cell = append(cell, cell[i-inner]+l.Strides[axis])
		}
		if n < size {
			break
		}
	}
	return cell
}

// inPlace returns where a block of a step's port lies, or nil if its elements are not side by side.
func (m *machine) inPlace(s *step, at span) unsafe.Pointer {
	if s.origin != nil && at.rows == 1 {
		return unsafe.Add(s.origin, at.start*s.size)
	}
	return m.inRow(s, at)
}

func (m *machine) inRow(s *step, at span) unsafe.Pointer {
	l := &m.Layouts[s.Ref]
	if at.rows > 1 || last(l.Strides) != 1 || at.length > last(m.Sizes) {
		return nil
	}
	offset, _, column := m.locate(l, at.start)
	if column+at.length > last(m.Sizes) {
		return nil
	}
	return unsafe.Add(base(l.Buffer), offset*s.size)
}

// mayOverrun reports whether a vector loop may write a block where it is stored: what it writes past the end, if
// anything, this goroutine will write again.
func (m *machine) mayOverrun(s *step, at span) bool {
	return at.length%simd.Granule == 0 || s.origin != nil && at.start+at.length+simd.Granule <= m.owned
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
	n, size := at.rows*at.length, s.size
	if p := m.inPlace(s, at); p != nil && uintptr(p)+uintptr(roundUp(n*size, line)) <= s.end {
		if s.narrow {
			change(s.value, s.DType.Class(), p, s.DType, n)
		} else {
			s.value = p
		}
		return
	}
	if s.storedBy == nil {
		s.value = unsafe.Pointer(s.own)
	}
	l := &m.Layouts[s.Ref]
	if s.cell != nil && at.rows == 1 {
		for done, run := 0, 0; done < n; done += run {
			inside := (at.start + done) % len(s.cell)
			offset, _, _ := m.locate(l, at.start+done-inside)
			run = min(len(s.cell)-inside, n-done)
			lookUp(unsafe.Add(m.landing(s), done*size), unsafe.Add(base(l.Buffer), offset*size), s.cell[inside:][:run], size)
		}
		m.landed(s, n)
		return
	}
	m.rectangles(l, at, func(done, offset, down, rows, length int) {
		gather(unsafe.Add(m.landing(s), done*size), length, matrix{unsafe.Add(base(l.Buffer), offset*size), size, down, last(l.Strides)}, rows, length)
	})
	m.landed(s, n)
}

func (m *machine) store(s *step, at span) {
	n, size := at.rows*at.length, s.size
	from, to := s.args[0].value, m.inPlace(s, at)
	if s.narrow {
		narrowed := to
		if to == nil || s.streamed || !m.mayOverrun(s, at) {
			narrowed = unsafe.Pointer(m.spare)
		}
		change(narrowed, s.DType, from, s.DType.Class(), n)
		from = narrowed
	}
	switch {
	case to == from:
	case to == nil:
		l := &m.Layouts[s.Ref]
		m.rectangles(l, at, func(done, offset, down, rows, length int) {
			scatter(matrix{unsafe.Add(base(l.Buffer), offset*size), size, down, last(l.Strides)}, unsafe.Add(from, done*size), rows, length)
		})
	case s.streamed:
		stream(to, from, n*size)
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
