package chapters

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/weft/weft/chapters/internal/site"
	"github.com/weft/weft/evidence"
	"github.com/weft/weft/jupyter"
	"github.com/weft/weft/jupyter/ipynb"
)

// contentsFile is named to come first in a folder, and so to be what `weft lab` opens.
const contentsFile = "0-contents.ipynb"

const contentsHead = `# Contents

Start with chapter 0, in the table below. You need no GPU.

Every output in this book says how it was obtained, and the table counts the cells that carry each label. A cell can carry
several. When you run a cell, your own output and label take the place of the recorded ones.

| Label | Means |
|:--|:--|
| measured | it ran on real hardware, a GPU or a CPU |
| simulated | it ran on weft's simulator, which gives values and counts but never a time |
| compiled-only | it was compiled or disassembled, and not run |

| Chapter | Exercises | Measured<br>(GPU) | Measured<br>(CPU) | Simulated | Compiled<br>only |
|:--|:--|--:|--:|--:|--:|
`

// evidenceColumns are the tests for a label that belongs in each of the table's last columns.
var evidenceColumns = []func(evidence.Label) bool{
	evidence.Label.IsGPU,
	func(l evidence.Label) bool { return l.Kind == evidence.Measured && !l.IsGPU() },
	func(l evidence.Label) bool { return l.Kind == evidence.Simulated },
	func(l evidence.Label) bool { return l.Kind == evidence.CompiledOnly },
}

// pages reads the notebooks that have been built, in the book's order.
func (b *Book) pages() (pages []site.Page, err error) {
	for _, name := range b.names() {
		data, err := fs.ReadFile(b.notebooks, name+".ipynb")
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		nb, err := ipynb.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("%s.ipynb: %w", name, err)
		}
		pages = append(pages, site.Page{Name: name, Notebook: nb})
	}
	return pages, nil
}

// contents makes the contents page from the notebooks' badges alone.
func contents(pages []site.Page) *ipynb.Notebook {
	text, seen := contentsHead, []string{}
	for _, p := range pages {
		counts, exercises := make([]int, len(evidenceColumns)), []string{}
		for _, cell := range p.Cells {
			record, _ := (&recording{outputs: cell.Outputs}).evidence() // Check reports one that is unlabelled
			for i, belongs := range evidenceColumns {
				if slices.ContainsFunc(record.Labels, belongs) {
					counts[i]++
				}
			}
			for _, l := range record.Labels {
				seen = append(seen, "- "+l.String()+"\n")
			}
			if _, rest, ok := strings.Cut(string(cell.Source), "`exercise.Solution(\""); ok && strings.HasPrefix(string(cell.Source), exerciseHeading) {
				name, _, _ := strings.Cut(rest, `"`)
				exercises = append(exercises, name)
			}
		}
		title := strings.NewReplacer("|", `\|`, "[", `\[`, "]", `\]`).Replace(p.Title())
		text += fmt.Sprintf("| [%s](%s.ipynb) | %s |", title, url.PathEscape(p.Name), strings.Join(exercises, ", "))
		for _, n := range counts {
			if n > 0 {
				text += fmt.Sprint(" ", n)
			}
			text += " |"
		}
		text += "\n"
	}
	slices.Sort(seen)
	text += "\n## Where the recordings were made\n\n" + strings.Join(slices.Compact(seen), "")
	nb := ipynb.New(jupyter.LiveKernel, "weft (live)") // Jupyter starts one even for prose, and this is the lighter
	nb.Cells = []ipynb.Cell{{Type: ipynb.Markdown, ID: "contents", Source: ipynb.Text(strings.TrimSpace(text))}}
	return nb
}

// newContents returns the contents page's file, or nil if the one that is there is up to date.
func (b *Book) newContents() ([]byte, error) {
	pages, err := b.pages()
	if err != nil || len(pages) == 0 {
		return nil, err
	}
	file, err := contents(pages).Bytes()
	if old, _ := fs.ReadFile(b.notebooks, contentsFile); err != nil || bytes.Equal(old, file) {
		return nil, err
	}
	return file, nil
}

func (b *Book) writeContents() error {
	file, err := b.newContents()
	if file == nil {
		return err
	}
	return maybe.WriteFile(filepath.Join(b.dir, "notebooks", contentsFile), file, 0o644)
}

func (b *Book) checkContents() error {
	file, err := b.newContents()
	if file != nil {
		err = fmt.Errorf("%s is missing or stale: run `weft book build`", contentsFile)
	}
	return err
}

// Export writes the recorded notebooks into dir as web pages that need no network, with the contents as index.html. It
// runs no cell.
func (b *Book) Export(dir string) error {
	pages, err := b.pages()
	if err != nil {
		return err
	}
	if len(pages) == 0 {
		return errors.New("the book has no notebooks yet: run `weft book build`")
	}
	files, warnings := site.Render(contents(pages), pages)
	for name := range files {
		if old, err := os.ReadFile(filepath.Join(dir, name)); err == nil && !site.Wrote(old) {
			return fmt.Errorf("%s is not from an earlier export, and would be lost: choose another folder", filepath.Join(dir, name))
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, data := range files {
		if err := maybe.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
	}
	for _, warning := range warnings {
		fmt.Fprintln(b.Log, warning)
	}
	fmt.Fprintf(b.Log, "%d pages written; open %s\n", len(files), filepath.Join(dir, site.Index))
	return nil
}
