package file

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"sync"
	"unsafe"

	"github.com/weft/weft/internal/parallel"
	"github.com/weft/weft/internal/words"
	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/graph"
)

// WriteCSV writes a matrix, or a vector as one column. A float gets the shortest digits that give a reader of float64
// its exact value, since the file does not say which type it had.
func WriteCSV(w io.Writer, s Source, columns []string) error {
	width := 1
	if len(s.Shape) == 2 {
		width = s.Shape[1]
	}
	switch {
	case len(s.Shape) > 2:
		return fmt.Errorf("a CSV file has rows and columns, and the shape is %v; Reshape it, or save it as .npy", s.Shape)
	case len(columns) > 0 && len(columns) != width:
		return fmt.Errorf("%s for %s", words.Count(len(columns), "name"), words.Count(width, "column"))
	case graph.Count(s.Shape) == 0 && len(columns) == 0:
		return fmt.Errorf("a CSV file of shape %v would be empty; save it as .npy", s.Shape)
	}
	if len(columns) > 0 {
		header := make([]string, width)
		for i, name := range columns {
			header[i] = escape(name)
		}
		if err := csv.NewWriter(w).WriteAll([][]string{header}); err != nil {
			return err
		}
	}
	wide := graph.Int64
	if s.DType.IsFloat() {
		wide = graph.Float64
	}
	written, spare := 0, sync.Pool{New: func() any { return new(run) }} // as garbage, runs would pile up to the tensor's size
	return s.Elements(func(piece []byte) error {
		n := len(piece) / s.DType.Size()
		format := func(start int) *run {
			r := spare.Get().(*run)
			numbers := r.numbers[:min(runLength, n-start)]
			cpu.Convert(unsafe.Pointer(&numbers[0]), wide, unsafe.Pointer(&piece[start*s.DType.Size()]), s.DType, len(numbers))
			r.text = appendCells(r.text[:0], numbers, wide, (written+start)%width, width)
			return r
		}
		for r := range parallel.Map(runStarts(n), format) {
			if _, err := w.Write(r.text); err != nil {
				return err
			}
			spare.Put(r)
		}
		written += n
		return nil
	})
}

const runLength = 4096

// run is the numbers that a core formats at a time.
type run struct {
	numbers [runLength]uint64
	text    []byte
}

func runStarts(numbers int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for start := 0; start < numbers && yield(start); {
			start += runLength
		}
	}
}

// appendCells formats numbers, of which the first falls in the given column.
func appendCells(text []byte, numbers []uint64, d graph.DType, column, width int) []byte {
	text = slices.Grow(text, len(numbers)*len("-0.12345678901234567,"))
	for _, word := range numbers {
		text = append(appendNumber(text, word, d), ',')
		if column++; column == width {
			text[len(text)-1], column = '\n', 0
		}
	}
	return text
}

func appendNumber(text []byte, bits uint64, d graph.DType) []byte {
	if d == graph.Int64 {
		return strconv.AppendInt(text, int64(bits), 10)
	}
	v := math.Float64frombits(bits)
	if math.IsInf(v, 1) {
		return append(text, "Inf"...) // a spreadsheet would take +Inf for a formula
	}
	a, format := math.Abs(v), byte('g')
	if a == 0 || a >= 1 && a < 1e15 {
		format = 'f'
	}
	if text = strconv.AppendFloat(text, v, format, -1, 64); format == 'f' && v == math.Trunc(v) {
		text = append(text, ".0"...) // so that other readers see a float
	}
	return text
}
