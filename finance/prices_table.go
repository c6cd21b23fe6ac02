package finance

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/internal/parallel"
	"github.com/weft/weft/internal/sheet"
)

// Headings, as simplified gives them, best first.
var (
	dateHeadings = []string{
		"date", "datetime", "tradedate", "tradingdate", "observationdate", "datum", "data", "fecha", "dtyyyymmdd", "timestamp", "day", "time",
	}
	adjustedHeadings = []string{"adjclose", "adjustedclose", "closeadj", "closeadjusted", "adjustedcloseprice", "adjustedprice"}
	closeHeadings    = slices.Concat(adjustedHeadings, []string{
		"close", "closelast", "closeprice", "closingprice", "zamkniecie", "zamknięcie", "schlusskurs", "schluss", "clôture", "cierre",
		"pxlast", "last", "lastprice", "settle", "nav", "price", "value",
	})
	tickerHeadings = []string{"ticker", "symbol"}
	otherHeadings  = []string{"open", "high", "low", "volume", "vol", "dividends", "stocksplits", "change"}
)

// simplified drops a heading's case, punctuation and unit: "Adj Close**", "<CLOSE>" and "Close (USD)" are all known.
func simplified(heading string) string {
	if name, unit, found := strings.Cut(heading, "("); found && !strings.Contains(strings.ToLower(unit), "adj") {
		heading = name
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, heading)
}

func isAdjusted(heading string) bool { return slices.Contains(adjustedHeadings, simplified(heading)) }

// table says where a file's dates and prices are.
type table struct {
	fileOptions
	text         string
	separator    rune
	headings     []string
	tickers      sheet.Row // if the header has a row of them
	after, width int       // the header's last line, and its last column with a name
	heading      string    // of the prices
	// Columns, or -1 for those that it lacks.
	date, time, symbol, price int
}

// findTable tries each separator until one gives a header above a row with a date.
func findTable(saved sheet.Saved, o fileOptions) (*table, error) {
	separators := ",;\t| "
	if strings.ContainsRune(separators+":", saved.Separator) {
		separators = string(saved.Separator)
	}
	var failure error
	for _, separator := range separators {
		t := &table{fileOptions: o, text: saved.Text, separator: separator}
		if rows := sheet.Sample(saved.Text, separator); t.findHeader(rows) {
			err := t.choosePrice()
			if err == nil {
				return t, nil
			}
			failure = cmp.Or(failure, err)
		}
	}
	if start := strings.Join(strings.Fields(saved.Text[:min(len(saved.Text), 1000)]), " "); start != "" {
		return nil, cmp.Or(failure, fmt.Errorf("it has no header that names a date and a price, such as Date,Close; it begins %.200q", start))
	}
	return nil, errors.New("it is empty")
}

// firstNamed returns the column with the best of some names, or -1.
func (t *table) firstNamed(names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(t.headings, func(h string) bool { return simplified(h) == name }); i >= 0 {
			return i
		}
	}
	return -1
}

func cellOf(r sheet.Row, column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// findHeader takes the first row that names a date and a price, or that stands just above dates.
func (t *table) findHeader(rows []sheet.Row) bool {
	for i, r := range rows {
		if r.Width() < 2 || r.Err != nil || r.Count(isWrittenDate) > 0 {
			continue // a title, even one such as "Date:, 2025-03-17"
		}
		if t.findStackedHeader(rows[i:]) {
			return true
		}
		t.headings, t.after, t.width = r.Cells, r.Line, r.Width()
		priced, below := t.firstNamed(closeHeadings...) >= 0, rows[i+1:min(i+4, len(rows))]
		t.date = t.firstNamed(dateHeadings...)
		if t.date < 0 && priced && r.Cells[0] == "" && len(below) > 0 && isWrittenDate(cellOf(below[0], 0)) {
			t.date = 0 // pandas and R leave the index without a name
		}
		if t.date >= 0 && (priced || slices.ContainsFunc(below, t.isDated)) {
			if t.time, t.symbol = t.firstNamed("time"), t.firstNamed(tickerHeadings...); t.time == t.date {
				t.time = -1
			}
			return true
		}
	}
	return false
}

// findStackedHeader recognises yfinance's: a row of fields and a row of tickers, in either order, and then perhaps a
// row that only names the column of dates.
func (t *table) findStackedHeader(rows []sheet.Row) bool {
	if len(rows) < 3 {
		return false
	}
	isDate := func(cell string) bool { return slices.Contains(dateHeadings, simplified(cell)) }
	isClose := func(cell string) bool {
		return simplified(cell) != "price" && slices.Contains(closeHeadings, simplified(cell))
	}
	fields, tickers, last := rows[0], rows[1], rows[2]
	if tickers.Count(isClose) > fields.Count(isClose) {
		fields, tickers = tickers, fields
	}
	date := slices.IndexFunc(last.Cells, isDate)
	if date < 0 || cellOf(last, slices.IndexFunc(fields.Cells, isClose)) != "" {
		date, last = slices.IndexFunc(tickers.Cells, func(cell string) bool { return simplified(cell) == "ticker" }), rows[1]
		if simplified(cellOf(fields, date)) != "price" {
			return false
		}
	}
	if fields.Count(isClose) == 0 || fields.Count(isDate) > 0 {
		return false
	}
	t.headings, t.tickers, t.after, t.width = fields.Cells, tickers, last.Line, fields.Width()
	t.date, t.time, t.symbol = date, -1, -1
	return true
}

func (t *table) isDated(r sheet.Row) bool { return isWrittenDate(cellOf(r, t.date)) }

// choosePrice takes the best column that holds any price at all.
func (t *table) choosePrice() error {
	var open []int
	var headings []string
	tickers := map[string]bool{}
	for column, heading := range t.headings {
		if column == t.date || column == t.time || column == t.symbol || heading == "" {
			continue
		}
		ticker := cellOf(t.tickers, column)
		if tickers[ticker] = true; ticker == "" || t.ticker == "" || strings.EqualFold(ticker, t.ticker) {
			open, headings = append(open, column), append(headings, heading)
		}
	}
	switch {
	case len(open) == 0 && t.ticker != "":
		return t.whichTicker(tickers)
	case t.ticker != "" && t.symbol < 0 && t.tickers.Cells == nil && t.column == "":
		t.column = t.ticker // a column for each asset
	}
	matches := []func(string) bool{func(h string) bool { return h == t.column }, func(h string) bool { return strings.EqualFold(h, t.column) }}
	if t.column == "" {
		matches = nil
		for _, name := range closeHeadings {
			matches = append(matches, func(h string) bool { return simplified(h) == name })
		}
		// FRED names its one column after the series.
		matches = append(matches, func(h string) bool { return len(open) == 1 && !slices.Contains(otherHeadings, simplified(h)) })
	}
	t.price = -1
	for _, match := range matches {
		i := slices.IndexFunc(headings, match)
		if i < 0 {
			continue
		}
		if j := slices.IndexFunc(headings[i+1:], match); j >= 0 {
			if cellOf(t.tickers, open[i]) != cellOf(t.tickers, open[i+1+j]) {
				return t.whichTicker(tickers)
			}
			return fmt.Errorf("it has columns %q and %q; choose one with finance.Column, or rename it", headings[i], headings[i+1+j])
		}
		filled := t.hasPrices(open[i])
		if t.price < 0 || filled {
			t.price, t.heading = open[i], strings.Clone(headings[i])
		}
		if filled {
			break
		}
	}
	switch headings = headings[:min(len(headings), 20)]; {
	case t.price >= 0:
		return nil
	case t.column != "":
		return fmt.Errorf("it has no column %q, only %.40q", t.column, headings)
	}
	return fmt.Errorf("no column is named as a closing price; choose one of %.40q with finance.Column", headings)
}

func (t *table) whichTicker(tickers map[string]bool) error {
	names := slices.Sorted(maps.Keys(tickers))
	return fmt.Errorf("it holds prices for %.40q; choose one with finance.Ticker", names[:min(len(names), 20)])
}

func (t *table) hasPrices(column int) bool {
	for r := range sheet.Rows(t.text, t.separator) {
		if r.Line > t.after && strings.ContainsAny(cellOf(r, column), "123456789") {
			return true
		}
	}
	return false
}

// entries reads the rows as far as their dates, and drops those that are notes.
func (t *table) entries(p *Prices) ([]entry, error) {
	var runs [][]entry
	tickers, lastLine := map[string]bool{}, strings.Count(t.text, "\n")+1
	for s := range parallel.Map(sheet.Parts(t.text, t.separator, t.after), func(part sheet.Part) sifted { return t.entriesOf(part, lastLine) }) {
		if s.err != nil {
			return nil, s.err
		}
		runs, p.Dropped = append(runs, s.kept), append(p.Dropped, s.dropped...)
		maps.Copy(tickers, s.tickers)
	}
	entries := slices.Concat(runs...)
	if len(tickers) > 1 && t.ticker == "" || len(tickers) > 0 && len(entries) == 0 {
		return nil, t.whichTicker(tickers)
	}
	return entries, nil
}

func (t *table) entriesOf(part sheet.Part, lastLine int) sifted {
	s := sifted{tickers: map[string]bool{}}
	if t.ticker == "" || t.symbol < 0 { // else most rows may be another's
		s.kept = make([]entry, 0, part.Room(len("45729,1\n")))
	}
	for r := range part.Rows {
		cell := func(column int) string { return cellOf(r, column) }
		if r.Err != nil {
			return sifted{err: r.Err}
		}
		e, dated := entry{line: r.Line, cell: cell(t.price)}, false
		e.date, dated = parseDate(cell(t.date), cell(t.time))
		if dated && t.symbol >= 0 {
			if s.tickers[cell(t.symbol)] = true; t.ticker != "" && !strings.EqualFold(cell(t.symbol), t.ticker) {
				continue
			}
		}
		switch {
		case !dated && strings.ContainsAny(cell(t.date), "0123456789") && sheet.IsNumber(e.cell):
			return sifted{err: fmt.Errorf("line %d: %.60q is not a date; write it as 2025-03-17", r.Line, strings.TrimSpace(cell(t.date)+" "+cell(t.time)))}
		case !dated:
			s.dropped = append(s.dropped, e.dropped("no date (%.60q)", strings.Join(r.Cells[:r.Width()], string(t.separator))))
			continue
		case r.Width() > len(t.headings):
			return sifted{err: fmt.Errorf("line %d has %d cells and the header %d, so a number may have been cut at its comma; "+
				"save the file with quotes or semicolons", r.Line, r.Width(), t.width)}
		case r.Line == lastLine && len(r.Cells) < t.width && len(r.Cells) == t.price+1:
			e.cell = "cut off" // a download that stopped may have stopped inside the price
		}
		s.kept = append(s.kept, e)
	}
	delete(s.tickers, "")
	return s
}
