package bench

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/weft/weft/bench/internal/optable"
)

// Prompt is somewhere that interprets Go, and keeps its variables: the REPL, or a notebook's kernel.
type Prompt struct {
	Name string
	// Start is called only once the compiled ops have been timed, since an interpreter's heap slows the collector.
	Start func() (run func(source string) error, stop func() error, err error)
}

// measure times the plain forward cases of the least and the greatest size, whose operands are in dir.
func (p Prompt) measure(cases []*Case, dir string) error {
	run, stop, err := p.Start()
	if err != nil {
		return err
	}
	for _, size := range []string{tiny, huge} {
		some := slices.DeleteFunc(slices.Clone(cases), func(c *Case) bool { return c.Size.Name != size || c.Backward || c.Layout != contiguous })
		if err == nil && len(some) > 0 {
			err = p.typeLoops(run, some, filepath.Join(dir, size+".npz"))
		}
	}
	return errors.Join(err, stop())
}

// typeLoops enters each case as a loop. Its time includes that of reading the input.
func (p Prompt) typeLoops(run func(string) error, cases []*Case, file string) error {
	var expressions string
	for _, c := range cases {
		expressions += c.Op.Go + "\n"
	}
	err := run(fmt.Sprintf("in, err := tensor.LoadAll(%q)\nif err != nil { panic(err) }\n"+
		`for _, name := range []string{"half", "halfHeads"} { in[name] = in[name].As(tensor.BFloat16).Eval() }`+"\n%s",
		file, optable.Prelude(expressions)))
	for _, c := range cases {
		statement := c.Op.Go + ".Eval()"
		if c.Op.Has('h') {
			statement = "_ = " + c.Op.Go
		}
		if c.Prompts == nil {
			c.Prompts = map[string]float64{}
		}
		if err == nil {
			c.Prompts[p.Name], err = median(1+int(2*wideBatch.Seconds()/c.Time), func(n int) error {
				return run(fmt.Sprintf("{ for range %d { %s }; tensor.DefaultDevice().Synchronize() }\n", n, statement))
			})
		}
	}
	if err != nil {
		return fmt.Errorf("in the %s: %w", p.Name, err)
	}
	return nil
}
