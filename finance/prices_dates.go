package finance

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

type dateOrder uint8

const (
	unknownOrder dateOrder = iota
	dayFirst
	monthFirst
)

// writtenDate is a date as far as its own cell can tell.
type writtenDate struct {
	text  string
	value time.Time // if it may be read in two ways, with the day first
	other time.Time // the second reading, if there is one
	// needs is the order that a date of two numbers and a year must be in, if only one makes sense.
	needs dateOrder
}

func formatDate(t time.Time) string {
	return strings.TrimSuffix(t.Format(time.DateTime), " 00:00:00")
}

func isWrittenDate(cell string) bool {
	_, ok := parseDate(cell, "")
	return ok
}

var patterns = sync.OnceValue(func() (p struct{ clock, ordinal *regexp.Regexp }) {
	p.clock = regexp.MustCompile(`(?i)(?:T|,? +)(\d\d?:\d\d.*)$`)
	p.ordinal = regexp.MustCompile(`(?i)(\d)(?:st|nd|rd|th)\b`)
	return p
})

// parseDate reads a date, which may have a time of day after it or in a cell of its own.
func parseDate(text, clock string) (d writtenDate, ok bool) {
	d.text, text = text, strings.TrimPrefix(text, "'")
	if before, _, found := strings.Cut(text, ":"); found {
		from := len(strings.TrimRight(before, "0123456789Tt, ")) // the search is slow, and no clock starts sooner
		if at := patterns().clock.FindStringSubmatchIndex(text[from:]); at != nil {
			text, clock = text[:from+at[0]], text[from+at[2]:]
		}
	}
	if d.value, ok = firstLayout(text, time.DateOnly); !ok {
		if d.value, ok = countedDate(text); !ok {
			ok = d.spelled(text)
		}
	}
	if !ok || clock == "" {
		return d, ok
	}
	at, ok := firstLayout(strings.TrimSuffix(strings.ToUpper(clock), " UTC"),
		"15:04:05", "15:04:05Z07:00", "15:04", "15:04:05Z0700", "15:04:05 Z07:00", "15:04:05 Z0700", "15:04:05Z07", "15:04Z07:00", "3:04:05 PM", "3:04 PM", "3:04PM", "150405")
	_, offset := at.Zone()
	for _, t := range []*time.Time{&d.value, &d.other} {
		if zone := time.UTC; !t.IsZero() {
			if offset != 0 {
				zone = time.FixedZone("", offset)
			}
			*t = time.Date(t.Year(), t.Month(), t.Day(), at.Hour(), at.Minute(), at.Second(), at.Nanosecond(), zone)
		}
	}
	if !ok {
		d.value = time.Time{}
	}
	return d, ok
}

func firstLayout(text string, layouts ...string) (time.Time, bool) {
	for _, layout := range layouts {
		if t, err := time.ParseInLocation(layout, text, time.UTC); err == nil {
			return t, true
		}
	}
	return time.Time{}, false
}

// countedDate reads a date that is one number. Its digits say which kind it is.
func countedDate(text string) (time.Time, bool) {
	whole, _, _ := strings.Cut(text, ".")
	x, err := strconv.ParseFloat(text, 64)
	switch digits := len(whole); {
	case err != nil || strings.Trim(text, "0123456789.") != "":
	case digits == 5 && x < 73051: // a spreadsheet's days, from 1927 to 2099
		return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(x*86400+0.5) * time.Second), true
	case digits == 8:
		return firstLayout(text, "20060102")
	case digits == 9 || digits == 10:
		return time.Unix(int64(x), 0).UTC(), true
	case digits == 12 || digits == 13:
		if t, ok := firstLayout(text, "200601021504"); ok && t.Year() >= 1900 && t.Year() < 2100 {
			return t, true
		}
		return time.UnixMilli(int64(x)).UTC(), true
	}
	return time.Time{}, false
}

// spelled reads a date in parts, whatever stands between them.
func (d *writtenDate) spelled(text string) (ok bool) {
	named := strings.ContainsFunc(text, func(r rune) bool { return r >= 'A' && r <= 'z' })
	if named {
		text = strings.Replace(patterns().ordinal.ReplaceAllString(strings.ToLower(text), "$1"), "sept ", "sep ", 1)
	}
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("-/., \u00a0年月日", r) })
	if len(parts) == 4 {
		if _, weekday := firstLayout(parts[0], "Mon", "Monday"); weekday {
			parts = parts[1:]
		}
	}
	text = strings.Join(parts, " ")
	read := func(layouts ...string) (time.Time, bool) {
		t, ok := firstLayout(text, layouts...)
		// Go puts the years 00 to 68 in this century, but prices are from the past.
		if ok && !strings.Contains(text, strconv.Itoa(t.Year())) && t.Year() > time.Now().Year()+1 {
			t = t.AddDate(-100, 0, 0)
		}
		return t, ok
	}
	switch {
	case named:
		d.value, ok = read("2 Jan 2006", "Jan 2 2006", "2 January 2006", "January 2 2006", "2 Jan 06", "Jan 2 06", "2006 Jan 2", "2Jan2006", "Jan 2006", "January 2006")
		return ok
	case len(parts) > 0 && len(parts[0]) == 4:
		d.value, ok = read("2006 1 2", "2006 01")
		return ok
	}
	day, dayFits := read("2 1 2006", "2 1 06")
	month, monthFits := read("1 2 2006", "1 2 06")
	switch {
	case dayFits && monthFits:
		d.value, d.other = day, month
	case dayFits:
		d.value, d.needs = day, dayFirst
	case monthFits:
		d.value, d.needs = month, monthFirst
	}
	return dayFits || monthFits
}

// settleDates reads all the dates in one order: the one given, or the only one that fits them all.
func settleDates(entries []entry, order dateOrder) error {
	names := map[dateOrder]string{dayFirst: "day", monthFirst: "month"}
	because := fmt.Sprintf("the %s was said to come first", names[order])
	for _, e := range entries {
		switch needs := e.date.needs; {
		case needs == unknownOrder || needs == order:
		case order == unknownOrder:
			order, because = needs, fmt.Sprintf("%q on line %d has the %s first", e.date.text, e.line, names[needs])
		default:
			return fmt.Errorf("line %d: %q has the %s first, but %s", e.line, e.date.text, names[needs], because)
		}
	}
	for i, e := range entries {
		switch d := e.date; {
		case d.other.IsZero() || d.other.Equal(d.value):
		case order == monthFirst:
			entries[i].date.value = d.other
		case order == unknownOrder:
			return fmt.Errorf("line %d: the date %q is ambiguous: day and month cannot be told apart (%s or %s), and no other row says which comes first; "+
				"give finance.DayFirst() or finance.MonthFirst()", e.line, d.text, d.value.Format("2 January 2006"), d.other.Format("2 January 2006"))
		}
	}
	return nil
}
