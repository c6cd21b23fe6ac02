package file

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/weft/weft/internal/sheet"
	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/graph"
)

// CSVOptions settle what a CSV file leaves open. What is zero is worked out from the file.
type CSVOptions struct {
	Columns            []string
	Separator, Decimal rune
	Header             *bool
	Missing            *float64
	SkipLines          int
	DType              *graph.DType // the type that the numbers are meant for
}

// Table is what a CSV file holds.
type Table struct {
	Array   // a matrix of Float64, or of Int64 if the numbers are meant for integers
	Columns []string
	Buffer  *graph.Buffer
}

// ReadCSV reads a table of numbers.
func ReadCSV(r io.Reader, size int64, o CSVOptions) (*Table, error) {
	saved, err := sheet.Read(r, size, o.SkipLines)
	if errors.Is(err, sheet.ErrNotText) {
		return nil, errors.New("it is neither .npy, .npz nor .safetensors, nor text in UTF-8 or with a byte-order mark; save it as CSV UTF-8")
	} else if err != nil {
		return nil, err
	}
	text, comment := saved.Text, saved.Comment
	o.Separator = cmp.Or(o.Separator, saved.Separator)
	if o.Separator != 0 && !strings.ContainsRune(",;\t| :", o.Separator) {
		return nil, fmt.Errorf("%q cannot be the separator: choose a comma, semicolon, colon, tab, bar or space", o.Separator)
	}
	var first []sampled
	if o.Separator == 0 {
		o.Separator, first = findSeparator(text, o.Decimal)
	}
	if first == nil {
		first = sample(text, o.Separator)
	}
	l, err := findLayout(first, comment, o)
	if err != nil {
		return nil, err
	}
	t := &reading{CSVOptions: o, layout: l, text: text, parts: sheet.Parts(text, o.Separator, l.after)}
	if err := t.chooseColumns(); err != nil {
		return nil, err
	}
	if t.Decimal == 0 && t.mayShowDecimal() {
		if err := t.findDecimal(); err != nil {
			return nil, err
		}
	}
	unsought := t.Decimal == 0
	t.Decimal = cmp.Or(t.Decimal, '.')
	table, err := t.read()
	if err != nil && unsought { // the search checks every row's shape, and a bad row may be the cause of a bad cell
		err = cmp.Or(t.findDecimal(), err)
	}
	return table, err
}

// reading is a table whose place in its text is known.
type reading struct {
	CSVOptions
	layout
	text      string
	parts     iter.Seq[sheet.Part]
	chosen    []int
	decidedBy string // the cell that showed the decimal mark
}

func (t *reading) chooseColumns() error {
	for i := t.left; i < t.right && len(t.Columns) == 0; i++ {
		t.chosen = append(t.chosen, i)
	}
	for _, name := range t.Columns {
		i := findColumn(t.names, name)
		switch {
		case t.names == nil:
			return fmt.Errorf("it has no header with a column %q", name)
		case i < 0:
			return fmt.Errorf("it has no column %q, only %s", name, List(t.names))
		case slices.Contains(t.names[i+1:], t.names[i]):
			return fmt.Errorf("it has two columns named %q", name)
		}
		t.chosen = append(t.chosen, i)
	}
	if len(t.chosen) == 0 {
		return errors.New("it has no numbers")
	}
	return nil
}

func (t *reading) read() (*Table, error) {
	table, parse := &Table{Array: Array{DType: graph.Float64}}, t.float
	if t.DType != nil && !t.DType.IsFloat() {
		table.DType, parse = graph.Int64, t.integer
	}
	numbers := make([]uint64, 0, min((strings.Count(t.text, "\n")+1)*len(t.chosen), len(t.text)/2))
	err := t.scan(func(p sheet.Part) (f findings) {
		f.numbers = make([]uint64, 0, p.Room(t.right)*len(t.chosen)) // a cell takes a byte at least
		f.err = t.cells(p, &f, func(_, _ int, cell string) error {
			text, err := t.spelling(cell)
			if err != nil {
				return err
			}
			bits, err := parse(text)
			f.numbers = append(f.numbers, bits)
			return err
		})
		return f
	}, func(f findings) { numbers = append(numbers, f.numbers...) })
	if err != nil {
		return nil, err
	}
	if len(numbers) == 0 && len(t.chosen) == 1 && len(t.Columns) == 0 {
		return nil, fmt.Errorf("it has no numbers, only %s", List(t.names))
	}
	table.Buffer = &graph.Buffer{Bytes: 8 * len(numbers), Host: cpu.Slice[byte](unsafe.Pointer(unsafe.SliceData(numbers)), 8*len(numbers))}
	table.Shape = []int{len(numbers) / len(t.chosen), len(t.chosen)}
	for i := 0; t.names != nil && i < len(t.chosen); i++ {
		table.Columns = append(table.Columns, strings.Clone(unescape(t.names[t.chosen[i]])))
	}
	return table, nil
}

// spelling returns a cell as strconv reads it, or says why it is no number.
func (t *reading) spelling(cell string) (string, error) {
	text, ok := sheet.Plain(cell, t.Decimal)
	switch {
	case ok:
		return text, nil
	case sheet.IsMissing(cell) && t.Missing != nil:
		return strconv.FormatFloat(*t.Missing, 'g', -1, 64), nil
	case sheet.IsMissing(cell):
		return "", fmt.Errorf("the value is missing (%q); tensor.Missing(math.NaN()) fills such cells", cell)
	case sheet.IsNumber(cell):
		return "", fmt.Errorf("%.40q is not a number where the decimal mark is %q%s", cell, t.Decimal, t.decidedBy)
	}
	return "", fmt.Errorf("%.40q is not a number; tensor.Columns leaves out columns of text, and tensor.SkipLines lines above the table", cell)
}

func (t *reading) float(text string) (uint64, error) {
	d, size := graph.Float64, 64
	if t.DType != nil {
		d = *t.DType
	}
	if d == graph.Float32 {
		size = 32 // by way of float64 it would be rounded twice
	}
	v, err := strconv.ParseFloat(text, size)
	if err != nil {
		return 0, fmt.Errorf("%.40s is too large for %v", text, d)
	}
	if t.DType == nil && math.Abs(v) >= 0x1p53 {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil && (v == 0x1p63 || int64(v) != n) {
			return 0, fmt.Errorf("float64 would lose digits of %s; load with tensor.Of(tensor.Int64), or tensor.Of(tensor.Float64) to round it", text)
		}
	}
	return math.Float64bits(v), nil
}

func (t *reading) integer(text string) (uint64, error) {
	n, whole := wholeNumber(text)
	switch d := *t.DType; {
	case !whole, d == graph.Bool && n>>1 != 0, d == graph.Uint8 && n>>8 != 0, d > graph.Uint8 && n>>(8*d.Size()-1) != n>>63:
		return 0, fmt.Errorf("%v cannot hold %.40s", d, text)
	}
	return uint64(n), nil
}

// wholeNumber reads plain text as an integer. It allows a fraction of zeros, and an exponent where float64 is exact.
func wholeNumber(text string) (int64, bool) {
	whole, fraction, _ := strings.Cut(text, ".")
	if n, err := strconv.ParseInt(whole, 10, 64); err == nil && strings.Trim(fraction, "0") == "" {
		return n, true
	}
	v, err := strconv.ParseFloat(text, 64)
	return int64(v), err == nil && v > -0x1p53 && v < 0x1p53 && v == float64(int64(v))
}

// List quotes the first few names, for a message.
func List(names []string) string {
	const most = 12
	if len(names) > most {
		return fmt.Sprintf("%.40q and %d more", names[:most], len(names)-most)
	}
	return fmt.Sprintf("%.40q", names)
}
