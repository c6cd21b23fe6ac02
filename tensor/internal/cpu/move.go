package cpu

import "unsafe"

// matrix is elements of a size, whose rows are down apart and whose columns are across apart.
type matrix struct {
	p                  unsafe.Pointer
	size, down, across int
}

// from returns the part that starts at a row and a column.
func (a matrix) from(row, column int) matrix {
	a.p = unsafe.Add(a.p, (row*a.down+column*a.across)*a.size)
	return a
}

func (a matrix) transposed() matrix { return matrix{a.p, a.size, a.across, a.down} }

// gather copies a matrix to rows that have no gaps, and are pitch elements apart.
func gather(dst unsafe.Pointer, pitch int, a matrix, rows, columns int) {
	z, bytes := matrix{dst, a.size, pitch, 1}, columns*a.size
	switch v := Vectors; {
	case a.across == 1 && v.CopyRows != nil && bytes%4 == 0:
		v.CopyRows(dst, pitch*a.size, a.p, a.down*a.size, rows, bytes)
	case a.across == 0 && v.FillRows[a.size] != nil:
		v.FillRows[a.size](dst, pitch*a.size, a.p, a.down*a.size, rows, bytes)
	case a.across == -1 && v.Reverse[a.size] != nil && bytes >= v.Width:
		v.Reverse[a.size](dst, pitch*a.size, a.p, a.down*a.size, rows, bytes)
	case a.down == 1 && v.Transpose[a.size] != nil && rows >= 4 && bytes >= v.Width:
		// The rows and columns that are left over are done again, with those before them.
		lanes := v.Width / a.size
		for _, down := range cover(rows, 4) {
			for _, across := range cover(columns, lanes) {
				if down.n > 0 && across.n > 0 {
					v.Transpose[a.size](z.from(down.start, across.start).p, pitch*a.size, a.from(down.start, across.start).p, a.across*a.size, down.n, across.n*a.size)
				}
			}
		}
	default:
		move(z, a, rows, columns)
	}
}

type stretch struct{ start, n int }

// cover returns two stretches, each a multiple of a unit, that overlap to cover n. The second may be empty.
func cover(n, unit int) [2]stretch {
	rest := n & (unit - 1)
	return [2]stretch{{0, n - rest}, {n - unit, min(rest, 1) * unit}}
}

// scatter is the reverse of gather, from rows that follow each other.
func scatter(z matrix, src unsafe.Pointer, rows, columns int) {
	switch a := (matrix{src, z.size, columns, 1}); {
	case z.across == 1:
		gather(z.p, z.down, a, rows, columns)
	case z.down == 1 && rows > 1:
		gather(z.p, z.across, a.transposed(), columns, rows)
	default:
		move(z, a, rows, columns)
	}
}

// fill repeats an element.
func fill(dst, src unsafe.Pointer, size, n int) { gather(dst, n, matrix{src, size, 0, 0}, 1, n) }

// move is the twin of every vector loop that copies.
func move(z, a matrix, rows, columns int) {
	if columns < 8 && rows > columns { // the inner loop should be the long one
		z, a, rows, columns = z.transposed(), a.transposed(), columns, rows
	}
	each := [...]func(dst, src unsafe.Pointer, to, from, n int){1: moveRow[uint8], 2: moveRow[uint16], 4: moveRow[uint32], 8: moveRow[uint64]}[a.size]
	for row := range rows {
		each(z.from(row, 0).p, a.from(row, 0).p, z.across, a.across, columns)
	}
}

func moveRow[T any](dst, src unsafe.Pointer, to, from, n int) {
	switch {
	case to == 1 && from == 1:
		copy(Slice[T](dst, n), Slice[T](src, n))
	case to == 1 && from == 0 && n > line:
		z := Slice[T](dst, n)
		z[0] = *(*T)(src)
		for done := 1; done < n; done *= 2 {
			copy(z[done:], z[:done])
		}
	default:
		for i := range n {
			*element[T](dst, i*to) = *element[T](src, i*from)
		}
	}
}

// lookUp copies the numbered elements, each of so many bytes.
func lookUp(dst, src unsafe.Pointer, numbers []int, size int) {
	[...]func(dst, src unsafe.Pointer, numbers []int){1: pick[uint8], 2: pick[uint16], 4: pick[uint32], 8: pick[uint64]}[size](dst, src, numbers)
}

func pick[T any](dst, src unsafe.Pointer, numbers []int) {
	for i, number := range numbers {
		*element[T](dst, i) = *element[T](src, number)
	}
}
