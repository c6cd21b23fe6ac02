package progress

import (
	"strings"
	"testing"
	"time"
)

type counted struct{ reads int }

func (c *counted) Item() float64 { c.reads++; return 0.25 }

func TestALogGetsOneLineWithoutTimes(t *testing.T) {
	var out strings.Builder
	bar, loss, steps := newBar("training", 1000, &out, false), &counted{}, 0
	for step := range bar.Steps {
		bar.Watch("loss", loss)
		steps += step
	}
	bar.Close()
	if want := "training 100% |████████████| (1000/1000) loss 0.25\n"; out.String() != want || loss.reads != 1 || steps != 499500 {
		t.Errorf("got %q after %d reads and steps that sum to %d; want %q", out.String(), loss.reads, steps, want)
	}
}

func TestATerminalIsRedrawnInPlace(t *testing.T) {
	var out strings.Builder
	bar := newBar("pricing", 10, &out, true)
	bar.Add(4) // as after a resume
	for step := range bar.Steps {
		if step == 7 {
			break
		}
		bar.drawn = time.Time{}
	}
	frames := strings.Split(out.String(), "\r")[1:]
	if len(frames) < 4 || !strings.Contains(frames[len(frames)-4], "5/10") || !strings.Contains(frames[len(frames)-1], "7/10") ||
		strings.Count(out.String(), "\n") != 1 || !strings.HasSuffix(out.String(), "\n") {
		t.Errorf("got %q", out.String())
	}
}

func TestNoWorkDrawsNothing(t *testing.T) {
	var out strings.Builder
	for range newBar("nothing", 0, &out, true).Steps {
		t.Error("a step ran")
	}
	if out.Len() > 0 {
		t.Errorf("got %q", out.String())
	}
}
