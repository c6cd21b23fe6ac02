package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"
)

// sampleRows is how many rows decide where a table lies.
const sampleRows = 200

// Row is a line's cells, without the spaces around them.
type Row struct {
	Line  int
	Cells []string
	Err   error // its quotation marks do not pair up
}

// Rows yields the rows that are not blank. Their cells are good until the next.
func Rows(text string, separator rune) iter.Seq[Row] { return Part{text, separator, 0}.Rows }

// Rows is the package's Rows for a part, with the lines numbered as in the whole text.
func (p Part) Rows(yield func(Row) bool) {
	r := csv.NewReader(strings.NewReader(p.text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = p.separator, -1, true
	// The reader trims slowly, and need only do so to join a run of separators or to see an opening quotation mark.
	r.TrimLeadingSpace = p.separator == ' ' || p.separator != '\t' && p.quoted()
	for {
		start := r.InputOffset()
		cells, err := r.Read()
		var line int
		if err == nil {
			line, _ = r.FieldPos(0)
		} else if bad, is := errors.AsType[*csv.ParseError](err); is {
			line, err = bad.StartLine, fmt.Errorf("line %d: %w", p.above+bad.StartLine, bad.Err)
		} else {
			return // a string can only end
		}
		blank := err == nil
		for i, cell := range cells {
			cells[i] = strings.TrimSpace(cell)
			blank = blank && cells[i] == ""
		}
		if blank && len(cells) == 1 { // in a table of one column, "" is how a missing value is told from a blank line
			blank = !strings.HasSuffix(strings.TrimRight(p.text[start:r.InputOffset()], "\r\n"), `""`)
		}
		if !blank && !yield(Row{p.above + line, cells, err}) {
			return
		}
	}
}

// Sample returns the first rows.
func Sample(text string, separator rune) (first []Row) {
	for r := range Rows(text, separator) {
		r.Cells = slices.Clone(r.Cells)
		if first = append(first, r); len(first) == sampleRows {
			break
		}
	}
	return first
}

// Width counts the cells up to the last that is not empty.
func (r Row) Width() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1] == "" {
		n--
	}
	return n
}

// Count counts the cells that pass a test.
func (r Row) Count(is func(cell string) bool) (n int) {
	for _, cell := range r.Cells {
		if is(cell) {
			n++
		}
	}
	return n
}
