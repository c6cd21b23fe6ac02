package mark_test

import (
	"testing"

	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/evidence"
)

func TestWhatCouldNotBeCheckedHasNoLabel(t *testing.T) {
	evidence.Take()
	var r *mark.Result
	during := evidence.During(func() { r = (&mark.Exercise{Name: "any"}).Check(3) })
	if labels := append(during.Labels, evidence.Take().Labels...); r.Verdict != mark.Unmarked || len(labels) > 0 {
		t.Errorf("%s is labelled %v", r.Verdict, labels)
	}
	if next := evidence.Take().Labels; len(next) != 1 || next[0].Kind != evidence.Measured {
		t.Errorf("plain Go afterwards is labelled %v", next)
	}
}
