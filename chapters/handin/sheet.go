package handin

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/show"
)

// Sheet is a class's marks.
type Sheet struct {
	Exercises []*mark.Exercise
	Rows      []Row
}

// Row is one student's, with a mark for each of the sheet's exercises.
type Row struct {
	Name  string
	Marks []Mark
	Notes []string
}

// Count returns how many of the marks are the given verdict.
func (r Row) Count(v mark.Verdict) (n int) {
	for _, m := range r.Marks {
		if m.Verdict == v {
			n++
		}
	}
	return n
}

func evidenceOf(rows ...Row) []string {
	var labels []string
	for _, r := range rows {
		for _, m := range r.Marks {
			labels = append(labels, m.Evidence...)
		}
	}
	slices.Sort(labels)
	return slices.Compact(labels)
}

// maxNotes keeps a folder of photographs from filling the table.
const maxNotes = 5

func (r Row) notes() []string {
	if len(r.Notes) > maxNotes {
		return append(slices.Clone(r.Notes[:maxNotes]), fmt.Sprintf("and %d more", len(r.Notes)-maxNotes))
	}
	return r.Notes
}

// WriteCSV writes a row for each student, with a column for each exercise.
func (s *Sheet) WriteCSV(w io.Writer) error {
	rows := [][]string{{"hand-in", "passed", "of"}}
	for _, e := range s.Exercises {
		rows[0] = append(rows[0], e.Name)
	}
	rows[0] = append(rows[0], "notes", "evidence")
	for _, r := range s.Rows {
		row := []string{asText(r.Name), fmt.Sprint(r.Count(mark.Passed)), fmt.Sprint(len(s.Exercises))}
		for _, m := range r.Marks {
			row = append(row, string(m.Verdict))
		}
		rows = append(rows, append(row, asText(strings.Join(r.notes(), " | ")), strings.Join(evidenceOf(r), " | ")))
	}
	if _, err := io.WriteString(w, "\uFEFF"); err != nil { // or Excel misreads every accent
		return err
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// A spreadsheet that parts fields at semicolons ignores the quotes around a field, so a formula could start after one.
var formula = pattern(`(^|;)([\s"]*[=+\-@＝＋－＠])`)

// asText keeps a spreadsheet from taking a student's words for a formula.
func asText(s string) string {
	return formula().ReplaceAllString(strings.ReplaceAll(harmless(s), "\n", " "), "$1'$2")
}

// harmless replaces what a terminal would act on.
func harmless(s string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return ' '
		}
		return r
	}, s)
}

// gridColumns is the most exercises that get a column each in a terminal.
const gridColumns = 5

// WriteTable writes the marks for a terminal, and under them the notes and the evidence.
func (s *Sheet) WriteTable(w io.Writer) error {
	header, asGrid := []string{"hand-in", "passed"}, len(s.Exercises) <= gridColumns
	var rows [][]string
	var below strings.Builder
	for _, r := range s.Rows {
		row := []string{harmless(r.Name), fmt.Sprintf("%d of %d", r.Count(mark.Passed), len(s.Exercises))}
		var failed []string
		for i, m := range r.Marks {
			if asGrid {
				row = append(row, string(m.Verdict))
			} else if m.Verdict != mark.Passed && m.Verdict != Untouched {
				failed = append(failed, fmt.Sprintf("%s: %s", s.Exercises[i].Name, m.Verdict))
			}
		}
		if !asGrid {
			row = append(row, strings.Join(failed, "\n"))
		}
		rows = append(rows, row)
		for _, note := range r.notes() {
			fmt.Fprintf(&below, "%s: %s\n", r.Name, note)
		}
	}
	if asGrid {
		for _, e := range s.Exercises {
			header = append(header, e.Name)
		}
	} else {
		header = append(header, "attempted and not passed")
	}
	for _, label := range evidenceOf(s.Rows...) {
		fmt.Fprintf(&below, "[%s]\n", label)
	}
	for part := range slices.Chunk(rows, 1000) { // a longer table would leave rows out
		if err := show.WriteTable(w, header, part); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, harmless(below.String()))
	return err
}

// WriteReasons explains each attempt that did not pass.
func (s *Sheet) WriteReasons(w io.Writer) error {
	var text strings.Builder
	for _, r := range s.Rows {
		for i, m := range r.Marks {
			if m.Verdict != mark.Passed && m.Verdict != Untouched {
				fmt.Fprintf(&text, "── %s: %s, from %s\n%s\n\n", r.Name, s.Exercises[i].Name, m.From, strings.TrimSpace(m.Why))
			}
		}
	}
	_, err := io.WriteString(w, harmless(text.String()))
	return err
}
