package file

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/internal/sheet"
)

// Finding the table in a text: its separator, its header, and the titles and margins around it.

// sampled is one of the first rows. In a wide file they are most of it, so their numbers are counted only once.
type sampled struct {
	sheet.Row
	numbers int
}

func sample(text string, separator rune) (first []sampled) {
	for _, r := range sheet.Sample(text, separator) {
		first = append(first, sampled{r, r.Count(sheet.IsNumber)})
	}
	return first
}

// findSeparator picks the one that parts most rows into numbers, and of equals the one that leaves least else. It
// returns the first rows too, unless none parts them.
func findSeparator(text string, decimal rune) (best rune, first []sampled) {
	best, bestScore := ',', []int{0, 0}
	if decimal == ',' && !strings.Contains(text, `"`) { // unquoted, a comma cannot be both
		best = ';'
	}
	for _, separator := range string(best) + ";\t| " {
		if !strings.ContainsRune(text, separator) {
			continue
		}
		parted, whole, others := 0, 0, 0
		rows := sample(text, separator)
		for _, r := range rows {
			switch {
			case r.numbers > 0 && len(r.Cells) > 1:
				parted, others = parted+1, others+r.Width()-r.numbers
			case r.numbers > 0:
				whole++
			}
		}
		if score := []int{parted, -others}; parted > whole && slices.Compare(score, bestScore) > 0 {
			best, bestScore, first = separator, score, rows
		}
	}
	return best, first
}

// layout is where a table lies.
type layout struct {
	after       int      // the line below which its numbers start
	left, right int      // its first column, and the one past its last
	names       []string // by column, from the first in the file; nil with no header
}

func commonest(first []sampled, of func(sampled) int) (best int) {
	counts := map[int]int{}
	for _, r := range first {
		if r.numbers == 0 {
			continue
		}
		n := of(r)
		if counts[n]++; counts[n] > counts[best] || counts[n] == counts[best] && n > best {
			best = n
		}
	}
	return best
}

func findLayout(first []sampled, comment string, o CSVOptions) (l layout, err error) {
	if len(first) == 0 {
		return l, errors.New("it is empty")
	}
	l.right = commonest(first, sampled.Width)
	header, err := findHeader(first, l.right, o)
	if err != nil {
		return l, err
	}
	body := first[header+1:]
	if header >= 0 {
		h := first[header]
		if h.Err != nil {
			return l, h.Err
		}
		l.after, l.right = h.Line, h.Width()
		l.names = h.Cells[:l.right]
	} else {
		for l.right > 1 && body[0].Err == nil && body[0].Count(sheet.IsWord) == 1 && body[0].Width() == 1 { // a title
			if l.after, body = body[0].Line, body[1:]; l.right == 2 && o.Separator == ',' && o.Decimal == 0 && body[0].Line == l.after+1 {
				return l, fmt.Errorf("line %d has one name, and line %d two numbers or one with a decimal comma; "+
					"give tensor.Separator(';') for one, or tensor.SkipLines(%[1]d) for two", l.after, body[0].Line)
			}
		}
		if named := sheet.Sample(comment, o.Separator); len(named) == 1 && named[0].Width() == l.right && named[0].Count(sheet.IsWord) == l.right {
			l.names = named[0].Cells[:l.right]
		}
	}
	for l.left+1 < l.right && (l.names == nil || l.names[l.left] == "") && isMargin(body, l.left, l.names != nil) {
		l.left++
	}
	return l, nil
}

// findHeader returns the header's place among the first rows, or -1.
func findHeader(first []sampled, width int, o CSVOptions) (int, error) {
	if o.Header != nil {
		if *o.Header {
			return 0, nil
		}
		return -1, nil
	}
	if len(o.Columns) > 0 {
		if i := slices.IndexFunc(first, func(r sampled) bool { return findColumn(r.Cells, o.Columns[0]) >= 0 }); i >= 0 {
			return i, nil
		}
	}
	header, usual := -1, max(commonest(first, func(r sampled) int { return r.numbers }), 1)
	for i, r := range first {
		numbers, words := r.numbers, r.Count(sheet.IsWord)
		if numbers >= usual || numbers > 0 && words == 0 {
			if header < 0 && looksCounted(first[i:]) {
				return -1, fmt.Errorf("line %d counts from 0, so it may be numbers or the header that pandas gives unnamed columns; "+
					"give tensor.Header(true) or tensor.Header(false)", r.Line)
			}
			break
		}
		// Of two rows of text in a row, the second may be data gone wrong, so it must be reported and not skipped.
		// A row of names that is too short must be reported too.
		fits := r.Width() >= width || r.Width() > 1 && i+1 < len(first) && first[i+1].numbers >= usual && header < 0
		if numbers == 0 && words > 0 && fits && (header < 0 || r.Line > first[i-1].Line+1 || first[i-1].Width() == 0 || words > first[header].Count(sheet.IsWord)) {
			header = i
		}
	}
	return header, nil
}

// looksCounted reports whether the first row is 0, 1, 2 and so on, above rows that are all fractions.
func looksCounted(first []sampled) bool {
	for i, cell := range first[0].Cells {
		if cell != strconv.Itoa(i) {
			return false
		}
	}
	return len(first) > 1 && first[0].Width() > 1 && !slices.ContainsFunc(first[1:], func(r sampled) bool {
		return r.Count(func(cell string) bool { return strings.ContainsAny(cell, ".,") }) == 0
	})
}

// isMargin reports whether a column with no name is empty or, under a header, numbers the rows as pandas and R do.
func isMargin(body []sampled, column int, headed bool) bool {
	all := func(want func(i int) string) bool {
		for i, r := range body {
			if column >= len(r.Cells) || r.Cells[column] != want(i) {
				return false
			}
		}
		return true
	}
	return all(func(int) string { return "" }) || headed && (all(strconv.Itoa) || all(func(i int) string { return strconv.Itoa(i + 1) }))
}

// findColumn prefers the very name to one in another letter case.
func findColumn(cells []string, name string) int {
	if i := slices.IndexFunc(cells, func(cell string) bool { return unescape(cell) == name }); i >= 0 {
		return i
	}
	return slices.IndexFunc(cells, func(cell string) bool { return strings.EqualFold(unescape(cell), name) })
}

// escape marks a name as text, as spreadsheets do, if one would run it as a formula or it would not be read as a name.
func escape(name string) string {
	if !sheet.IsWord(name) || strings.ContainsAny(name[:1], "=@#' \t\r\n") || strings.HasPrefix(name, "sep=") {
		return "'" + name
	}
	return name
}

func unescape(cell string) string {
	if name, found := strings.CutPrefix(cell, "'"); found && escape(name) == cell {
		return name
	}
	return cell
}

// isTotal reports whether a row's first cell says that it sums up the others.
func isTotal(label string) bool {
	return slices.Contains([]string{"total", "totals", "grand total", "sum", "average", "mean", "summe", "gesamt"},
		strings.ToLower(strings.TrimSuffix(label, ":")))
}
