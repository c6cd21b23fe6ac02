// Package site turns notebooks into web pages, each of which is one file that needs no network and no script.
//
// Read site.go, then prose.go (Markdown), mathml.go with symbols.go (TeX), and colour.go (code).
package site

import (
	"bytes"
	"cmp"
	_ "embed" // the frame
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/weft/weft/jupyter/ipynb"
)

// Index is the file of the contents page.
const Index = "index.html"

//go:embed frame.html
var frame string

// Page is a notebook and its file's name, without the ending.
type Page struct {
	Name string
	*ipynb.Notebook
}

// Title returns the heading that the page starts with, or else its name.
func (p Page) Title() string {
	if len(p.Cells) > 0 {
		line, _, _ := strings.Cut(string(p.Cells[0].Source), "\n")
		if title, ok := strings.CutPrefix(line, "# "); ok {
			return title
		}
	}
	return p.Name
}

// Wrote reports whether a file is one of Render's.
func Wrote(file []byte) bool {
	return bytes.Contains(file, []byte(`<meta name="generator" content="weft">`))
}

// Render returns the site's files by name, and a warning for each formula that is shown as its source.
func Render(contents *ipynb.Notebook, pages []Page) (files map[string][]byte, warnings []string) {
	files = map[string][]byte{}
	all := append([]Page{{strings.TrimSuffix(Index, ".html"), contents}}, pages...)
	link := func(i int, format string) string {
		if i < 1 || i >= len(all) {
			return "<span></span>"
		}
		return fmt.Sprintf(`<a href="%s.html">`+format+"</a>", url.PathEscape(all[i].Name), html.EscapeString(all[i].Title()))
	}
	for i, p := range all {
		var body strings.Builder
		text := newProse()
		for _, cell := range p.Cells {
			switch cell.Type {
			case ipynb.Markdown:
				body.WriteString(text.render(string(cell.Source)))
			case ipynb.Code:
				body.WriteString(codeCell(cell))
			}
		}
		for _, problem := range text.problems {
			warnings = append(warnings, fmt.Sprintf("%s: %v", p.Name, problem))
		}
		files[p.Name+".html"] = []byte(strings.NewReplacer(
			"{title}", html.EscapeString(p.Title()),
			"{links}", link(i-1, "← %s")+`<a href="`+Index+`">Contents</a>`+link(i+1, "%s →"),
			"{body}", body.String(),
		).Replace(frame))
	}
	return files, warnings
}

func codeCell(cell ipynb.Cell) string {
	var outputs strings.Builder
	for _, o := range cell.Outputs {
		outputs.WriteString(output(o) + "\n")
	}
	text := `<div class="cell"><pre><code>` + colour(string(cell.Source)) + "</code></pre>\n"
	if outputs.Len() > 0 {
		text += `<div class="output">` + outputs.String() + "</div>"
	}
	return text + "</div>\n"
}

// output shows the form that JupyterLab would. An output's own HTML can load and run nothing, as the frame forbids it.
func output(o ipynb.Output) string {
	form := func(mime string) string { s, _ := o.Data[mime].(string); return s }
	switch {
	case form("text/html") != "":
		return form("text/html")
	case form("image/svg+xml") != "":
		return form("image/svg+xml")
	case form("image/png") != "":
		return `<img alt="" src="data:image/png;base64,` + html.EscapeString(form("image/png")) + `">`
	}
	return "<pre>" + html.EscapeString(cmp.Or(string(o.Text), form("text/plain"), o.ErrorValue)) + "</pre>"
}
