package sheet

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// How people and spreadsheets spell a number, or the lack of one.

var missingWords = []string{"", "na", "n/a", "#n/a", "#na", "<na>", "null", "none", "-", "–", "—", ".", "?"}

// IsMissing reports whether a cell says that it has no value.
func IsMissing(cell string) bool {
	return len(cell) <= 4 && slices.Contains(missingWords, strings.ToLower(cell))
}

// IsNumber reports whether a cell is a number with either decimal mark.
func IsNumber(cell string) bool {
	spelled := func(mark rune) bool {
		_, is := Plain(cell, mark)
		return is
	}
	// The quick tests come first. Trying the wrong separator gives many a cell that holds the right one.
	return isBare(cell, '.') || isBare(cell, ',') || !strings.ContainsAny(cell, ";|") && (spelled('.') || spelled(','))
}

// IsWord reports whether a cell is text, and not a number gone wrong.
func IsWord(cell string) bool {
	return !IsMissing(cell) && !strings.ContainsAny(cell[:1], "0123456789+-.") && !IsNumber(cell)
}

// A spelling has thousands in threes (or, as in India, twos before the last three), a fraction and an exponent.
var spellings = sync.OnceValue(func() map[rune]*regexp.Regexp {
	spelling := func(mark, group string) *regexp.Regexp {
		group = `[` + group + `'’ \x{a0}\x{2009}\x{202f}]`
		return regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:` + group + `\d{3})+|[1-9]\d?(?:` + group + `\d\d)+` + group + `\d{3})` +
			`(?:[` + mark + `](\d*))?(?:[eEdD]([+-]?\d+))?$`)
	}
	return map[rune]*regexp.Regexp{'.': spelling(".", ","), ',': spelling(",", ".")}
})

// Plain returns a cell as strconv reads it, if it is a number when mark is the decimal mark.
func Plain(cell string, mark rune) (string, bool) {
	if isBare(cell, byte(mark)) {
		if mark == ',' {
			return strings.Replace(cell, ",", ".", 1), true
		}
		return cell, true
	}
	switch strings.ToLower(cell) {
	case "true":
		return "1", true
	case "false":
		return "0", true
	}
	sign, digits, percent := undress(cell)
	switch strings.ToLower(digits) {
	case "inf", "infinity", "∞":
		return sign + "inf", true
	case "nan":
		return "nan", true
	}
	m := spellings()[mark].FindStringSubmatch(digits)
	if m == nil || m[1]+m[2] == "" || percent && m[3] != "" {
		return "", false
	}
	text := sign + strings.Join(strings.FieldsFunc(m[1], func(r rune) bool { return r < '0' || r > '9' }), "")
	if m[2] != "" {
		text += "." + m[2]
	}
	switch {
	case percent:
		text += "e-2"
	case m[3] != "":
		text += "e" + m[3]
	}
	return text, true
}

// isBare recognises nearly every number that a program writes, far faster than a regular expression.
func isBare(cell string, mark byte) bool {
	signed := func(at int) int {
		if at < len(cell) && (cell[at] == '-' || cell[at] == '+') {
			at++
		}
		return at
	}
	digits := func(from int) (end, n int) {
		for end = from; end < len(cell) && cell[end]-'0' <= 9; {
			end++
		}
		return end, end - from
	}
	at, n := digits(signed(0))
	if at < len(cell) && cell[at] == mark {
		end, more := digits(at + 1)
		at, n = end, n+more
	}
	if n > 0 && at < len(cell) && (cell[at] == 'e' || cell[at] == 'E') {
		at, n = digits(signed(at + 1))
	}
	return n > 0 && at == len(cell)
}

// undress takes off what a spreadsheet's number formats add: a currency sign, a per cent sign, and an accountant's minus.
func undress(cell string) (sign, digits string, percent bool) {
	trim := func(s string) string {
		return strings.TrimFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
	}
	digits, percent = strings.CutSuffix(strings.ReplaceAll(cell, "−", "-"), "%")
	switch digits = trim(digits); {
	case strings.HasPrefix(digits, "(") && strings.HasSuffix(digits, ")"):
		sign, digits = "-", digits[1:len(digits)-1]
	case strings.HasPrefix(digits, "-"):
		sign, digits = "-", digits[1:]
	case strings.HasSuffix(digits, "-"):
		sign, digits = "-", digits[:len(digits)-1]
	default:
		digits = strings.TrimPrefix(digits, "+")
	}
	return sign, trim(digits), percent
}

// DecimalMark returns the mark that a cell shows a file to use, or 0. 1,234 is a number with either, and then doubt
// gives its two readings.
func DecimalMark(cell string, separator rune) (mark rune, doubt string) {
	if !strings.ContainsAny(cell, ".,") {
		return 0, ""
	}
	asPoint, point := Plain(cell, '.')
	asComma, comma := Plain(cell, ',')
	switch {
	case point && (!comma || strings.Contains(cell, ".") && (separator == ',' || separator == ' ')):
		return '.', ""
	case comma && !point:
		return ',', ""
	case point:
		return 0, fmt.Sprintf("%q may be %s or %s, and no other cell says which", cell, asPoint, asComma)
	}
	return 0, ""
}
