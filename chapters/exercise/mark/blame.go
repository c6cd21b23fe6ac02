package mark

import (
	"fmt"
	"html"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/gpu/sim/report"
	"github.com/weft/weft/show"
)

// replay runs a launch again from the same inputs, and shows see each access to a buffer. Only a wrong answer pays for this.
func (l *launch) replay(buffer string, see func(report.Access)) {
	_, _, _ = l.run(io.Discard, cudakern.Trace(func(a report.Access) { // it fails as it did before
		if a.Buffer == buffer {
			see(a)
		}
	}))
}

// writers returns the thread that last wrote each element of a buffer.
func (l *launch) writers(b *buffer) map[int]report.Site {
	sites, size := map[int]report.Site{}, b.want.DType().Size()
	l.replay(b.name, func(a report.Access) {
		for at := int(a.Offset); a.Write && at < int(a.Offset)+a.Width; at += size {
			sites[at/size] = a.Site
		}
	})
	return sites
}

// drawFinding draws the elements around a finding, with the threads that reached for each. b is nil for memory that is no
// argument, such as a shared array; then only the threads of the finding's own blocks are drawn.
func (l *launch) drawFinding(f report.Finding, b *buffer) (pictures []show.Output) {
	const reach, mostThreads = 3, 3 // elements on each side, and threads for each
	var near []report.Access
	size, repeats := 0, map[report.Access]int{}
	l.replay(f.Buffer, func(a report.Access) {
		ours := b != nil || a.Block == f.Block || f.Other != nil && a.Block == f.Other.Block
		if !ours || max(a.Offset-f.Offset, f.Offset-a.Offset) > int64(reach*a.Width) {
			return
		}
		if a.Offset == f.Offset {
			size = a.Width
		}
		kind := report.Access{Offset: a.Offset, Write: a.Write}
		a.Position = report.Position{}
		if (repeats[kind] <= mostThreads || blamed(f, a.Site)) && !slices.Contains(near, a) {
			near = append(near, a)
			repeats[kind]++
		}
	})
	if size == 0 {
		return nil
	}
	if b != nil {
		size = b.want.DType().Size()
	}
	at := floorDiv(f.Offset, size)
	from, to := at-reach, at+reach
	if at >= 0 {
		from = max(0, from)
	}
	rows := [][]cell{{labelled("element")}}
	outside := func(i int64) bool {
		return i < 0 || b != nil && i >= int64(b.want.Len()) || b == nil && f.Kind == report.OutOfBounds && at >= 0 && i >= at
	}
	for i := from; i <= to; i++ {
		if rows[0] = append(rows[0], labelled("%d", i)); b != nil && outside(i) {
			rows[0][len(rows[0])-1] = labelled("(%d)", i)
		}
	}
	for _, write := range []bool{true, false} {
		var columns [][]cell
		depth := 0
		for i := from; i <= to; i++ {
			var column []cell
			for _, a := range near {
				if a.Write != write || floorDiv(a.Offset, size) != i {
					continue
				}
				c := cell{fmt.Sprintf("b%s t%s", trimmed(a.Block, 0), trimmed(a.Thread, 0)), used}
				if i == at && blamed(f, a.Site) || outside(i) {
					c.tone = bad
				}
				column = append(column, c)
			}
			if len(column) > mostThreads {
				slices.SortStableFunc(column, func(a, b cell) int { return int(a.tone) - int(b.tone) }) // the blamed come first
				column = append(column[:mostThreads], cell{"…", used})
			}
			columns, depth = append(columns, column), max(depth, len(column))
		}
		for d := range depth {
			row := []cell{labelled("")}
			if d == 0 {
				row[0].text = map[bool]string{true: "written by", false: "read by"}[write]
			}
			for _, column := range columns {
				if row = append(row, cell{"·", idle}); d < len(column) {
					row[len(row)-1] = column[d]
				}
			}
			rows = append(rows, row)
		}
	}
	caption := "Who touched " + f.Buffer + " (b1 t3 is thread 3 of block 1)."
	if b != nil && (outside(from) || outside(to)) {
		caption += fmt.Sprintf(" Its last element is %d; those in brackets do not exist.", b.want.Len()-1)
	}
	return []show.Output{drawCells(caption, rows)}
}

func blamed(f report.Finding, s report.Site) bool {
	same := func(o report.Site) bool { return o.Block == s.Block && o.Thread == s.Thread }
	return same(f.Site) || f.Other != nil && same(*f.Other)
}

func floorDiv(offset int64, size int) int64 {
	if offset < 0 {
		offset -= int64(size - 1)
	}
	return offset / int64(size)
}

// excerpt shows the answer's lines at some sites, each with the thread that was there.
func (t *Trial) excerpt(sites ...report.Site) (pictures []show.Output) {
	source := strings.Split(t.attempt.answer.(string), "\n")
	for _, s := range sites {
		if filepath.Base(s.File) != t.attempt.file() || s.Line < 1 || s.Line > len(source) {
			continue
		}
		line := fmt.Sprintf("%3d │ %s", s.Line, report.Line{Source: source[s.Line-1]}.Excerpt(100))
		pictures = append(pictures, show.Output{
			Text: line + "  ← " + s.Who(),
			HTML: fmt.Sprintf(`<div style="margin:2px 0"><span style="font-family:monospace;white-space:pre-wrap;padding:2px 6px;`+
				`background-color:rgba(%s,0.15)">%s</span> <span style="%s">← %s</span></div>`, red, html.EscapeString(line), label.style(), s.Who()),
		})
	}
	return pictures
}
