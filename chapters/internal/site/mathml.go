package site

import (
	"errors"
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// mathML sets the everyday part of TeX as MathML, which browsers draw with no script. The rest is an error.
func mathML(tex string, display bool) (string, error) {
	if strings.Count(tex, "{")+strings.Count(tex, `\`) > 1000 { // which bounds the nesting
		return "", errors.New("it is too long")
	}
	t := texReader{rest: tex}
	body, _ := t.row("")
	if display {
		return `<math display="block">` + body + "</math>", t.err
	}
	return "<math>" + body + "</math>", t.err
}

type texReader struct {
	rest string
	err  error
}

func (t *texReader) fail(format string, args ...any) string {
	if t.err == nil {
		t.err = fmt.Errorf(format, args...)
	}
	t.rest = ""
	return ""
}

const asciiLetters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

// peek returns the next command or character, or "" at the end.
func (t *texReader) peek() string {
	t.rest = strings.TrimLeft(t.rest, " \t\n")
	name, isCommand := strings.CutPrefix(t.rest, `\`)
	after := strings.TrimLeft(name, asciiLetters)
	if !isCommand || after == name {
		_, size := utf8.DecodeRuneInString(name)
		after = name[size:]
	}
	return t.rest[:len(t.rest)-len(after)]
}

func (t *texReader) next() string {
	token := t.peek()
	t.rest = t.rest[len(token):]
	return token
}

// row reads up to one of the given tokens, and returns that too.
func (t *texReader) row(ends ...string) (row, end string) {
	for !slices.Contains(ends, t.peek()) {
		if t.peek() == "" {
			return t.fail("%s is missing", ends[0]), ""
		}
		row += t.scripted()
	}
	return "<mrow>" + row + "</mrow>", t.next()
}

// scripted reads an atom or a number, with its subscript and superscript.
func (t *texReader) scripted() string {
	var base, below, above string
	switch number := t.rest[:len(t.rest)-len(strings.TrimLeft(t.rest, "0123456789."))]; {
	case strings.Trim(number, ".") != "":
		base, t.rest = "<mn>"+number+"</mn>", t.rest[len(number):]
	case t.peek() != "^" && t.peek() != "_":
		base = t.atom()
	}
	for t.peek() == "_" || t.peek() == "^" || t.peek() == "'" {
		switch t.next() {
		case "_":
			below += t.atom()
		case "^":
			above += t.atom()
		default:
			base += `<mo lspace="0" rspace="0">′</mo>`
		}
	}
	if below+above == "" {
		return base
	}
	tags := [3]string{"msub", "msup", "msubsup"}
	if base == symbols()[`\sum`] || base == symbols()[`\prod`] || strings.HasPrefix(base, "<mo movablelimits") {
		tags = [3]string{"munder", "mover", "munderover"}
	}
	switch {
	case above == "":
		return element(tags[0], base, below)
	case below == "":
		return element(tags[1], base, above)
	}
	return element(tags[2], base, below, above)
}

func element(tag string, parts ...string) string {
	return "<" + tag + "><mrow>" + strings.Join(parts, "</mrow><mrow>") + "</mrow></" + tag + ">"
}

func (t *texReader) atom() string {
	token := t.next()
	if symbol, ok := symbols()[token]; ok {
		return symbol
	}
	if accent, ok := accents[token]; ok {
		return `<mover accent="true"><mrow>` + t.atom() + "</mrow><mo>" + accent + "</mo></mover>"
	}
	if style, ok := typefaces[token]; ok {
		return `<mtext style="` + style + `">` + t.words() + "</mtext>"
	}
	if alphabet, ok := alphabets[token]; ok {
		return `<mi mathvariant="normal">` + alphabet.Replace(t.words()) + "</mi>"
	}
	switch token {
	case "{":
		row, _ := t.row("}")
		return row
	case `\frac`, `\tfrac`, `\dfrac`:
		return element("mfrac", t.atom(), t.atom())
	case `\sqrt`:
		if t.peek() != "[" {
			return element("msqrt", t.atom())
		}
		t.next()
		degree, _ := t.row("]")
		return element("mroot", t.atom(), degree)
	case `\left`:
		opening := t.bracket()
		row, _ := t.row(`\right`)
		return "<mrow>" + opening + row + t.bracket() + "</mrow>"
	case `\begin`:
		return t.table(t.words())
	}
	return t.character(token)
}

func (t *texReader) character(token string) string {
	switch r, _ := utf8.DecodeRuneInString(token); {
	case token == "":
		return t.fail("an argument is missing")
	case r == '\\' || strings.ContainsRune("}&^_", r):
		return t.fail("%s is not understood here", token)
	case unicode.IsDigit(r):
		return "<mn>" + token + "</mn>"
	case unicode.IsLetter(r):
		return "<mi>" + token + "</mi>"
	case strings.ContainsRune("()[]|/", r):
		return fixed + token + "</mo>"
	}
	return "<mo>" + html.EscapeString(strings.NewReplacer("-", "−", "*", "∗").Replace(token)) + "</mo>"
}

// bracket reads one that grows with what it encloses.
func (t *texReader) bracket() string {
	if t.peek() == "." {
		t.next()
		return ""
	}
	return strings.Replace(t.atom(), `stretchy="false"`, `stretchy="true"`, 1)
}

// words reads an argument that is text.
func (t *texReader) words() string {
	text := t.next()
	if text == "{" {
		var closed bool
		if text, t.rest, closed = strings.Cut(t.rest, "}"); !closed {
			return t.fail("} is missing")
		}
	}
	text = strings.NewReplacer(" ", "\u00a0", `\ `, "\u00a0", `\,`, "\u2009", `\_`, "_", `\%`, "%").Replace(text)
	if strings.ContainsAny(text, `\{`) {
		return t.fail("%s is not plain text", text)
	}
	return html.EscapeString(text)
}

func (t *texReader) table(name string) string {
	brackets, ok := environments[name]
	if !ok {
		return t.fail("the environment %s is not understood", name)
	}
	rows := "<mtr>"
	for column, end := 0, ""; end != `\end` && t.err == nil; column++ {
		var cell, style string
		switch cell, end = t.row(`\end`, "&", `\\`); {
		case name == "cases":
			style = "text-align:left"
		case name == "aligned" && column%2 == 0:
			style = "text-align:right;text-align:-webkit-right;padding-right:0"
		case name == "aligned":
			cell, style = "<mi></mi>"+cell, "text-align:left;padding-left:0"
		}
		if rows += `<mtd style="` + style + `">` + cell + "</mtd>"; end == `\\` {
			rows, column = rows+"</mtr><mtr>", -1
		}
	}
	t.words()
	return "<mrow><mo>" + brackets[0] + "</mo><mtable>" + rows + "</mtr></mtable><mo>" + brackets[1] + "</mo></mrow>"
}
