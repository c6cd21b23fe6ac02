package finance

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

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
	text      string
	separator rune
	header    []sheet.Row // yfinance writes three lines: fields, tickers, and the date's name
	width     int
	heading   string // of the prices
	// Columns, or -1 for those that it lacks.
	date, time, symbol, price int
}

// findTable tries each separator until one gives a header above a row with a date.
func findTable(saved sheet.Saved, o fileOptions) (*table, error) {
	separators := ",;\t| "
	if saved.Separator != 0 {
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

// columnsNamed lists the columns that have a name in any line of the header.
func (t *table) columnsNamed(is func(heading string) bool) (columns []int) {
	for column := range t.width {
		if slices.ContainsFunc(t.header, func(r sheet.Row) bool { return column < len(r.Cells) && is(r.Cells[column]) }) {
			columns = append(columns, column)
		}
	}
	return columns
}

func (t *table) firstNamed(names ...string) int {
	for _, name := range names {
		if columns := t.columnsNamed(func(h string) bool { return simplified(h) == name }); len(columns) > 0 {
			return columns[0]
		}
	}
	return -1
}

// findHeader takes the first row that names a date or a price and is no title, with any more that yfinance adds.
func (t *table) findHeader(rows []sheet.Row) bool {
	startsWith := func(i int, names ...string) bool {
		return i >= 0 && i < len(rows) && len(rows[i].Cells) > 1 && slices.Contains(names, simplified(rows[i].Cells[0]))
	}
	for i, r := range rows {
		t.header = rows[i : i+1]
		if startsWith(i, "price", "ticker") && startsWith(i+1, "price", "ticker") {
			if t.header = rows[i : i+2]; startsWith(i+2, dateHeadings...) {
				t.header = rows[i : i+3]
			}
		}
		t.width = r.Width()
		if t.width < 2 || r.Err != nil || r.Count(isWrittenDate) > 0 {
			continue // a title, even one such as "Date:, 2025-03-17"
		}
		if t.date = t.firstNamed(dateHeadings...); t.date < 0 && (r.Cells[0] == "" || len(t.header) > 1) && t.firstNamed(closeHeadings...) >= 0 {
			// pandas and R leave the index without a name.
			if next := i + len(t.header); next < len(rows) && len(rows[next].Cells) > 0 && isWrittenDate(rows[next].Cells[0]) {
				t.date = 0
			}
		}
		if t.date >= 0 && (t.firstNamed(closeHeadings...) >= 0 || slices.ContainsFunc(rows[i+1:min(i+4, len(rows))], t.isDated)) {
			if t.time, t.symbol = t.firstNamed("time"), t.firstNamed(tickerHeadings...); t.time == t.date {
				t.time = -1
			}
			if len(t.header) > 1 {
				t.symbol = -1
			}
			return true
		}
	}
	return false
}

func (t *table) isDated(r sheet.Row) bool {
	return t.date < len(r.Cells) && isWrittenDate(r.Cells[t.date])
}

// rows yields those below the header.
func (t *table) rows(yield func(sheet.Row) bool) {
	for r := range sheet.Rows(t.text, t.separator) {
		if r.Line > t.header[len(t.header)-1].Line && !yield(r) {
			return
		}
	}
}

// headingOf returns a column's name and, if the header has a line for those, its ticker.
func (t *table) headingOf(column int) (heading, ticker string) {
	for _, r := range t.header[:min(len(t.header), 2)] {
		switch {
		case column >= len(r.Cells):
		case len(t.header) > 1 && simplified(r.Cells[0]) == "ticker":
			ticker = r.Cells[column]
		default:
			heading = r.Cells[column]
		}
	}
	return heading, ticker
}

// choosePrice takes the best column that holds any price at all.
func (t *table) choosePrice() error {
	var open []int
	var headings []string
	tickers := map[string]bool{}
	for column := range t.width {
		heading, ticker := t.headingOf(column)
		if column == t.date || column == t.time || column == t.symbol || heading == "" {
			continue
		}
		if tickers[ticker] = true; ticker == "" || t.ticker == "" || strings.EqualFold(ticker, t.ticker) {
			open, headings = append(open, column), append(headings, heading)
		}
	}
	switch {
	case len(tickers) > 1 && t.ticker == "", len(open) == 0 && t.ticker != "":
		return t.whichTicker(tickers)
	case t.ticker != "" && t.symbol < 0 && len(t.header) == 1 && t.column == "":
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
	for r := range t.rows {
		if column < len(r.Cells) && strings.ContainsAny(r.Cells[column], "123456789") {
			return true
		}
	}
	return false
}

// entries reads the rows as far as their dates, and drops those that are notes.
func (t *table) entries(p *Prices) (entries []entry, err error) {
	tickers, lastLine := map[string]bool{}, strings.Count(t.text, "\n")+1
	for r := range t.rows {
		cell := func(column int) string {
			if column < 0 || column >= len(r.Cells) {
				return ""
			}
			return r.Cells[column]
		}
		if r.Err != nil {
			return nil, r.Err
		}
		e, dated := entry{line: r.Line, cell: cell(t.price)}, false
		e.date, dated = parseDate(cell(t.date), cell(t.time))
		if dated {
			if tickers[cell(t.symbol)] = true; t.symbol >= 0 && t.ticker != "" && !strings.EqualFold(cell(t.symbol), t.ticker) {
				continue
			}
		}
		switch {
		case !dated && strings.ContainsAny(cell(t.date), "0123456789") && sheet.IsNumber(e.cell):
			return nil, fmt.Errorf("line %d: %.60q is not a date; write it as 2025-03-17", r.Line, strings.TrimSpace(cell(t.date)+" "+cell(t.time)))
		case !dated:
			p.drop(e, "no date (%.60q)", strings.Join(r.Cells[:r.Width()], string(t.separator)))
			continue
		case r.Width() > max(t.width, len(t.header[0].Cells)):
			return nil, fmt.Errorf("line %d has %d cells and the header %d, so a number may have been cut at its comma; save the file with quotes or semicolons", r.Line, r.Width(), t.width)
		case r.Line == lastLine && len(r.Cells) < t.width && len(r.Cells) == t.price+1:
			e.cell = "cut off" // a download that stopped may have stopped inside the price
		}
		entries = append(entries, e)
	}
	if delete(tickers, ""); len(tickers) > 1 && t.ticker == "" || len(tickers) > 0 && len(entries) == 0 {
		return nil, t.whichTicker(tickers)
	}
	return entries, nil
}
