package chapters

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"github.com/weft/weft/chapters/internal/runner"
)

// BuildOptions adjust Build.
type BuildOptions struct {
	From  string // a results file from a packed binary, to use instead of running the cells here
	Fresh bool   // discard every earlier recording, a GPU's too
}

// Build writes the notebooks of the chapters with the given IDs: by default all, or all that the results file has. A
// chapter in which anything fails keeps its old notebook.
func (b *Book) Build(ctx context.Context, o BuildOptions, ids ...string) error {
	if b.dir == "" {
		return errors.New("there is no book to build here: run this in a checkout of weft, or name a folder that has chapters/ with --dir")
	}
	var results *runner.Results
	var err error
	if o.From != "" {
		if results, err = readResults(o.From); err != nil {
			return err
		}
		if len(ids) == 0 {
			for name := range results.Chapters {
				ids = append(ids, name+".md")
			}
		}
	}
	chapters, err := b.Chapters(ids...)
	if err == nil && results == nil {
		results, err = b.run(ctx, chapters)
	}
	if err != nil {
		return err
	}
	var errs []error
	for _, c := range chapters {
		if ran, ok := results.Chapters[c.Name]; ok {
			errs = append(errs, b.build(c, ran, o))
		} else {
			errs = append(errs, fmt.Errorf("%s has no results for %s", o.From, c.Name))
		}
	}
	return errors.Join(append(errs, b.writeContents())...)
}

func (b *Book) build(c *Chapter, results []runner.Result, o BuildOptions) error {
	recordings, err := b.recordings(c, results)
	if err != nil {
		return err
	}
	kept := 0
	if !o.Fresh {
		if kept, err = b.keep(c, recordings, o.From != ""); err != nil {
			return err
		}
	}
	file, err := c.notebookFile(recordings)
	if err != nil {
		return err
	}
	path, verb := filepath.Join(b.dir, "notebooks", c.Name+".ipynb"), "unchanged"
	if old, _ := os.ReadFile(path); !bytes.Equal(old, file) {
		verb = "written"
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), maybe.WriteFile(path, file, 0o644)); err != nil {
			return err
		}
	}
	fmt.Fprintf(b.Log, "%s.ipynb %s: %d cells, %d kept from before, %d measured on a GPU\n", c.Name, verb, len(recordings), kept, onGPU(recordings))
	return nil
}

// keep puts back each earlier recording that is better than the fresh one, or as good, and counts them. One that is only
// as good stays so that a rebuild changes no byte, unless the fresh ones were asked for.
func (b *Book) keep(c *Chapter, recordings []*recording, askedFor bool) (kept int, err error) {
	_, before, err := b.recorded(c)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	} else if err != nil {
		return 0, fmt.Errorf("%w; restore it, or build with --fresh to discard its recordings", err)
	}
	code, hadGPU := c.code(), onGPU(recordings) > 0
	askedFor = askedFor || hadGPU && onGPU(before) == 0 // a first run with a card also replaces what said there was none
	for i, old := range before {
		fresh := recordings[i]
		if old == nil {
			continue
		}
		if err := b.holds(old, fresh, code[:i]); err != nil {
			if old.onGPU() && !fresh.onGPU() {
				fmt.Fprintf(b.Log, "%v; the GPU's recording is replaced\n", code[i].problem(err))
			}
			continue
		}
		difference := b.differs(code[i], old, fresh)
		better := old.onGPU() && !hadGPU
		asGood := difference == nil && !askedFor && (!hadGPU || old.onGPU() == fresh.onGPU()) && slices.Equal(old.kinds(), fresh.kinds())
		if better && difference != nil {
			fmt.Fprintf(b.Log, "%v\n    the GPU's recording is kept, and `weft book check` will fail; --fresh discards it\n", code[i].problem(difference))
		}
		if better || asGood {
			recordings[i] = old
			kept++
		}
	}
	return kept, nil
}

func onGPU(recordings []*recording) (n int) {
	for _, r := range recordings {
		if r != nil && r.onGPU() {
			n++
		}
	}
	return n
}
