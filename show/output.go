package show

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"strconv"
	"strings"
	"unicode"

	"github.com/weft/weft/evidence"
)

// Output is one displayed thing in each of its forms. Only Text is required.
type Output struct {
	Text string // for a terminal, with no final newline
	HTML string // for a notebook
	SVG  string // a picture, as a whole file

	// Values holds the words and numbers that a picture or table was made from, without its layout. `weft book check`
	// compares them with the recording; if there are none it compares Text.
	Values string

	// ID, unless it is empty, makes the output replace an earlier one that had it, where that can be done. See Slot.
	ID string

	// Evidence is set only in the badge that ends a cell.
	Evidence *evidence.Record
}

// The keys of a display's metadata.
const (
	ValuesKey   = "weft.values"   // Output.Values
	EvidenceKey = "weft.evidence" // Output.Evidence, as a JSON string
)

// Bundle returns the output as the data and metadata of a Jupyter display_data message.
func (o Output) Bundle() (data, metadata map[string]any) {
	data, metadata = map[string]any{"text/plain": o.Text}, map[string]any{}
	if o.HTML != "" || o.SVG != "" {
		// MathJax would typeset the text between two dollar signs.
		data["text/html"] = `<div class="mathjax_ignore tex2jax_ignore">` + o.html() + `</div>`
	}
	if o.SVG != "" {
		data["image/svg+xml"] = o.SVG
	}
	if o.Values != "" {
		metadata[ValuesKey] = o.Values
	}
	if o.Evidence != nil {
		record, _ := json.Marshal(o.Evidence) // strings and slices cannot fail
		metadata[EvidenceKey] = string(record)
	}
	return data, metadata
}

// Join stacks outputs into one.
func Join(parts ...Output) Output {
	var text, page, values []string
	for _, p := range parts {
		text, page = append(text, p.Text), append(page, "<div>"+p.html()+"</div>")
		if p.Values == "" {
			p.Values = p.Text
		}
		values = append(values, p.Values)
	}
	return Output{Text: strings.Join(text, "\n"), HTML: strings.Join(page, "\n"), Values: strings.Join(values, "\n")}
}

// html returns the richest form as HTML. A picture is an <img>, since Jupyter strips an <svg> from an untrusted notebook.
func (o Output) html() string {
	switch {
	case o.HTML != "":
		return o.HTML
	case o.SVG != "":
		caption, _, _ := strings.Cut(o.Text, "\n")
		return fmt.Sprintf(`<img alt="%s" style="max-width:100%%;margin-top:6px" src="data:image/svg+xml;base64,%s">`,
			escape(strings.TrimSpace(caption)), base64.StdEncoding.EncodeToString([]byte(o.SVG)))
	}
	return "<pre>" + html.EscapeString(o.Text) + "</pre>"
}

// escape makes users' text safe in HTML and SVG, as an element's content or a quoted attribute.
func escape(s string) string { return html.EscapeString(printable(s)) }

// printable spells out the characters that would steer a terminal or make XML ill-formed. Newlines stay.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if r != '\n' && unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Error is what a misused function of this package panics with.
type Error struct {
	Op, Problem string
}

func (e *Error) Error() string { return "show." + e.Op + ": " + e.Problem }

func misuse(op, format string, args ...any) *Error {
	return &Error{Op: op, Problem: fmt.Sprintf(format, args...)}
}
