package handin

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/internal/child"
)

// The verdicts that only a marker gives.
const (
	Untouched   mark.Verdict = "not attempted" // the starter, or nothing
	OutOfMemory mark.Verdict = "out of memory"
)

// maxAttempts is how many different answers to one exercise are tried. They are the last that were found.
const maxAttempts = 8

// Mark is the verdict on a student's best answer to an exercise.
type Mark struct {
	Verdict  mark.Verdict
	Why      string   // as the student's own check would say it
	Evidence []string // the labels of what ran
	From     string
}

// Marker tries answers.
type Marker struct {
	Worker   []string      // a command that calls Work
	Only     []string      // exercises and chapters; by default, those that anyone attempted
	Timeout  time.Duration // for one answer
	Memory   int64         // bytes, for one answer
	Jobs     int           // how many are tried at once
	Progress func(done, of int)
}

// Mark tries every answer. Those that are the same to the letter are tried once.
func (m Marker) Mark(ctx context.Context, handIns []*HandIn) (*Sheet, error) {
	exercises, err := choose(m.Only)
	if err != nil {
		return nil, err
	}
	marks := map[Answer]*Mark{}
	anonymous := func(a Answer) Answer { a.From = ""; return a }
	sheet := &Sheet{}
	for _, e := range exercises {
		before := len(marks)
		for _, h := range handIns {
			for _, a := range h.attempts(e) {
				marks[anonymous(a)] = new(Mark)
			}
		}
		if len(marks) > before || len(m.Only) > 0 {
			sheet.Exercises = append(sheet.Exercises, e)
		}
	}
	if err := m.tryAll(ctx, marks); err != nil {
		return nil, err
	}
	for _, h := range handIns {
		row := Row{Name: h.Name, Notes: h.Notes}
		for _, e := range sheet.Exercises {
			best := Mark{Verdict: Untouched}
			for _, a := range h.attempts(e) {
				if got := *marks[anonymous(a)]; rank(got.Verdict) >= rank(best.Verdict) {
					best, best.From = got, a.From
				}
			}
			row.Marks = append(row.Marks, best)
		}
		if len(h.Answers)+len(h.Notes) == 0 {
			row.Notes = []string{"no answers were found"}
		}
		sheet.Rows = append(sheet.Rows, row)
	}
	return sheet, nil
}

// rank orders verdicts. An answer that could not be checked may be right, so a wrong one must not hide it.
func rank(v mark.Verdict) int {
	return map[mark.Verdict]int{Untouched: -1, mark.OverBudget: 1, mark.Unmarked: 2, mark.Passed: 3}[v]
}

// choose returns the named exercises and those of the named chapters, in the book's order, or all.
func choose(only []string) ([]*mark.Exercise, error) {
	is := func(e *mark.Exercise, name string) bool {
		name = strings.ToLower(strings.TrimSpace(name))
		return name == e.Name || name == e.Chapter || "0"+name == e.Chapter
	}
	for _, name := range only {
		if !slices.ContainsFunc(exercise.All(), func(e *mark.Exercise) bool { return is(e, name) }) {
			_, err := exercise.Find(name)
			return nil, err
		}
	}
	return slices.DeleteFunc(slices.Clone(exercise.All()), func(e *mark.Exercise) bool {
		return len(only) > 0 && !slices.ContainsFunc(only, func(name string) bool { return is(e, name) })
	}), nil
}

func (h *HandIn) attempts(e *mark.Exercise) (list []Answer) {
	for _, a := range slices.Backward(h.Answers) {
		same := func(b Answer) bool { return a.text() == b.text() && a.Value == b.Value }
		if a.Exercise == e.Name && len(list) < maxAttempts && !slices.ContainsFunc(list, same) && !a.isStarter(e) {
			list = append(list, a)
		}
	}
	slices.Reverse(list)
	return list
}

func (m Marker) tryAll(ctx context.Context, marks map[Answer]*Mark) error {
	workers, ctx := errgroup.WithContext(ctx)
	workers.SetLimit(max(1, m.Jobs))
	var counting sync.Mutex
	done := 0
	for a, result := range marks {
		workers.Go(func() (err error) {
			*result, err = m.try(ctx, a)
			counting.Lock()
			defer counting.Unlock()
			if done++; m.Progress != nil {
				m.Progress(done, len(marks))
			}
			return err
		})
	}
	return workers.Wait()
}

var memoryComplaint = pattern(`out of memory|cannot allocate memory|bad_alloc`)

// try runs a worker in an empty folder. An error is the marker's own trouble, never the answer's.
func (m Marker) try(ctx context.Context, a Answer) (result Mark, err error) {
	dir, err := os.MkdirTemp("", "weft-mark-")
	if err != nil {
		return result, err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	j, work := job{a, m.Memory, filepath.Join(dir, "verdict")}, filepath.Join(dir, "work")
	input, err := json.Marshal(j)
	if err := errors.Join(err, os.Mkdir(work, 0o700)); err != nil {
		return result, err
	}
	limited, cancel := context.WithTimeout(ctx, m.Timeout)
	defer cancel()
	var said start
	cmd := exec.CommandContext(limited, m.Worker[0], m.Worker[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stderr, cmd.WaitDelay = work, bytes.NewReader(input), &said, time.Second
	cmd.Env = append(os.Environ(), "WEFT_DEVICE=cpu", "TMPDIR="+work) // so that no card is opened
	cmd.Cancel = func() error { return endGroup(cmd) }
	child.Shield(cmd)
	ended := child.Run(cmd)
	if cmd.Process != nil {
		_ = endGroup(cmd) // most often nothing is left
	}
	report, _ := os.ReadFile(j.Report) // there is none if the worker died
	switch {
	case ctx.Err() != nil:
		return result, errors.New("interrupted")
	case cmd.Process == nil && limited.Err() == nil:
		return result, ended
	case cmd.ProcessState != nil && cmd.ProcessState.Success() && json.Unmarshal(report, &result) == nil:
		return result, nil
	case limited.Err() != nil:
		return Mark{Verdict: mark.Endless, Why: fmt.Sprintf("It was still running after %v.", m.Timeout)}, nil
	case memoryComplaint().Match(said):
		return Mark{Verdict: OutOfMemory, Why: fmt.Sprintf("It needed over %d MiB.", m.Memory>>20)}, nil
	}
	lines := strings.SplitN(string(said), "\n", 4)
	return Mark{Verdict: mark.Crashed, Why: fmt.Sprintf("It ended the checker: %v.\n%s",
		cmp.Or(ended, errors.New("exit status 0")), strings.Join(lines[:min(len(lines), 3)], "\n"))}, nil
}

// start keeps the start of what is written to it.
type start []byte

func (s *start) Write(p []byte) (int, error) {
	*s = append(*s, p[:min(len(p), 64<<10-len(*s))]...)
	return len(p), nil
}
