package site

import (
	"bytes"
	"fmt"
	"html"
	"net/url"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// prose renders one page's Markdown as Jupyter does: with tables, HTML, and maths between dollars.
type prose struct {
	markdown goldmark.Markdown
	headings parser.IDs
	problems []error
}

func newProse() *prose {
	p := &prose{headings: parser.NewContext().IDs()}
	p.markdown = goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough),
		goldmark.WithParserOptions(parser.WithAutoHeadingID(), parser.WithInlineParsers(util.Prioritized(p, 150))),
		goldmark.WithRendererOptions(markup.WithUnsafe(), renderer.WithNodeRenderers(util.Prioritized(p, 100))),
	)
	return p
}

func (p *prose) render(source string) string {
	var out strings.Builder
	document := p.markdown.Parser().Parse(text.NewReader([]byte(source)), parser.WithContext(parser.NewContext(parser.WithIDs(p.headings))))
	_ = ast.Walk(document, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // it returns only the visitor's errors
		if link, ok := node.(*ast.Link); ok {
			link.Destination = toPage(link.Destination)
		}
		return ast.WalkContinue, nil
	})
	_ = p.markdown.Renderer().Render(&out, []byte(source), document) // a builder takes every write
	return out.String()
}

// toPage turns a link to another notebook into one to its page, where a heading's anchor is in lower case.
func toPage(link []byte) []byte {
	u, err := url.Parse(string(link))
	if err != nil || u.Host != "" || u.Path != "" && !strings.HasSuffix(u.Path, ".ipynb") {
		return link
	}
	u.Path, u.Fragment = strings.Replace(u.Path, ".ipynb", ".html", 1), strings.ToLower(u.Fragment)
	return []byte(u.String())
}

// Trigger and Parse read a formula.
func (*prose) Trigger() []byte { return []byte{'$'} }

func (p *prose) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	line, _ := block.PeekLine()
	dollars := []byte("$")
	if bytes.HasPrefix(line, []byte("$$")) {
		dollars = []byte("$$")
	}
	block.Advance(len(dollars))
	var tex []byte
	for line, _ = block.PeekLine(); line != nil; line, _ = block.PeekLine() {
		if end := bytes.Index(line, dollars); end >= 0 {
			block.Advance(end + len(dollars))
			return p.formula(string(append(tex, line[:end]...)), string(dollars))
		}
		tex = append(tex, line...)
		block.AdvanceLine()
	}
	return nil
}

func (p *prose) formula(tex, dollars string) ast.Node {
	set, err := mathML(tex, dollars == "$$")
	if err != nil {
		p.problems = append(p.problems, fmt.Errorf("%s is shown as its source: %w", dollars+tex+dollars, err))
		set = "<code>" + html.EscapeString(dollars+tex+dollars) + "</code>"
	}
	node := ast.NewString([]byte(set))
	node.SetCode(true) // written as it is
	return node
}

// RegisterFuncs colours listings.
func (*prose) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	r.Register(ast.KindFencedCodeBlock, func(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			code, paint := string(node.Lines().Value(source)), html.EscapeString
			switch string(node.(*ast.FencedCodeBlock).Language(source)) {
			case "go", "c", "cpp", "c++", "cuda":
				paint = colour
			}
			fmt.Fprintf(w, "<pre><code>%s</code></pre>\n", paint(code))
		}
		return ast.WalkContinue, nil
	})
}
