package finance_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/finance"
)

// Each holds 50, 52.5 and 51 for the 13th, 14th and 17th of March 2025.
var priceFiles = map[string]struct {
	text, column string
	dropped      int
	option       finance.FileOption
}{
	"Yahoo": {text: "Date,Open,High,Low,Close,Adj Close,Volume\n2025-03-13,1,1,1,200,50,3\n2025-03-14,1,1,1,210,52.5,3\n2025-03-15,null,null,null,null,null,null\n2025-03-17,1,1,1,51,51,3",
		column: "Adj Close", dropped: 1},
	"Yahoo's page": {text: "Date\tOpen\tClose*\tAdj Close**\tVolume\nMar 17, 2025\t1\t9\t51.00\t1,200\nMar 14, 2025\t0.25 Dividend\nMar 14, 2025\t1\t9\t52.50\t900\nMar 13, 2025\t1\t9\t50.00\t-\n*Close price adjusted for splits.\n",
		column: "Adj Close**", dropped: 2},
	"yfinance": {text: "Price,Close,Volume\nTicker,ACME,ACME\nDate,,\n2025-03-13,50.0,1\n2025-03-14,52.5,1\n2025-03-17,51.0,1\n", column: "Close"},
	"yfinance, by ticker": {text: "Ticker,A,A,B,B\nPrice,Open,Close,Open,Close\nDate,,,,\n2025-03-13,1,1,1,50\n2025-03-14,1,1,1,52.5\n2025-03-17,1,1,1,51\n",
		column: "Close", option: finance.Ticker("b")},
	"yfinance's history": {text: "Date,Close,Dividends\n2025-03-13 00:00:00+09:00,50,0\n2025-03-14 00:00:00+09:00,52.5,0\n2025-03-17 00:00:00+09:00,51,0\n", column: "Close"},
	"Nasdaq":             {text: "Date,Close/Last,Volume,Open\n03/17/2025,$51.00,9,$1\n03/14/2025, $52.50,N/A,$1\n03/13/2025,$50.00,9,$1\n", column: "Close/Last"},
	"Stooq":              {text: "Data,Otwarcie,Zamkniecie,Wolumen\r\n2025-03-13,1,50\r\n2025-03-14,1,52.5,7\r\n2025-03-17,1,51,7\r\n", column: "Zamkniecie"},
	"Stooq's archive": {text: "<TICKER>,<PER>,<DATE>,<TIME>,<CLOSE>\nA.US,D,20250313,000000,50\nB.US,D,20250313,000000,7\nA.US,D,20250314,000000,52.5\nA.US,D,20250317,000000,51\n",
		column: "<CLOSE>", option: finance.Ticker("A.US")},
	"FRED":                 {text: "observation_date,SP500\n2025-03-12,\n2025-03-13,50\n2025-03-14,52.5\n2025-03-15,.\n2025-03-17,51\n", column: "SP500", dropped: 2},
	"a German spreadsheet": {text: "\ufeffACME; daily\r\nDate:;18.03.2025\r\n\r\n;DATE;Close (€);Volume\r\n;17.03.25;51,0;1.900\r\n;14.03.25;52,5;1\r\n;13.03.25;50,0;1\r\n;;;\r\n;Mittel;51,2;\r\n", column: "Close (€)", dropped: 1},
	"day numbers":          {text: "sep=|\ndate|adj_close|close\n45729||50\n45730||52.5\n45733||51\n45734||#N/A\n45735||0\n", column: "close", dropped: 2},
	"month names":          {text: "Day,Price\n13-Mar-25,50\n\"Friday, March 14th, 2025\",52.5\n17 MAR 2025 12:00 AM,51\n17Mar2025,51\n", column: "Price", dropped: 1},
	"pandas's index":       {text: ",Close\n1741824000,50\n1741910400000,52.5\n2025/3/17,51\n", column: "Close"},
	"another column":       {text: "Date,Open,Close\n2025-03-13,50,1\n2025-03-14,52.5,1\n2025-03-17T00:00:00Z,51,1\n", column: "Open", option: finance.Column("open")},
	"a stopped download":   {text: "Date,Close,Volume\n2025-03-13,50,1\n2025-03-14,52.5,1\n2025-03-17,51,1\n2025-03-18,5", column: "Close", dropped: 1},
	"a doubtful comma":     {text: "Date;Close\n2025-03-13;50,000\n2025-03-14;52,500\n2025-03-17;51,000\n", column: "Close", option: finance.Decimal(',')},
}

func read(text string, option finance.FileOption) (*finance.Prices, error) {
	if option == nil {
		return finance.ReadPrices(strings.NewReader(text))
	}
	return finance.ReadPrices(strings.NewReader(text), option)
}

func datesOf(p *finance.Prices) (dates string) {
	for _, d := range p.Dates {
		dates += d.Format("2006-01-02 15:04;")
	}
	return dates
}

func TestPriceFilesAsTheyAreSaved(t *testing.T) {
	for name, c := range priceFiles {
		p, err := read(c.text, c.option)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		near(t, name, p.Close, 0, 50, 52.5, 51)
		if datesOf(p) != "2025-03-13 00:00;2025-03-14 00:00;2025-03-17 00:00;" || p.Column != c.column || len(p.Dropped) != c.dropped || p.Adjusted != strings.HasPrefix(c.column, "Adj") {
			t.Errorf("%s: %v: %v, dropped %v", name, p, datesOf(p), p.Dropped)
		}
	}
}

func TestDayAndMonth(t *testing.T) {
	const text = "Date,Time,Close\n03/04/62,9:30,1\n04/03/62,16:00,2\n"
	for want, option := range map[string]finance.FileOption{
		"1962-03-04 16:00;1962-04-03 09:30;[2 1]": finance.DayFirst(), "1962-03-04 09:30;1962-04-03 16:00;[1 2]": finance.MonthFirst(),
	} {
		if p, err := read(text, option); err != nil || fmt.Sprint(datesOf(p), p.Close.Float64s()) != want {
			t.Errorf("got %v, %v; want %s", p, err, want)
		}
	}
	// Even a row with no price can say which comes first.
	if p, err := read(text+"13/04/62,,null\n", nil); err != nil || p.Close.At(0) != 2 {
		t.Errorf("got %v, %v", p, err)
	}
	if _, err := read(text+"13/04/62,,3\n", finance.MonthFirst()); err == nil || !strings.Contains(err.Error(), "the month was said to come first") {
		t.Error(err)
	}
}

func TestPriceFilesThatAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "prices.csv")
	for text, want := range map[string]string{
		"":                                  "it is empty",
		"Exceeded the daily hits limit\r\n": `it begins "Exceeded the daily hits limit"`,
		"{\n  \"Note\": \"Slow down\"\n}":   `Slow down`,
		"PK\x03\x04\x00\x00":                "save it as CSV",
		"sep=\"\n1":                         "no header",
		"Date,Close\n":                      "a header and no prices",
		"Date,Close\n2025-03-13,null\n":     `has no prices: line 2 (2025-03-13): no price ("null")`,
		"2025-03-13,50\n2025-03-14,51\n":    "no header",
		"Date,Close\n03/04/2025,1\n":        "cannot be told apart (3 April 2025 or 4 March 2025), and no other row says which comes first; give finance.DayFirst()",
		"Date,Close\n13/4/25,1\n4/14/25,1":  `"13/4/25" on line 2 has the day first`,
		"Date,Close\n2025-02-30,1\n":        `line 2: "2025-02-30" is not a date`,
		"Date,Close\n2025-03-13,5O.1\n":     `line 2, column "Close": "5O.1" is not a price`,
		"Date,Close\n2025-03-13,1,250.5\n":  "cut at its comma",
		"Date;Close\n2025-03-13;1.250\n":    "finance.Decimal",
		"Date,Bid,Ask\n2025-03-13,1,2\n":    `choose one of ["Bid" "Ask"] with finance.Column`,
		"Date,Volume\n2025-03-13,1\n":       "no column is named as a closing price",
		"Date,Close,close\n2025-03-13,1,2":  `columns "Close" and "close"`,
		"Date,Close\n2025-03-13,\"5\n":      "line 2",

		"Date;Close\n2025-03-13;1,5\n2025-03-14;1.5":            "where the decimal mark is ','",
		"Date,Close\n2025-03-13,1\n2025-03-13,2\n":              "lines 2 and 3 are both for 2025-03-13",
		"Price,Close,Close\nTicker,A,B\nDate,,\n2025-03-13,1,2": `prices for ["A" "B"]; choose one with finance.Ticker`,
		"Symbol,Date,Close\nA,2025-03-13,1\nB,2025-03-14,2":     `prices for ["A" "B"]`,
	} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if p, err := finance.LoadPrices(path); p != nil || err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

// minutes is a file of n prices, which count from 1, with some of its rows changed. Row i is on line i+2.
func minutes(n int, changed map[int]string) string {
	var b strings.Builder
	b.WriteString("Date,Close,Ticker\n")
	for i := range n {
		fmt.Fprintf(&b, "%s,%s\n", time.Unix(int64(i)*60, 0).UTC().Format(time.DateTime), cmp.Or(changed[i], fmt.Sprint(i+1, ",A")))
	}
	return b.String()
}

// A long file is read in parts, which must not show.
func TestLongPriceFile(t *testing.T) {
	const n = 20000
	p, err := read(minutes(n, map[int]string{0: "null,A", 1: "7,B", n - 1: "0,A"})+"The end\n", finance.Ticker("A"))
	if err != nil || len(p.Dates) != n-3 || len(p.Dropped) != 3 || p.Dropped[1].Line != n+1 || p.Dropped[2].Line != n+2 {
		t.Fatalf("got %v, %v", p, err)
	}
	for i, price := range p.Close.Float64s() {
		if price != float64(i+3) || p.Dates[i].Unix() != int64(i+2)*60 {
			t.Fatalf("price %d is %v, on %v", i, price, p.Dates[i])
		}
	}
	for want, changed := range map[string]map[int]string{
		`line 9002, column "Close": "5O" is not a price`: {9000: "5O,A", 19000: "6O,A"},
		"line 9002 has 4 cells":                          {9000: "1,250,A", 19000: "1,250,A"},
		`prices for ["A" "B"]`:                           {0: "1,B"},
	} {
		if _, err := read(minutes(n, changed), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkReadPrices(b *testing.B) {
	text := minutes(100000, nil)
	for b.Loop() {
		if _, err := read(text, nil); err != nil {
			b.Fatal(err)
		}
	}
}

func FuzzReadPrices(f *testing.F) {
	for _, c := range priceFiles {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := read(text, nil)
		if err != nil {
			return
		}
		for i, price := range p.Close.Float64s() {
			if price == 0 || price-price != 0 || i > 0 && !p.Dates[i].After(p.Dates[i-1]) {
				t.Errorf("price %d is %v, on %v", i, price, p.Dates[i])
			}
		}
	})
}
