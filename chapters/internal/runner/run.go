package runner

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/janpfeifer/gonb/gonbui/protocol"
	"golang.org/x/sync/errgroup"

	"github.com/weft/weft/internal/version"
)

// Main runs a plan, given as JSON, and writes the file named on the command line. It writes the file even if cells
// fail or it is interrupted, with the chapters that it finished, and then exits with status 1.
func Main(plan string) {
	flags := flag.NewFlagSet(os.Args[0], flag.ExitOnError)
	jobs := flags.Int("jobs", 1, "")
	flags.Usage = func() {
		fmt.Fprintf(os.Stderr, "usage: %s [-jobs N] RESULTS.json\nRuns cells of weft's book, up to N at once. `weft book build --from RESULTS.json` takes the results back.\n", os.Args[0])
		os.Exit(2)
	}
	if _ = flags.Parse(os.Args[1:]); flags.NArg() != 1 || *jobs < 1 { // an error has exited
		flags.Usage()
	}
	if err := run(plan, flags.Arg(0), *jobs); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(encoded, path string, jobs int) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	var plan Plan
	if err := json.Unmarshal([]byte(encoded), &plan); err != nil {
		return err
	}
	// Find out now, not after the run, that the results have nowhere to go. Earlier results stay until there are new ones.
	file, err := os.CreateTemp(filepath.Dir(path), ".results")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	defer func() { _ = os.Remove(file.Name()) }()

	scratch, err := os.MkdirTemp("", "weft-book")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	sessions := make([]*session, len(plan.Chapters))
	for i, chapter := range plan.Chapters {
		if sessions[i], err = newSession(chapter, filepath.Join(scratch, chapter.Name), plan.Timeout); err != nil {
			return err
		}
	}
	runAll(ctx, sessions, jobs)

	results := Results{Weft: version.Number, Chapters: map[string][]Result{}}
	var failed error
	for _, s := range slices.DeleteFunc(sessions, (*session).unfinished) {
		results.Chapters[s.Name] = s.results
		for i, r := range s.results {
			if r.Error != "" {
				failed = errors.Join(failed, fmt.Errorf("%s: %s", s.Cells[i].Place, r.Error))
			}
		}
	}
	if len(results.Chapters) < len(plan.Chapters) {
		if failed = errors.Join(failed, errors.New("interrupted")); len(results.Chapters) == 0 {
			return failed
		}
	}
	if err := errors.Join(json.NewEncoder(file).Encode(results), file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	return errors.Join(os.Rename(file.Name(), path), failed)
}

// runAll runs chapters side by side until each comes to a cell that must be alone, then those cells in turn, and so on.
func runAll(ctx context.Context, sessions []*session, jobs int) {
	if jobs == 1 && len(sessions) > 1 { // in the book's order
		for i := range sessions {
			runAll(ctx, sessions[i:i+1], jobs)
		}
	}
	for ctx.Err() == nil && slices.ContainsFunc(sessions, (*session).unfinished) {
		var together errgroup.Group
		together.SetLimit(jobs)
		for _, s := range sessions {
			together.Go(func() error { s.advance(ctx, false); return nil })
		}
		_ = together.Wait() // a cell's error is in its result
		for _, s := range sessions {
			s.advance(ctx, true)
		}
	}
}

// session is the state of one chapter's run.
type session struct {
	Chapter
	results      []Result
	scratch, dir string // dir is the notebook's folder
	env          []string
	timeout      time.Duration
}

func newSession(chapter Chapter, scratch string, timeout time.Duration) (*session, error) {
	s := &session{Chapter: chapter, scratch: scratch, dir: filepath.Join(scratch, "notebooks"), timeout: timeout}
	s.env = append(os.Environ(), protocol.GONB_DIR_ENV+"="+s.dir, protocol.GONB_TMP_DIR_ENV+"="+scratch, protocol.GONB_PIPE_ENV+"=")
	return s, os.MkdirAll(s.dir, 0o700)
}

func (s *session) unfinished() bool { return len(s.results) < len(s.Cells) }

// advance runs the next cells, for as long as they are of the given kind.
func (s *session) advance(ctx context.Context, alone bool) {
	for ctx.Err() == nil && s.unfinished() && s.Cells[len(s.results)].Alone == alone {
		cell := s.Cells[len(s.results)]
		r, start := Result{Hash: cell.Hash}, time.Now()
		for _, step := range cell.Steps {
			if err := s.do(ctx, step, &r); err != nil {
				r.Error = err.Error()
				break
			}
		}
		if ctx.Err() == nil {
			fmt.Printf("%-40s %6.2f s  %s\n", cell.Place, time.Since(start).Seconds(), ending(r))
			s.results = append(s.results, r)
		}
	}
}

// ending gives a cell's badge, so that whoever runs the binary sees at once whether it found the card.
func ending(r Result) string {
	switch {
	case r.Error != "":
		return "failed"
	case len(r.Outputs) == 0:
		return "no output"
	}
	text, _ := r.Outputs[len(r.Outputs)-1].Data["text/plain"].(string)
	return strings.ReplaceAll(text, "\n", " ")
}

func (s *session) do(ctx context.Context, step Step, r *Result) error {
	switch step.Kind {
	case Env:
		s.env = append(s.env, step.Args[0]+"="+step.Args[1])
		return nil
	case Write, Append:
		return step.Write(s.dir)
	case Shell:
		cmd := exec.Command(step.Args[0], step.Args[1:]...)
		cmd.Stdin = strings.NewReader(step.Text)
		outputs, err := s.execute(ctx, cmd, nil)
		if err == nil && len(outputs) > 0 {
			return errors.New("unlabelled output: nothing can say how a shell command's output was obtained; run the command from Go, or silence it")
		}
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	before := s.files()
	r.Outputs, err = s.execute(ctx, exec.Command(self, step.Args...), []string{ProgramVariable + "=" + step.Text,
		protocol.GONB_PIPE_ENV + "=/dev/fd/3", protocol.GONB_PIPE_BACK_ENV + "=/dev/fd/4"})
	r.Wrote = !maps.Equal(before, s.files())
	return err
}

// Write carries out a step of kind Write or Append in a folder.
func (step Step) Write(dir string) error {
	path := filepath.Join(dir, step.Args[0])
	var before []byte
	if step.Kind == Append {
		before, _ = os.ReadFile(path) // there may be nothing yet
	}
	return os.WriteFile(path, append(before, step.Text...), 0o644)
}

// files returns the size and time of each file in the notebook's folder.
func (s *session) files() map[string][2]int64 {
	found := map[string][2]int64{}
	_ = filepath.WalkDir(s.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil {
				found[path] = [2]int64{info.Size(), info.ModTime().UnixNano()}
			}
		}
		return nil // what cannot be read here, no later cell can read
	})
	return found
}
