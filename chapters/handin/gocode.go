package handin

import (
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/internal/version"
)

// Go is read as tokens and not parsed: a cell mixes declarations, statements and a kernel's commands, and a mistake in
// one part of it must not hide an answer in another.

type lexeme struct {
	token.Token
	text  string
	rest  string // the source from here on
	depth int    // of the brackets around it
}

var commandLine = pattern(`(?m)^(%%|%\w|!|:\w|package\s).*$`)

func lex(source string) (lexemes []lexeme) {
	source = commandLine().ReplaceAllString(source, "") + "\n"
	file := token.NewFileSet().AddFile("", -1, len(source))
	var s scanner.Scanner
	s.Init(file, []byte(source), nil, 0)
	for depth := 0; ; {
		pos, tok, text := s.Scan()
		if tok == token.RPAREN || tok == token.RBRACK || tok == token.RBRACE {
			depth = max(0, depth-1)
		}
		if tok == token.EOF {
			return append(lexemes, lexeme{Token: token.SEMICOLON})
		}
		lexemes = append(lexemes, lexeme{tok, text, source[file.Offset(pos):], depth})
		if tok == token.LPAREN || tok == token.LBRACK || tok == token.LBRACE {
			depth++
		}
	}
}

// between returns the source from one lexeme up to another.
func between(from, to lexeme) string {
	return strings.TrimSpace(from.rest[:len(from.rest)-len(to.rest)])
}

// A check is a call of exercise.Check.
type check struct{ name, argument string }

func checks(l []lexeme) (found []check) {
	for i := 0; i+7 < len(l); i++ {
		if l[i].text != "exercise" || l[i+2].text != "Check" || l[i+4].Token != token.STRING || l[i+5].Token != token.COMMA {
			continue
		}
		end := i + 6
		for end < len(l)-1 && l[end].depth > l[i+3].depth {
			end++
		}
		name, _ := strconv.Unquote(l[i+4].text) // no exercise is called ""
		found, i = append(found, check{name, strings.TrimSuffix(between(l[i+6], l[end]), ",")}), end
	}
	return found
}

// An item is a declaration, or an assignment.
type item string

// needs returns the names that an item uses and does not declare itself. One that does not parse needs none.
func (it item) needs() (names []string) {
	file, err := parser.ParseFile(token.NewFileSet(), "", "package p;"+string(it), 0)
	if err != nil {
		file, err = parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+string(it)+"\n}", 0)
	}
	if err != nil {
		return nil
	}
	known := map[*ast.Ident]bool{file.Name: true}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			known[node.Sel] = true
		case *ast.Ident:
			if node.Obj == nil && !known[node] { // the parser's own resolution, which needs no types
				names = append(names, node.Name)
			}
		}
	}
	return names
}

// goCode is the items of a notebook so far.
type goCode struct {
	items  []item
	byName map[string][]int // a name's latest declaration, and the methods and assignments that followed
}

func parseGo(source string) *goCode {
	var c goCode
	c.add(lex(source))
	return &c
}

// add cuts lexemes into statements, at the depth of the first. It leaves out func main, and returns its body.
func (c *goCode) add(l []lexeme) (main []lexeme) {
	start := 0
	for i := range l {
		if l[i].Token == token.SEMICOLON && l[i].depth <= l[0].depth || i == len(l)-1 {
			if i > start+5 && l[start].Token == token.FUNC && l[start+1].text == "main" {
				main = l[start+5 : i]
			} else if i > start {
				c.statement(l[start : i+1])
			}
			start = i + 1
		}
	}
	return main
}

// statement takes one, with the lexeme that ends it.
func (c *goCode) statement(l []lexeme) {
	it := item(between(l[0], l[len(l)-1]))
	switch first := l[0].Token; {
	case first == token.IMPORT:
		c.imports(l)
	case first == token.FUNC && l[1].Token == token.LPAREN: // a method goes with its type
		end := slices.IndexFunc(l, func(x lexeme) bool { return x.Token == token.RPAREN || x.Token == token.LBRACK })
		c.put(it, false, l[max(end, 1)-1].text)
	case first == token.FUNC:
		c.put(it, true, l[1].text)
	case first == token.VAR || first == token.CONST || first == token.TYPE:
		names := leadingNames(l[1:])
		for i := 1; l[1].Token == token.LPAREN && i < len(l)-1; i++ {
			if i == 1 || l[i].Token == token.SEMICOLON && l[i].depth == l[0].depth+1 {
				names = append(names, leadingNames(l[i+1:])...)
			}
		}
		c.put(it, true, names...)
	case first == token.IDENT:
		names := leadingNames(l)
		if op := l[min(2*len(names), len(l))-1].Token; op == token.DEFINE || op == token.ASSIGN || op == token.ADD_ASSIGN {
			c.put(it, op == token.DEFINE, names...)
		}
	}
}

// leadingNames returns the list of names that l starts with.
func leadingNames(l []lexeme) (names []string) {
	for i := 0; i < len(l) && l[i].Token == token.IDENT && (i == 0 || l[i-1].Token == token.COMMA); i += 2 {
		names = append(names, l[i].text)
	}
	return names
}

var majorVersion = pattern(`/v\d+$`)

// imports makes an item of each package, so that one which the marker lacks matters only if the answer uses it.
func (c *goCode) imports(l []lexeme) {
	for i, x := range l {
		if imported, err := strconv.Unquote(x.text); x.Token == token.STRING && err == nil {
			name := path.Base(majorVersion().ReplaceAllString(imported, ""))
			if l[i-1].Token == token.IDENT {
				name = l[i-1].text
			}
			c.put(item("import "+name+" "+x.text), true, name)
		}
	}
}

func (c *goCode) put(it item, replaces bool, names ...string) {
	if c.byName == nil {
		c.byName = map[string][]int{}
	}
	for _, name := range names {
		if replaces {
			delete(c.byName, name)
		}
		if name != "_" {
			c.byName[name] = append(slices.Clip(c.byName[name]), len(c.items))
		}
	}
	c.items = append(c.items, it)
}

func (c *goCode) has(name string) bool { return len(c.byName[name]) > 0 }

func (c *goCode) defines(e *mark.Exercise) bool { return c.has(e.Func) }

// functions returns an answer for each exercise whose function is declared.
func (c *goCode) functions(from string) (answers []Answer) {
	for _, e := range exercise.All() {
		if c.defines(e) {
			answers = append(answers, c.answer(e, from, e.Func))
		}
	}
	return answers
}

// answer returns an expression with just the items that it needs.
func (c *goCode) answer(e *mark.Exercise, from, value string) Answer {
	if source, err := strconv.Unquote(value); err == nil && e.Func == "" {
		return Answer{Exercise: e.Name, From: from, Source: strings.TrimPrefix(source, "\n")}
	}
	wanted := item("_ = " + value).needs()
	needed, seen := map[int]bool{}, map[string]bool{}
	for ; len(wanted) > 0; wanted = wanted[1:] {
		if name := wanted[0]; !seen[name] {
			seen[name] = true
			for _, i := range c.byName[name] {
				needed[i], wanted = true, append(wanted, c.items[i].needs()...)
			}
		}
	}
	var imports, rest strings.Builder
	for _, i := range slices.Sorted(maps.Keys(needed)) {
		if text := string(c.items[i]); !strings.HasPrefix(text, "import ") {
			rest.WriteString(text + "\n")
		} else if !isUsual(text) {
			imports.WriteString(text + "\n")
		}
	}
	return Answer{Exercise: e.Name, From: from, Go: imports.String() + rest.String(), Value: value}
}

// isUsual reports whether an import says only what the evaluator assumes: a package of weft's, by its own name.
func isUsual(declaration string) bool {
	words := strings.Fields(declaration)
	return strings.HasPrefix(words[2], `"`+version.Module+"/") && strings.HasSuffix(words[2], "/"+words[1]+`"`)
}
