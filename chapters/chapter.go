package chapters

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/weft/weft/chapters/internal/cells"
	"github.com/weft/weft/chapters/internal/runner"
	"github.com/weft/weft/jupyter/magic"
)

// badgeLine is put first in every cell's main, so that the cell ends by displaying its own evidence.
const badgeLine = "defer show.Evidence()"

// Chapter is a chapter's source, cut into the cells of its notebook.
type Chapter struct {
	Name  string // such as 00-getting-started
	Cells []*Cell
}

// Cell is a stretch of prose or a cell of code.
type Cell struct {
	Code     bool
	Source   string // as in the notebook
	Place    string // file:line
	Exercise string // the name of the exercise whose statement or starter it is, if any

	options options
	run     cells.Cell
}

// Parts returns a code cell's own Go, the line of the chapter where that starts, and its commands.
func (c *Cell) Parts() (code string, line int, commands []runner.Step) {
	return c.run.Go, c.run.Line, c.run.Steps
}

// Parse reads a chapter. A fenced block is a code cell if its language is go or its first line is a command such as
// %%writefile, unless it is marked as a listing. The prose between is cut at each heading.
func Parse(name string, source []byte) (*Chapter, error) {
	file := name + ".md"
	if !utf8.Valid(source) {
		return nil, fmt.Errorf("%s is not UTF-8", file)
	}
	source = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(string(source), "\uFEFF")))
	p := parser{chapter: &Chapter{Name: name}, file: file, source: source, lines: strings.Split(string(source), "\n")}
	document := goldmark.DefaultParser().Parse(text.NewReader(source))
	for node := document.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			if node.Lines().Len() > 0 {
				p.proseUntil(p.line(node.Lines().At(0).Start))
			}
		case *ast.FencedCodeBlock:
			if err := p.block(node); err != nil {
				return nil, err
			}
		}
	}
	p.proseUntil(len(p.lines))
	return p.chapter, nil
}

type parser struct {
	chapter *Chapter
	session cells.Session
	file    string
	source  []byte
	lines   []string
	next    int // the first line that is in no cell yet
}

// line returns the index of the line that holds a byte.
func (p *parser) line(offset int) int { return bytes.Count(p.source[:offset], []byte("\n")) }

func (p *parser) place(line int) string { return fmt.Sprintf("%s:%d", p.file, line+1) }

func (p *parser) proseUntil(line int) {
	if prose := strings.Join(p.lines[p.next:line], "\n"); strings.TrimSpace(prose) != "" {
		p.chapter.Cells = append(p.chapter.Cells, &Cell{Source: strings.Trim(prose, "\n"), Place: p.place(p.next)})
	}
	p.next = line
}

func (p *parser) block(node *ast.FencedCodeBlock) error {
	var opening int
	switch {
	case node.Lines().Len() > 0:
		opening = p.line(node.Lines().At(0).Start) - 1
	case string(node.Language(p.source)) == "exercise":
		opening = p.line(node.Info.Segment.Start)
	default:
		return nil
	}
	closing := opening + node.Lines().Len() + 1
	fail := func(err error) error { return fmt.Errorf("%s: %w", p.place(opening), err) }
	if closing >= len(p.lines) || strings.TrimSpace(p.lines[closing]) == "" {
		return fail(errors.New("this block is never closed"))
	}
	language, rest := string(node.Language(p.source)), ""
	if node.Info != nil {
		rest = strings.TrimSpace(string(node.Info.Segment.Value(p.source))[len(language):])
	}
	if language == "exercise" {
		if node.Lines().Len() > 0 {
			return fail(errors.New("an exercise's block is empty: its name goes on the opening line, and its text in chapters/exercise"))
		}
		return p.exercise(rest, opening, closing)
	}
	body := strings.Split(strings.TrimSuffix(string(node.Lines().Value(p.source)), "\n"), "\n")
	if rest == "listing" || !magic.IsSpecial(body[0]) && !strings.EqualFold(language, "go") {
		return nil
	}

	options, err := parseOptions(rest)
	if err != nil {
		return fail(err)
	}
	return p.code(&Cell{options: options}, body, opening, closing)
}

// code completes and adds a code cell, which stands for the lines from opening to closing.
func (p *parser) code(c *Cell, body []string, opening, closing int) (err error) {
	c.Code, c.Place = true, p.place(opening)
	at, badge := token.Position{Filename: p.file, Line: opening + 2}, ""
	shown := body
	if i := slices.IndexFunc(body, magic.OpensMain); i >= 0 && !magic.IsSpecial(body[0]) && !slices.Contains(body, badgeLine) {
		shown, badge = slices.Insert(slices.Clone(body), i+1, badgeLine), badgeLine
	}
	c.Source = strings.Join(shown, "\n")
	if c.run, err = p.session.Add(at, strings.Join(body, "\n"), badge); err != nil {
		return err
	}
	p.proseUntil(opening)
	p.chapter.Cells, p.next = append(p.chapter.Cells, c), closing+1
	return nil
}

// code returns the chapter's code cells.
func (c *Chapter) code() []*Cell {
	return slices.DeleteFunc(slices.Clone(c.Cells), func(cell *Cell) bool { return !cell.Code })
}
