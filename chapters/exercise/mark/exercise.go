package mark

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"

	"github.com/weft/weft/cudakern"
	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor"
)

// Trials is how many times an answer is tried.
const Trials = 6

// Exercise is a task, and the way to tell whether it has been done.
type Exercise struct {
	Name string       // one word, such as "guard"
	Func string       // the Go function to be written; empty if the answer is CUDA C++
	Try  func(*Trial) // makes inputs, runs the answer on them, and says what should come out

	Chapter                string // such as "04" or "a"
	Title, Statement, Hint string // Markdown
	Starter, Solution      string // source
}

// Check marks an answer: a kernel or its source, the source of a program, or the function itself if the exercise is in Go.
func (e *Exercise) Check(answer any) *Result {
	if kernel, ok := answer.(*cudakern.Kernel); ok {
		answer = kernel.Source()
	}
	seed := fnv.New64a()
	source, _ := answer.(string)
	fmt.Fprint(seed, e.Name, strings.Fields(source)) // a cell, a file and a paste differ in their spacing
	return e.CheckSeed(answer, seed.Sum64())
}

// CheckSeed is Check with a chosen seed for the inputs.
func (e *Exercise) CheckSeed(answer any, seed uint64) *Result {
	r := e.try(answer, seed)
	if r.Verdict == Unmarked || r.Verdict == NoCompile { // a compiler that did run has noted its own label
		evidence.NoteRefusal()
	}
	return r
}

func (e *Exercise) try(answer any, seed uint64) *Result {
	if err := tensor.Sim.Open(); err != nil {
		return &Result{Exercise: e, Verdict: Unmarked, Message: err.Error()}
	}
	a := &attempt{Exercise: e, answer: answer}
	if source, ok := answer.(string); ok {
		a.answer = strings.ReplaceAll(source, "\u00a0", " ") // code copied from a slide or a web page is indented with these
	} else if e.Func == "" {
		return &Result{Exercise: e, Verdict: Unmarked, Message: fmt.Sprintf("The answer must be source, as a string, and this is of type %T.", answer)}
	}
	passed := &Result{Exercise: e, Verdict: Passed}
	for round := range Trials {
		t := &Trial{Round: round, Rand: rand.New(rand.NewPCG(seed, uint64(round))), Tolerance: 1e-4, attempt: a}
		if failed := t.run(); failed != nil {
			return failed
		}
		if round == 0 {
			passed.Printed = t.printed.String()
		}
	}
	if a.overBudget != nil {
		return a.overBudget
	}
	passed.Message = fmt.Sprintf("Right in all %d trials.", Trials)
	if e.Func == "" {
		passed.Message = fmt.Sprintf("Right in all %d trials, with no race, overrun or uninitialised read.", Trials)
	}
	passed.Spent = a.spent
	return passed
}
