package chapters

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/weft/weft/chapters/internal/runner"
	"github.com/weft/weft/jupyter/ipynb"
)

// CheckOptions adjust Check.
type CheckOptions struct {
	Gonb bool     // run the cells through Jupyter and gonb
	Live []string // or through the live kernel, which this command starts
}

// Check runs every cell of the chapters with the given IDs, or of all. It fails on an error, on a stale or unlabelled
// output, and on a value that differs from the recording. It changes no file.
func (b *Book) Check(ctx context.Context, o CheckOptions, ids ...string) error {
	chapters, err := b.Chapters(ids...)
	if err != nil {
		return err
	}
	var results *runner.Results
	var errs []error
	if !o.Gonb && o.Live == nil {
		if results, err = b.run(ctx, chapters); err != nil {
			return err
		}
	}
	for _, c := range chapters {
		var ran []runner.Result
		switch {
		case o.Gonb:
			ran, err = b.runInGonb(ctx, c)
		case o.Live != nil:
			ran, err = b.runLive(ctx, o.Live, c)
		default:
			ran = results.Chapters[c.Name]
		}
		if err != nil {
			return errors.Join(append(errs, err)...)
		}
		errs = append(errs, b.check(c, ran))
	}
	if len(ids) == 0 {
		files, _ := fs.Glob(b.notebooks, "*.ipynb") // the pattern is well formed
		for _, file := range files {
			if file != contentsFile && !slices.Contains(b.names(), strings.TrimSuffix(file, ".ipynb")) {
				errs = append(errs, fmt.Errorf("%s: stale notebook: no chapter builds it", file))
			}
		}
		errs = append(errs, b.checkContents())
	}
	return errors.Join(errs...)
}

func (b *Book) check(c *Chapter, results []runner.Result) error {
	fresh, failed := b.recordings(c, results)
	nb, recorded, err := b.recorded(c)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s.ipynb is missing: run `weft book build`", c.Name)
	}
	if err != nil {
		return errors.Join(failed, err)
	}
	code, errs, compared := c.code(), []error{failed}, 0
	for i, cell := range code {
		switch {
		case recorded[i] == nil:
			err = errors.New("stale output: the cell, or a declaration or file before it, changed after it was recorded; run `weft book build`")
		case fresh[i] == nil:
			continue
		default:
			if err = b.holds(recorded[i], fresh[i], code[:i]); err == nil {
				err = b.differs(cell, recorded[i], fresh[i])
			}
		}
		if errs = append(errs, cell.problem(err)); cell.options.Varies == "" {
			compared++
		}
	}
	if !slices.Contains(recorded, nil) {
		errs = append(errs, c.builds(nb, recorded))
	}
	if err := errors.Join(errs...); err != nil {
		fmt.Fprintf(b.Log, "%s FAILED\n", c.Name)
		return err
	}
	fmt.Fprintf(b.Log, "%s ok: %d cells ran, %d compared with the recording; %d were recorded on a GPU\n", c.Name, len(code), compared, onGPU(recorded))
	return nil
}

// builds checks that a notebook is the one that the chapter makes of its recordings: the same prose, code and tags.
func (c *Chapter) builds(nb *ipynb.Notebook, recordings []*recording) error {
	want, err := c.notebookFile(recordings)
	if err != nil {
		return err
	}
	if got, err := nb.Bytes(); err != nil || bytes.Equal(got, want) {
		return err
	}
	place, problem := c.Name+".md", "stale notebook: its cells or metadata are not the chapter's"
	for i, cell := range c.Cells[:min(len(c.Cells), len(nb.Cells))] {
		if string(nb.Cells[i].Source) != cell.Source {
			place, problem = cell.Place, "stale notebook: its text is not the chapter's"
			break
		}
		if !cell.Code {
			continue
		}
		if tags, kinds := nb.Cells[i].Tags(), recordings[0].kinds(); !slices.Equal(tags, kinds) {
			place, problem = cell.Place, fmt.Sprintf("unlabelled output: its tags are %v, but its badge says %v", tags, kinds)
			break
		}
		recordings = recordings[1:]
	}
	return fmt.Errorf("%s: %s; run `weft book build`", place, problem)
}
