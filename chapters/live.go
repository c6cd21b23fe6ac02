package chapters

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/weft/weft/chapters/internal/runner"
	"github.com/weft/weft/jupyter/live/client"
)

// runLive gives the cells of the chapter's notebook to a fresh live kernel, in an empty folder.
func (b *Book) runLive(ctx context.Context, kernel []string, c *Chapter) (results []runner.Result, err error) {
	err = inScratch(ctx, func(dir string) (err error) {
		cmd := b.prepare(exec.CommandContext(ctx, kernel[0], kernel[1:]...))
		cmd.Dir, cmd.Stderr = dir, os.Stderr
		live, err := client.Start(ctx, cmd)
		if err != nil {
			return err
		}
		defer func() { err = errors.Join(err, live.Close()) }()
		for _, cell := range c.code() {
			limited, cancel := context.WithTimeout(ctx, b.Timeout)
			outputs, err := live.Execute(limited, cell.Source)
			cancel()
			if _, failed := errors.AsType[*client.CellError](err); err != nil && !failed { // a cell's failure is in its outputs
				return fmt.Errorf("%s: %w", cell.Place, err)
			}
			results = append(results, gonbResult(cell, outputs))
		}
		return nil
	})
	return results, err
}
