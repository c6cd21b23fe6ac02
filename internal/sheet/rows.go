package sheet

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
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
func Rows(text string, separator rune) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		r := csv.NewReader(strings.NewReader(text))
		r.Comma, r.FieldsPerRecord, r.ReuseRecord, r.TrimLeadingSpace = separator, -1, true, separator != '\t'
		for {
			start := r.InputOffset()
			cells, err := r.Read()
			next := Row{Cells: cells}
			var bad *csv.ParseError
			switch {
			case errors.As(err, &bad):
				next.Line, next.Err = bad.StartLine, fmt.Errorf("line %d: %w", bad.StartLine, bad.Err)
			case errors.Is(err, io.EOF):
				return
			default:
				next.Line, _ = r.FieldPos(0)
			}
			quotedNothing := len(cells) == 1 && strings.HasSuffix(strings.TrimRight(text[start:r.InputOffset()], "\r\n"), `""`)
			for i, cell := range cells {
				cells[i] = strings.TrimSpace(cell)
			}
			// In a table of one column, "" is how a missing value is told from a blank line.
			if (next.Err != nil || next.Width() > 0 || quotedNothing) && !yield(next) {
				return
			}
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
