package shell

import (
	"errors"
	"regexp"
	"strings"

	"github.com/weft/weft/repl/engine"
)

const launchAdvice = "from Go, launch with kernel.Launch(cudakern.Grid(blocks), cudakern.Block(threads), arguments…)"

// habits are what someone used to another language types, by the error that Go gives for it.
var habits = []struct {
	message *regexp.Regexp
	advice  string
}{
	{regexp.MustCompile(`^undefined: (exit|quit)$`), "to leave, type :quit or Ctrl-D"},
	{regexp.MustCompile(`^undefined: help$`), "for help, type :help"},
	{regexp.MustCompile(`^invalid operation: .*(operator \S+ not defined on|mismatched types) .*\*tensor\.Tensor`),
		"a tensor's arithmetic is in methods, as in x.Mul(2).Add(y)"},
	{regexp.MustCompile(`^cannot (index|slice) .*\*tensor\.Tensor\)$`), "use Index(axis, i) or Slice(axis, start, stop)"},
	{regexp.MustCompile(`^(invalid argument: .*\*tensor\.Tensor\) for built-in len|cannot range over .*\*tensor\.Tensor\))$`),
		"Shape() gives a tensor's sizes, and Index(axis, i) its parts"},
	{regexp.MustCompile(`^invalid operation: cannot call .*\*cudakern\.Kernel|^cannot use .* as cudakern\.(Grid|Block)Size value`), launchAdvice},
	{regexp.MustCompile(`^invalid operation: cannot indirect .*\(untyped (int|float) constant`), "for a power, use math.Pow or a tensor's Pow"},
	{regexp.MustCompile(`^syntax error: expected statement, found 'else'$`), "else goes on the line of the brace before it, as in } else {"},
	{regexp.MustCompile(`^syntax error: expected statement, found '\.'$`), "to continue a chain of calls, end the line before with the dot"},
	{regexp.MustCompile(`^syntax error: expected 1 expression$`), "to see several values, use fmt.Println(a, b)"},
	{regexp.MustCompile(`^cannot use .*\(untyped int constant.*\) as int value \(overflows\)$`), "convert it, with uint64(…) or float64(…)"},
}

// cudaHabits are CUDA C++ typed where Go is read, by the line that is refused.
var cudaHabits = []struct {
	line   *regexp.Regexp
	advice string
}{
	{regexp.MustCompile(`^\s*(__global__|__device__|#include|extern "C")`),
		"CUDA C++ goes after :cuda, or in a cell whose first line is %%cuda"},
	{regexp.MustCompile(`\w\s*<<<`), launchAdvice},
}

// advise adds to an error what weft has in place of the habit that caused it.
func advise(err error) error {
	if e, ok := errors.AsType[*engine.Error](err); ok {
		for _, habit := range habits {
			if habit.message.MatchString(e.Message) {
				e.Message += "; " + habit.advice
				return err
			}
		}
		for _, habit := range cudaHabits {
			if strings.HasPrefix(e.Message, "syntax error") && len(e.Places) > 0 && habit.line.MatchString(e.Places[0].Source) {
				e.Message += "; " + habit.advice
				return err
			}
		}
	}
	return err
}
