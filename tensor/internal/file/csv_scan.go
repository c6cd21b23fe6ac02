package file

import (
	"cmp"
	"fmt"

	"github.com/weft/weft/internal/parallel"
	"github.com/weft/weft/internal/sheet"
	"github.com/weft/weft/internal/words"
)

// Going through a table's cells, a part on each core: first for its decimal mark, then for its numbers.

// findings are what a part of the table holds.
type findings struct {
	numbers []uint64

	mark      rune // the decimal mark, once a cell has shown it
	decidedBy string
	doubt     error // of the first cell that is a number with either mark

	last  int // the last row's line, or 0
	label string
	err   error
}

// scan looks at the table's parts on all cores. It gathers their findings in order, until one has failed or has shown
// the decimal mark, so the outcome is that of reading from the top.
func (t *reading) scan(look func(sheet.Part) findings, gather func(findings)) error {
	last, label := 0, ""
	for f := range parallel.Map(t.parts, look) {
		if gather(f); f.err != nil || f.mark != 0 {
			return f.err
		}
		if f.last > 0 {
			last, label = f.last, f.label
		}
	}
	if isTotal(label) {
		return fmt.Errorf("line %d, the last, starts with %q, so it seems to sum up the others; delete it, or if it is data, rename it", last, label)
	}
	return nil
}

// cells visits a part's chosen cells in row-major order, until visit fails or finds the decimal mark.
func (t *reading) cells(p sheet.Part, f *findings, visit func(line, column int, cell string) error) error {
	for r := range p.Rows {
		if r.Err != nil {
			return r.Err
		}
		if len(r.Cells) < t.right || len(r.Cells) > t.right && r.Width() > t.right {
			return fmt.Errorf("line %d has %s, and the table has %s: %s", r.Line, words.Count(r.Width(), "cell"), words.Count(t.right, "column"), List(r.Cells))
		}
		f.last, f.label = r.Line, r.Cells[t.left]
		for _, column := range t.chosen {
			if err := visit(r.Line, column, r.Cells[column]); err != nil {
				return fmt.Errorf("%s: %w", t.place(r.Line, column), err)
			} else if f.mark != 0 {
				return nil
			}
		}
	}
	return nil
}

func (t *reading) place(line, column int) string {
	if t.names != nil && t.names[column] != "" {
		return fmt.Sprintf("line %d, column %.40q", line, unescape(t.names[column]))
	}
	return fmt.Sprintf("line %d, column %d", line, column+1)
}

// mayShowDecimal spares a table of whole numbers a search through all of its rows.
func (t *reading) mayShowDecimal() bool {
	for p := range t.parts {
		if p.MayHold('.') || p.MayHold(',') {
			return true
		}
	}
	return false
}

// findDecimal looks for a cell that is a number with only one of the two marks. 1,234 is a number with either.
func (t *reading) findDecimal() error {
	var doubt error
	err := t.scan(func(p sheet.Part) (f findings) {
		f.err = t.cells(p, &f, func(line, column int, cell string) error {
			var readings string
			if f.mark, readings = sheet.DecimalMark(cell, t.Separator); f.mark != 0 {
				f.decidedBy = fmt.Sprintf(", as in %.40q on line %d", cell, line)
			} else if readings != "" && f.doubt == nil {
				f.doubt = fmt.Errorf("%s: %s; give tensor.Decimal('.') or tensor.Decimal(',')", t.place(line, column), readings)
			}
			return nil
		})
		return f
	}, func(f findings) { t.Decimal, t.decidedBy, doubt = f.mark, f.decidedBy, cmp.Or(doubt, f.doubt) })
	if t.Decimal != 0 {
		return nil
	}
	t.Decimal = '.'
	return cmp.Or(err, doubt)
}
