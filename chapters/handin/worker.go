package handin

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"

	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/evidence"
	"github.com/weft/weft/repl/engine"
)

// A job is what a worker reads. Its verdict goes to a file, since the answer can print whatever it likes.
type job struct {
	Answer
	Memory int64
	Report string
}

// Work is the process that Marker.Worker starts: it reads one answer, and tries it. Go may use the given packages.
func Work(in io.Reader, packages []engine.Package) error {
	var j job
	if err := json.NewDecoder(in).Decode(&j); err != nil {
		return err
	}
	e, err := exercise.Find(j.Exercise)
	if err := errors.Join(err, limit(j.Memory)); err != nil {
		return err
	}
	r, err := try(e, j.Answer, packages)
	if err != nil {
		return err
	}
	m := Mark{Verdict: r.Verdict, Why: r.String()}
	for _, l := range evidence.Take().Labels {
		m.Evidence = append(m.Evidence, l.String())
	}
	report, err := json.Marshal(m)
	return errors.Join(err, os.WriteFile(j.Report, report, 0o600))
}

func try(e *mark.Exercise, a Answer, packages []engine.Package) (r *mark.Result, err error) {
	if a.Value == "" {
		return e.Check(a.Source), nil
	}
	session, err := engine.New(engine.Options{Packages: packages})
	if err != nil {
		return nil, err
	}
	ctx, verdict := context.Background(), mark.NoCompile
	if _, err = session.Eval(ctx, engine.Input{Name: e.Name + ".go", Text: a.Go}, nil); err == nil {
		err = session.Unresolved()
	}
	if err == nil {
		_, err = session.Eval(ctx, engine.Input{Name: "the answer", Text: a.Value}, func(w engine.Work) {
			verdict = mark.Crashed
			r = e.Check(append(w.Run(), nil)[0])
		})
	}
	if r == nil {
		r = &mark.Result{Exercise: e, Verdict: verdict}
		if err != nil {
			r.Log = err.Error()
		}
		if verdict == mark.NoCompile {
			evidence.NoteRefusal()
		}
	}
	return r, nil
}
