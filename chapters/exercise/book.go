package exercise

import (
	"embed"
	"fmt"
	"strings"
	"sync"

	"github.com/weft/weft/chapters/exercise/mark"
)

//go:embed text
var text embed.FS

// All returns the exercises in the book's order.
func All() []*mark.Exercise { return all() }

var all = sync.OnceValue(func() (list []*mark.Exercise) {
	for _, chapter := range []struct {
		id        string
		exercises []*mark.Exercise
	}{
		{"00", chapter00()},
		{"01", chapter01()},
		{"02", chapter02()},
		{"03", chapter03()},
		{"04", chapter04()},
		{"05", chapter05()},
		{"06", chapter06()},
		{"07", chapter07()},
		{"08", chapter08()},
		{"09", chapter09()},
		{"10", chapter10()},
		{"11", chapter11()},
		{"12", chapter12()},
		{"13", chapter13()},
		{"14", chapter14()},
		{"15", chapter15()},
		{"16", chapter16()},
		{"17", chapter17()},
		{"18", chapter18()},
		{"19", chapter19()},
		{"20", chapter20()},
		{"21", chapter21()},
		{"22", chapter22()},
		{"a", appendixA()},
		{"b", appendixB()},
		{"c", appendixC()},
		{"d", appendixD()},
	} {
		for _, e := range chapter.exercises {
			e.Chapter = chapter.id
			load(e)
			list = append(list, e)
		}
	}
	return list
})

// load fills in an exercise's text. A missing file leaves its part empty, which the tests refuse.
func load(e *mark.Exercise) {
	read := func(ending string) string {
		data, _ := text.ReadFile(fmt.Sprintf("text/%s/%s.%s", e.Chapter, e.Name, ending))
		return string(data)
	}
	language := "cu"
	if e.Func != "" {
		language = "go.txt"
	}
	e.Starter, e.Solution = read("starter."+language), read("solution."+language)
	title, rest, _ := strings.Cut(read("md"), "\n")
	statement, hint, _ := strings.Cut(rest, "\n## Hint\n")
	e.Title, e.Statement, e.Hint = strings.TrimPrefix(title, "# "), strings.TrimSpace(statement), strings.TrimSpace(hint)
}
