package bench

import (
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor"
)

func TestEveryWorkloadIsRightAndHasATwin(t *testing.T) {
	var script []byte
	topics, _ := fs.Glob(scripts, "pytorch_*.py")
	for _, topic := range topics {
		text, _ := scripts.ReadFile(topic)
		script = append(script, text...)
	}
	for _, w := range workloads {
		if !w.possible() {
			continue
		}
		work, check := w.start(t.TempDir(), 64)
		result := work()
		if err := check(result); err != nil {
			t.Errorf("%s: %v", w.name, err)
		}
		if !w.learns && (check(result.Add(0.01)) == nil || check(result.Add(math.NaN())) == nil) {
			t.Errorf("%s: a wrong result passes the check", w.name)
		}
		if !w.alone && !strings.Contains(string(script), `"`+w.name+`":`) {
			t.Errorf("%s is in no pytorch_*.py", w.name)
		}
	}
}

func TestRunLabelsItsTimes(t *testing.T) {
	results, err := Run([]string{"add-small"}, 1)
	if err != nil || len(results) != 1 || results[0].Timing.Label != tensor.DefaultDevice().Label() {
		t.Errorf("%+v, %v", results, err)
	}
	if _, err := Run([]string{"ad"}, 1); err == nil {
		t.Error("an unknown workload was accepted")
	}
}

func TestTheTableComparesWithTheFastestPeer(t *testing.T) {
	took := func(d time.Duration) evidence.Timing { return evidence.Timing{Median: d} }
	header, rows := Table([]Result{
		{Name: "copy", Bytes: 2e9, Timing: took(2 * time.Millisecond), Peers: []Peer{{Mode: "eager", Time: 1e-3}}},
		{Name: "add", Bytes: 3e9, Timing: took(2 * time.Millisecond), Peers: []Peer{{Mode: "eager", Time: 8e-3}, {Mode: "compiled", Time: 4e-3}, {Mode: "cuDNN", Failure: "no kernel"}}},
	})
	for column, want := range map[string]string{"rate": "1500 GB/s", "of copy": "75%", "best peer / weft": "2.00"} {
		if got := rows[1][slices.Index(header, column)]; got != want {
			t.Errorf("%s is %s, want %s", column, got, want)
		}
	}
}
