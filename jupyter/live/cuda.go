package live

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/google/shlex"

	"github.com/weft/weft/cudakern/program"
	"github.com/weft/weft/repl/shell"
)

// runCUDA runs a %%cuda cell: as a whole program if it has a main, and otherwise as the REPL's :cuda would.
func (k *kernel) runCUDA(ctx context.Context, args []string, source string) error {
	if !shell.HasMain(source) {
		if len(args) > 0 {
			return errors.New("the words after %%cuda are for a whole program, and this cell has no main")
		}
		return k.shell.CompileCUDA(source)
	}
	flags := flag.NewFlagSet("%%cuda", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	report, nvcc, limit := flags.Bool("report", false, ""), flags.String("nvcc", "", ""), flags.Uint("limit", 0, "")
	if err := flags.Parse(args); err != nil {
		return fmt.Errorf("%w; usage: %%%%cuda [--report] [--nvcc \"WORDS\"] [--limit N] [-- ARGS]", err)
	}
	words, err := shlex.Split(*nvcc)
	if err != nil {
		return fmt.Errorf("--nvcc: %w", err)
	}
	options := []program.Option{
		program.Context(ctx), program.Name("cell.cu"), program.Flags(words...), program.Limit(int64(*limit)),
		program.Args(flags.Args()...), program.Streams(nil, os.Stdout, os.Stderr),
	}
	if *report {
		options = append(options, program.Report())
	}
	result, err := program.Run(source, options...)
	if err == nil && result.Status != 0 {
		return fmt.Errorf("the program ended with status %d", result.Status)
	}
	return err
}
