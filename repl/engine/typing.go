package engine

import (
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// itemsOf cuts text that is only being looked at.
func (s *Session) itemsOf(text string, use func([]*item)) error {
	n := s.add(Input{Text: text})
	defer func() {
		s.inputsMu.Lock()
		defer s.inputsMu.Unlock()
		s.inputs = s.inputs[:n]
	}()
	items, err := s.split(n)
	if err == nil {
		use(items)
	}
	return err
}

// Parses reports whether text is free of syntax errors.
func (s *Session) Parses(text string) bool { return s.itemsOf(text, func([]*item) {}) == nil }

var declaresVariable = regexp.MustCompile(`^\s*(var\s|[\pL\d_, ]+:=)`)

// assume adds to the scope the variables that the finished lines of text declare, at any depth, until undo is called.
// So a variable's methods can be completed before its cell has run.
func (s *Session) assume(text string) (undo func()) {
	const lookBack = 200
	before, lines := s.scope, strings.Split(text, "\n")
	lines = lines[max(0, len(lines)-1-lookBack) : len(lines)-1]
	for i, line := range lines {
		if !declaresVariable.MatchString(line) {
			continue
		}
		length := 1 + slices.IndexFunc(lines[i:], new(Lines).Add)
		_ = s.itemsOf(strings.Join(lines[i:i+length], "\n"), func(items []*item) { // what does not compile declares nothing
			if items = slices.DeleteFunc(items, func(it *item) bool { return it.keyword != token.ILLEGAL && it.keyword != token.VAR }); len(items) == 0 {
				return
			}
			if body, err := s.planStatements(s.scope, items, false); err == nil {
				s.scope = s.scope.with(body.declared(nil))
			}
		})
	}
	return func() { s.scope = before }
}

var restOfName = regexp.MustCompile(`^[\pL\d_]*`)

// DescribeAt explains the name at a cursor, or else the function whose arguments the cursor is among. Nothing is run.
func (s *Session) DescribeAt(before, after string) (d Description, found bool) {
	defer s.assume(before)()
	text := before + restOfName.FindString(after)
	ends := []int{len(text)}
	lexemes := lex(text, 0, nil)
	if len(lexemes) > 0 {
		depth := lexemes[len(lexemes)-1].depth
		for _, l := range slices.Backward(lexemes) {
			if l.tok == token.LPAREN && l.depth == depth {
				ends, depth = append(ends, l.offset), depth-1
			}
		}
	}
	for _, end := range ends {
		if d, err := s.Describe(strings.TrimSpace(lastOperand(text[:end]))); err == nil {
			return d, true
		}
	}
	return Description{}, false
}
