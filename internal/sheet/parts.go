package sheet

import (
	"iter"
	"strings"
)

// The least that a part holds, so that it repays starting a reader, whose buffers must grow to a row's size.
const (
	partBytes = 128 << 10
	partRows  = 4
)

// Part is a run of whole rows, which one core can read while others read the rest.
type Part struct {
	text      string
	separator rune
	above     int // how many lines
}

// Parts cuts up the rows that start below a line. They are those of Rows, up to the first that has an Err: past that,
// the quotation marks no longer show which line ends are inside a cell.
func Parts(text string, separator rune, after int) iter.Seq[Part] {
	body, top := "", 0
	for r := range Rows(text, separator) { // and not by counting, since a title may have a stray quotation mark
		if r.Line > after {
			body, top = belowLines(text, r.Line-1)
			break
		}
	}
	least := max(partBytes, partRows*rowEnd(body, 0))
	return func(yield func(Part) bool) {
		for rest, above := body, top; rest != ""; {
			p := Part{rest[:rowEnd(rest, least)], separator, above}
			if !yield(p) {
				return
			}
			rest, above = rest[len(p.text):], above+strings.Count(p.text, "\n")
		}
	}
}

// rowEnd returns the first place past so many bytes where a line ends outside quotation marks, or the text ends.
func rowEnd(text string, least int) int {
	end := min(least, len(text))
	quotes := strings.Count(text[:end], `"`)
	for line := range strings.Lines(text[end:]) {
		if end, quotes = end+len(line), quotes+strings.Count(line, `"`); quotes%2 == 0 {
			break
		}
	}
	return end
}

func (p Part) quoted() bool { return strings.Contains(p.text, `"`) }

// MayHold is false if none of the part's cells has a character.
func (p Part) MayHold(c rune) bool {
	return strings.ContainsRune(p.text, c) && (c != p.separator || p.quoted())
}

// Room returns a number that the part's rows do not exceed, counting only those of so many bytes or more.
func (p Part) Room(rowBytes int) int {
	return min(strings.Count(p.text, "\n"), len(p.text)/rowBytes) + 1
}
