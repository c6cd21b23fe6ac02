package live

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/weft/weft/jupyter/live/internal/wire"
	"github.com/weft/weft/jupyter/magic"
	"github.com/weft/weft/repl/shell"
)

// cursor is the content of a request about code that is being typed.
type cursor struct {
	Code     string `json:"code"`
	Position int    `json:"cursor_pos"` // in code points
}

func (c cursor) cut() (before, after string) {
	runes := []rune(c.Code)
	at := min(max(c.Position, 0), len(runes))
	return string(runes[:at]), string(runes[at:])
}

// goBefore returns the Go, or the REPL's command, that some lines end in.
func goBefore(lines []string) string {
	last := lines[len(lines)-1]
	if special(lines) >= 0 {
		return "//" // nothing in a comment is completed or explained
	} else if shell.IsCommand(last) {
		return last
	}
	return strings.Join(slices.DeleteFunc(parse(lines).lines, shell.IsCommand), "\n")
}

func (k *kernel) complete(c cursor) wire.Object {
	before, _ := c.cut()
	lines := linesOf(before)
	word, matches := lines[len(lines)-1], []string{}
	var found []string
	if strings.HasPrefix(word, "%") {
		found = slices.DeleteFunc(slices.Clone(commandNames), func(name string) bool { return !strings.HasPrefix(name, word) })
	} else if !magic.IsCommand(word) {
		word, found = k.shell.Complete(goBefore(lines))
	}
	end := utf8.RuneCountInString(before)
	return wire.Object{
		"matches": append(matches, found...), "cursor_start": end - utf8.RuneCountInString(word), "cursor_end": end, "metadata": wire.Object{},
	}
}

func (k *kernel) inspect(c cursor) wire.Object {
	before, after := c.cut()
	data := wire.Object{}
	if d, found := k.shell.Session.DescribeAt(goBefore(linesOf(before)), after); found {
		data["text/plain"] = d.Text
	}
	return wire.Object{"found": len(data) > 0, "data": data, "metadata": wire.Object{}}
}

// isComplete tells a console whether to run what has been typed. A cell with %% in it goes on until a blank line.
func (k *kernel) isComplete(c cursor) wire.Object {
	lines := linesOf(c.Code)
	last := lines[len(lines)-1]
	parsed, isSpecial := parse(lines), special(lines) >= 0
	_, asks := question(c.Code)
	switch whole := isSpecial || parsed.main() >= 0; {
	case whole && strings.TrimSpace(last) != "", parsed.open && !isSpecial:
		indent := last[:len(last)-len(strings.TrimLeft(last, " \t"))]
		if strings.HasSuffix(last, "{") {
			indent += "    "
		}
		return wire.Object{"status": "incomplete", "indent": indent}
	case isSpecial, asks, slices.ContainsFunc(lines, shell.IsCommand), k.shell.Session.Parses(strings.Join(parsed.lines, "\n")):
		return wire.Object{"status": "complete"}
	}
	return wire.Object{"status": "invalid"}
}
