// Package sheet reads the text that spreadsheets and data providers save, as far as its rows and cells. What the
// columns mean is left to its users: tensor's CSV reader and finance's price reader.
//
// Read text.go, rows.go, parts.go and number.go.
package sheet

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNotText is the error of a binary file.
var ErrNotText = errors.New("it is not text in UTF-8 or with a byte-order mark; save it as CSV UTF-8")

// Saved is a file's text. What is not part of its table is blanked, so that the other lines keep their numbers.
type Saved struct {
	Text      string
	Comment   string // the last one above the table
	Separator rune   // 0 unless the file names it
}

// Read decodes a file, and leaves out its comments and so many lines at the top. Its size, or else 0, only says how
// much room to start with.
func Read(r io.Reader, size int64, skipLines int) (s Saved, err error) {
	decoded := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	if _, err := decoded.ReadFrom(transform.NewReader(bufio.NewReaderSize(r, 1<<16), unicode.BOMOverride(unicode.UTF8.NewDecoder()))); err != nil {
		return s, err
	}
	text := strings.TrimSuffix(unsafe.String(unsafe.SliceData(decoded.Bytes()), decoded.Len()), "\x1a") // String would copy it
	if strings.Contains(text, "\x00") {
		return s, ErrNotText
	}
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	if hint, _, _ := strings.Cut(text, "\n"); len(strings.TrimSuffix(hint, "\r")) == 5 && strings.HasPrefix(hint, "sep=") { // Excel's
		s.Separator, skipLines = rune(hint[4]), max(skipLines, 1)
	}
	s.Text, s.Comment = withoutComments(withoutLines(text, skipLines))
	return s, nil
}

// withoutLines blanks the first lines, so that the rest keep their numbers.
func withoutLines(text string, n int) string {
	rest, blank := belowLines(text, n)
	return strings.Repeat("\n", blank) + rest
}

// belowLines returns what follows the first n lines, and how many of them there are.
func belowLines(text string, n int) (rest string, lines int) {
	for ; lines < n && text != ""; lines++ {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text, lines
}

// withoutComments blanks the lines that start with #, and returns the last one above the numbers: numpy.savetxt puts
// the header there. Spreadsheets start their errors with # too, as in #N/A and #DIV/0!, and those are cells.
func withoutComments(text string) (rest, header string) {
	if !strings.Contains(text, "#") {
		return text, ""
	}
	var b strings.Builder
	b.Grow(len(text))
	above, quoted := true, false
	for line := range strings.Lines(text) {
		comment, is := strings.CutPrefix(strings.TrimLeft(line, " "), "#")
		if is && !quoted && (above || strings.TrimSpace(comment) == "" || comment[0] == ' ') && !isSpreadsheetError(comment) {
			if line = "\n"; above {
				header = comment
			}
		}
		above, quoted = above && strings.TrimSpace(line) == "", quoted != (strings.Count(line, `"`)%2 == 1)
		b.WriteString(line)
	}
	return b.String(), header
}

func isSpreadsheetError(afterHash string) bool {
	return slices.ContainsFunc([]string{"N/A", "DIV/0!", "VALUE!", "REF!", "NUM!", "NAME?", "NULL!"},
		func(name string) bool { return strings.HasPrefix(afterHash, name) })
}
