package main

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/weft/weft/bench"
	"github.com/weft/weft/jupyter/live/client"
	"github.com/weft/weft/repl/engine"
	"github.com/weft/weft/repl/shell"
	"github.com/weft/weft/show"
	"github.com/weft/weft/tensor"
)

// worstShown is how many cases of the wide benchmark are printed.
const worstShown = 25

func (b *benchCmd) runWide(ctx context.Context) error {
	wide := bench.Wide{Ops: b.Work, Sizes: b.Sizes}
	if b.PyTorch != "" {
		wide.PyTorch = &bench.Library{Name: bench.PyTorch, Python: b.PyTorch}
	}
	if b.Prompts {
		wide.Prompts = []bench.Prompt{notebookPrompt(ctx), replPrompt(ctx)}
	}
	cases, version, err := wide.Run(ctx)
	if len(cases) == 0 || cases[len(cases)-1].Time == 0 {
		return err
	}
	header, rows := bench.Ranking(cases)
	if b.CSV != "" {
		var text strings.Builder
		err = errors.Join(err, csv.NewWriter(&text).WriteAll(append([][]string{header}, rows...)), os.WriteFile(b.CSV, []byte(text.String()), 0o644))
	}
	label := tensor.DefaultDevice().Label().String()
	if version != "" {
		rows, label = rows[:min(len(rows), worstShown)], label+"; PyTorch "+version
	}
	write := func(header []string, rows [][]string) {
		if len(rows) > 0 {
			err = errors.Join(err, show.WriteTable(os.Stdout, header, rows))
		}
	}
	write(header, rows)
	write(bench.Growth(cases))
	write(bench.Summary(cases))
	fmt.Println(label)
	return err
}

func replPrompt(ctx context.Context) bench.Prompt {
	return bench.Prompt{Name: "REPL", Start: func() (func(string) error, func() error, error) {
		sh, err := shell.New(engine.Options{Packages: packages(), Report: func(err error) { fmt.Fprintln(os.Stderr, err) }})
		run := func(source string) error { return sh.Run(ctx, "bench", strings.NewReader(source), nil) }
		return run, func() error { return run(":reset\n") }, err
	}}
}

func notebookPrompt(ctx context.Context) bench.Prompt {
	return bench.Prompt{Name: "notebook", Start: func() (func(string) error, func() error, error) {
		self, err := os.Executable()
		if err != nil {
			return nil, nil, err
		}
		start := exec.Command(self, "kernel")
		start.Env = append(os.Environ(), "WEFT_DEVICE="+tensor.DefaultDevice().String())
		kernel, err := client.Start(ctx, start)
		return func(source string) error { _, err := kernel.Execute(ctx, source); return err }, kernel.Close, err
	}}
}
