package chapters

import (
	"fmt"
	"strings"

	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/internal/version"
)

const exerciseHeading = "### Exercise: "

// exercise expands a block such as "```exercise guard" into the exercise's statement, and a cell that holds its starter.
func (p *parser) exercise(name string, opening, closing int) error {
	e, err := exercise.Find(name)
	if err != nil {
		return fmt.Errorf("%s: %w", p.place(opening), err)
	}
	p.proseUntil(opening)
	prose := fmt.Sprintf(exerciseHeading+"%s\n\n%s\n\n<details><summary>Hint</summary>\n\n%s\n\nFor an answer, run `exercise.Solution(%q)` in a cell, after `%%%%`.\n\n</details>",
		e.Title, e.Statement, e.Hint, e.Name)
	p.chapter.Cells = append(p.chapter.Cells, &Cell{Source: prose, Place: p.place(opening), Exercise: e.Name})
	return p.code(&Cell{Exercise: e.Name}, strings.Split(starterCell(e), "\n"), opening, closing)
}

func starterCell(e *mark.Exercise) string {
	imports := fmt.Sprintf("import %q\n\n", version.Module+"/chapters/exercise")
	if e.Func != "" {
		return fmt.Sprintf("%s%s\n%%%%\nexercise.Check(%q, %s)", imports, e.Starter, e.Name, e.Func)
	}
	return fmt.Sprintf("%s%%%%\nexercise.Check(%q, `\n%s`)", imports, e.Name, e.Starter)
}
