package engine

import (
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/types/typeutil"
)

// Complete returns the word at the end of text and, in order, the names that it may be the start of. After a dot those
// are a package's members, or the fields and methods of what precedes it, which is type-checked and not run.
func (s *Session) Complete(text string) (word string, names []string) {
	before := strings.TrimRightFunc(text, func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) })
	word = text[len(before):]
	inLiteral := false
	lexemes := lex(text+" ", scanner.ScanComments, func(_ token.Position, message string) {
		inLiteral = inLiteral || strings.Contains(message, "not terminated")
	})
	if inLiteral || slices.ContainsFunc(lexemes, func(l lexeme) bool { return l.tok == token.COMMENT && l.offset+len(l.lit) > len(text) }) {
		return word, nil
	}
	if operand, ok := strings.CutSuffix(before, "."); ok {
		defer s.assume(operand)()
		names = s.membersOf(lastOperand(operand))
	} else {
		names = slices.Concat(slices.Collect(maps.Keys(s.scope.names)), types.Universe.Names())
		for _, p := range s.packages {
			names = append(names, p.Name())
		}
		for keyword := token.BREAK; keyword.IsKeyword(); keyword++ {
			names = append(names, keyword.String())
		}
		for _, l := range lexemes { // the locals of a function that is still being typed
			if l.tok == token.IDENT && l.offset < len(before) {
				names = append(names, l.lit)
			}
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, word) })
	slices.Sort(names)
	return word, slices.Compact(names)
}

// lastOperand returns the operand that ends text, such as a.b(1)[2].
func lastOperand(text string) string {
	lexemes := lex(text, 0, nil)
	if len(lexemes) == 0 {
		return ""
	}
	lexemes = lexemes[:len(lexemes)-1] // the semicolon that the scanner adds
	start, open := len(text), 0
	next := token.PERIOD
	for _, l := range slices.Backward(lexemes) {
		opensNext := next == token.LPAREN || next == token.LBRACK || next == token.LBRACE
		switch {
		case l.tok == token.RPAREN || l.tok == token.RBRACK || l.tok == token.RBRACE:
			if open == 0 && !opensNext && next != token.PERIOD {
				return text[start:]
			}
			open++
		case open > 0:
			if l.tok == token.LPAREN || l.tok == token.LBRACK || l.tok == token.LBRACE {
				open--
			}
		case l.tok == token.PERIOD, l.tok == token.IDENT && (opensNext || next == token.PERIOD):
		default:
			return text[start:]
		}
		start, next = l.offset, l.tok
	}
	return text[start:]
}

func (s *Session) membersOf(operand string) (names []string) {
	m, err := s.understand(operand)
	if err != nil {
		return nil
	}
	if m.pkg != nil {
		return exported(m.pkg)
	}
	add := func(obj types.Object) {
		if obj.Exported() || obj.Pkg() != nil && obj.Pkg().Path() == "main" {
			names = append(names, obj.Name())
		}
	}
	for _, method := range typeutil.IntuitiveMethodSet(m.Type, nil) {
		add(method.Obj())
	}
	seen := map[types.Type]bool{}
	for queue := []types.Type{m.Type}; len(queue) > 0; queue = queue[1:] {
		fields, ok := indirect(queue[0]).Underlying().(*types.Struct)
		if !ok || seen[fields] {
			continue
		}
		seen[fields] = true
		for field := range fields.Fields() {
			if add(field); field.Embedded() {
				queue = append(queue, field.Type())
			}
		}
	}
	return names
}
