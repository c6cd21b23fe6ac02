package finance

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/weft/weft/internal/parallel"
	"github.com/weft/weft/internal/sheet"
	"github.com/weft/weft/internal/words"
	"github.com/weft/weft/tensor"
)

// Prices is one asset's history, oldest first.
type Prices struct {
	Dates []time.Time    // in UTC, unless the file gives offsets
	Close *tensor.Tensor // Float64, on the default device
	// Column is the heading of the column that Close is from, and Adjusted whether that says it allows for splits and dividends.
	Column   string
	Adjusted bool
	// Dropped lists the rows that gave no price. A return across such a gap spans more than one period.
	Dropped []DroppedRow
}

// DroppedRow is a line of a price file that was left out.
type DroppedRow struct {
	Line   int
	Date   time.Time // zero if it has none
	Reason string
}

func (d DroppedRow) String() string {
	if d.Date.IsZero() {
		return fmt.Sprintf("line %d: %s", d.Line, d.Reason)
	}
	return fmt.Sprintf("line %d (%s): %s", d.Line, formatDate(d.Date), d.Reason)
}

func (p *Prices) String() string {
	if len(p.Dates) == 0 {
		return "no prices"
	}
	s := fmt.Sprintf("%s from %s to %s, from the column %q", words.Count(len(p.Dates), "price"), formatDate(p.Dates[0]), formatDate(p.Dates[len(p.Dates)-1]), p.Column)
	if len(p.Dropped) > 0 {
		s += fmt.Sprintf("; %s dropped, first %v", words.Count(len(p.Dropped), "row"), p.Dropped[0])
	}
	return s
}

// FileOption settles what a price file leaves open.
type FileOption func(*fileOptions)

type fileOptions struct {
	order          dateOrder
	column, ticker string
	decimal        rune
}

// DayFirst reads 03/04/2025 as the 3rd of April.
func DayFirst() FileOption { return func(o *fileOptions) { o.order = dayFirst } }

// MonthFirst reads 03/04/2025 as the 4th of March.
func MonthFirst() FileOption { return func(o *fileOptions) { o.order = monthFirst } }

// Column names the column to read, in place of the adjusted close or the close.
func Column(heading string) FileOption { return func(o *fileOptions) { o.column = heading } }

// Ticker chooses one asset from a file that holds several.
func Ticker(symbol string) FileOption { return func(o *fileOptions) { o.ticker = symbol } }

// Decimal gives the decimal mark, '.' or ',', for a file whose prices all look like 1,234.
func Decimal(mark rune) FileOption { return func(o *fileOptions) { o.decimal = mark } }

// LoadPrices reads a CSV file of dates and prices, as Yahoo, Nasdaq, Stooq, FRED or a spreadsheet saves it. It finds
// the columns by name and prefers the adjusted close. A row with no price is dropped and reported. Whatever could be
// read in two ways is an error that names the option to give.
func LoadPrices(path string, options ...FileOption) (*Prices, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var size int64
	if info, err := f.Stat(); err == nil {
		size = min(info.Size(), maxFileBytes+1)
	}
	p, err := readPrices(f, size, options)
	if err = errors.Join(err, f.Close()); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

// maxFileBytes is over ten million rows.
const maxFileBytes = 1 << 30

// ReadPrices is LoadPrices for a reader.
func ReadPrices(r io.Reader, options ...FileOption) (*Prices, error) {
	return readPrices(r, 0, options)
}

func readPrices(r io.Reader, size int64, options []FileOption) (*Prices, error) {
	var o fileOptions
	for _, set := range options {
		set(&o)
	}
	if o.decimal != 0 && o.decimal != '.' && o.decimal != ',' {
		return nil, fmt.Errorf("%q cannot be the decimal mark: choose '.' or ','", o.decimal)
	}
	limited := &io.LimitedReader{R: r, N: maxFileBytes + 1}
	saved, err := sheet.Read(limited, size, 0)
	if limited.N == 0 {
		err = errors.New("it is over 1 GiB, which is the limit")
	}
	if err != nil {
		return nil, err
	}
	t, err := findTable(saved, o)
	if err != nil {
		return nil, err
	}
	p := &Prices{Column: t.heading, Adjusted: isAdjusted(t.heading)}
	entries, err := t.entries(p)
	if err == nil {
		err = settleDates(entries, o.order)
	}
	if err == nil {
		entries, err = t.priced(entries, p)
	}
	if err == nil {
		err = p.keep(entries)
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// entry is a row with a date.
type entry struct {
	line  int
	date  writtenDate
	cell  string
	price float64
}

func (e entry) dropped(format string, args ...any) DroppedRow {
	return DroppedRow{e.line, e.date.value, fmt.Sprintf(format, args...)}
}

// sifted is what one core made of a run of rows.
type sifted struct {
	kept    []entry
	dropped []DroppedRow
	tickers map[string]bool
	err     error
}

// priced reads each entry's price, and drops those that have none.
func (t *table) priced(entries []entry, p *Prices) ([]entry, error) {
	mark, err := t.decimalMark(entries)
	if err != nil {
		return nil, err
	}
	kept := entries[:0] // it never reaches the runs that are still being read
	for s := range parallel.Map(slices.Chunk(entries, 4096), func(run []entry) sifted { return t.pricesOf(run, mark) }) {
		if s.err != nil {
			return nil, s.err
		}
		kept, p.Dropped = append(kept, s.kept...), append(p.Dropped, s.dropped...)
	}
	return kept, nil
}

func (t *table) pricesOf(run []entry, mark rune) sifted {
	s := sifted{kept: run[:0]}
	for _, e := range run {
		text, isNumber := sheet.Plain(e.cell, mark)
		var err error
		e.price, err = strconv.ParseFloat(text, 64)
		switch {
		case math.IsNaN(e.price), !isNumber && !strings.ContainsAny(e.cell, "123456789"), isEvent(e.cell):
			s.dropped = append(s.dropped, e.dropped("no price (%.40q)", e.cell))
		case !isNumber && sheet.IsNumber(e.cell):
			return sifted{err: fmt.Errorf("line %d, column %q: %.40q is not a number where the decimal mark is %q", e.line, t.heading, e.cell, mark)}
		case err != nil, math.IsInf(e.price, 0), strings.HasSuffix(e.cell, "%"), !strings.ContainsAny(e.cell, "0123456789"):
			return sifted{err: fmt.Errorf("line %d, column %q: %.40q is not a price", e.line, t.heading, e.cell)}
		case e.price == 0:
			s.dropped = append(s.dropped, e.dropped("a price of 0, which stands for a missing one"))
		default:
			s.kept = append(s.kept, e)
		}
	}
	return s
}

// isEvent recognises the rows for dividends and splits in a table that was copied from Yahoo's page.
func isEvent(cell string) bool {
	if len(cell) < len("1 split") || cell[len(cell)-1] <= '9' {
		return false
	}
	cell = strings.ToLower(cell)
	return strings.Contains(cell, "dividend") || strings.Contains(cell, "split")
}

func (t *table) decimalMark(entries []entry) (rune, error) {
	if t.decimal != 0 {
		return t.decimal, nil
	}
	var doubt error
	for _, e := range entries {
		mark, readings := sheet.DecimalMark(e.cell, t.separator)
		if mark != 0 {
			return mark, nil
		}
		if readings != "" && doubt == nil {
			doubt = fmt.Errorf("line %d, column %q: %s; give finance.Decimal('.') or finance.Decimal(',')", e.line, t.heading, readings)
		}
	}
	return '.', doubt
}

// keep sorts the entries by date, and stores each date's price once.
func (p *Prices) keep(entries []entry) error {
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Or(a.date.value.Compare(b.date.value), a.line-b.line) })
	closes := make([]float64, 0, len(entries))
	p.Dates = make([]time.Time, 0, len(entries))
	var last entry
	for i, e := range entries {
		switch {
		case i == 0 || !e.date.value.Equal(last.date.value):
			p.Dates, closes, last = append(p.Dates, e.date.value), append(closes, e.price), e
		case e.price == last.price:
			p.Dropped = append(p.Dropped, e.dropped("repeats line %d", last.line))
		default:
			return fmt.Errorf("lines %d and %d are both for %s, with prices %v and %v; delete the wrong one", last.line, e.line, formatDate(e.date.value), last.price, e.price)
		}
	}
	slices.SortStableFunc(p.Dropped, func(a, b DroppedRow) int { return a.Line - b.Line })
	switch {
	case len(closes) == 0 && len(p.Dropped) > 0:
		return fmt.Errorf("its column %q has no prices: %v", p.Column, p.Dropped[0])
	case len(closes) == 0:
		return errors.New("it has a header and no prices")
	}
	return tensor.Catch(func() { p.Close = tensor.New(closes) })
}
