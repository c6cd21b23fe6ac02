package chapters

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/weft/weft/chapters/internal/cells"
	"github.com/weft/weft/chapters/internal/linker"
	"github.com/weft/weft/chapters/internal/runner"
	"github.com/weft/weft/internal/version"
	"github.com/weft/weft/jupyter"
)

// Pack compiles the cells of the chapters with the given IDs, or of all, into one binary. On a machine with no Go or
// Jupyter, that runs each cell in a fresh process and writes a results file, which Build takes back.
func (b *Book) Pack(ctx context.Context, binary string, ids ...string) error {
	chapters, err := b.Chapters(ids...)
	if err == nil {
		err = b.pack(ctx, binary, chapters)
	}
	if err == nil {
		fmt.Fprintf(b.Log, "Run `%s results.json` on the GPU machine, then `weft book build --from results.json` here.\n", binary)
	}
	return err
}

func (b *Book) pack(ctx context.Context, binary string, chapters []*Chapter) error {
	binary, err := filepath.Abs(binary)
	if err != nil {
		return err
	}
	plan := runner.Plan{Timeout: b.Timeout}
	var programs []*cells.Program
	for _, c := range chapters {
		planned := runner.Chapter{Name: c.Name}
		for _, cell := range c.code() {
			steps := slices.Clone(cell.run.Steps)
			if cell.run.Program != nil {
				steps = append(steps, runner.Step{Kind: runner.Program, Args: cell.run.Args, Text: strconv.Itoa(len(programs))})
				programs = append(programs, cell.run.Program)
			}
			planned.Cells = append(planned.Cells, runner.Cell{Place: cell.Place, Hash: cell.run.Hash, Steps: steps, Alone: cell.options.Varies != ""})
		}
		plan.Chapters = append(plan.Chapters, planned)
	}
	return inScratch(ctx, func(dir string) error {
		workspace, err := jupyter.NewWorkspace(ctx, dir)
		if err != nil {
			return err
		}
		if err := os.MkdirAll(filepath.Dir(binary), 0o755); err != nil {
			return err
		}
		return linker.Link(ctx, workspace.Go, dir, plan, programs, binary)
	})
}

// run runs the chapters here, through the same binary that a GPU machine gets.
func (b *Book) run(ctx context.Context, chapters []*Chapter) (results *runner.Results, err error) {
	err = inScratch(ctx, func(dir string) error {
		binary, file := filepath.Join(dir, "cells"), filepath.Join(dir, "results.json")
		if err := b.pack(ctx, binary, chapters); err != nil {
			return err
		}
		said, failed := b.prepare(exec.CommandContext(ctx, binary, file)).CombinedOutput()
		if results, err = readResults(file); err != nil { // a cell that fails is in the results
			return fmt.Errorf("running the cells: %w\n%s", errors.Join(failed, err), said)
		}
		return nil
	})
	return results, err
}

// prepare gives a command that runs cells the book's device, and the chance to end its own children when cancelled.
func (b *Book) prepare(cmd *exec.Cmd) *exec.Cmd {
	if b.Device != "" {
		cmd.Env = append(cmd.Environ(), "WEFT_DEVICE="+b.Device)
	}
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 10*time.Second
	return cmd
}

func readResults(path string) (*runner.Results, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var results runner.Results
	switch err := json.Unmarshal(data, &results); {
	case err != nil:
		return nil, fmt.Errorf("%s is not a whole results file: %w", path, err)
	case results.Chapters == nil:
		return nil, fmt.Errorf("%s is not a results file: it lists no chapters", path)
	case results.Weft != version.Number:
		return nil, fmt.Errorf("%s is stale: weft %s made it, and this is %s; pack and run the cells again", path, results.Weft, version.Number)
	}
	return &results, nil
}

// recordings turns a chapter's results into a recording for each code cell. One that cannot be had is nil, and the error
// says why.
func (b *Book) recordings(c *Chapter, results []runner.Result) ([]*recording, error) {
	code := c.code()
	recordings := make([]*recording, len(code))
	if len(results) != len(code) {
		return recordings, fmt.Errorf("%s.md: stale results: they are of %d cells, and the chapter has %d; pack and run it again",
			c.Name, len(results), len(code))
	}
	var errs []error
	var writers []string
	for i, result := range results {
		r := &recording{Hash: result.Hash, After: slices.Clone(writers), outputs: result.Outputs}
		r.Seal = r.seal()
		var err error
		switch {
		case result.Hash != code[i].run.Hash:
			err = errors.New("stale results: the cell, or a declaration or file before it, changed after it was packed")
		case result.Error != "":
			err = errors.New("the cell failed: " + result.Error)
		default:
			err = b.holds(r, r, code[:i])
		}
		if err == nil {
			recordings[i] = r
		}
		if errs = append(errs, code[i].problem(err)); result.Wrote {
			writers = append(writers, code[i].run.Hash)
		}
	}
	return recordings, errors.Join(errs...)
}

// problem says where an error is. It passes nil through.
func (c *Cell) problem(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Place, err)
}

func inScratch(ctx context.Context, work func(dir string) error) error {
	dir, err := os.MkdirTemp("", "weft-book")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	if err = work(dir); err != nil && ctx.Err() != nil {
		return errors.New("interrupted") // whatever else failed did so because of that
	}
	return err
}
