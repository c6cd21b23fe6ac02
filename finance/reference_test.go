package finance_test

import (
	"encoding/json"
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

type T = tensor.Tensor

var (
	near     = ondevice.Near
	nan, inf = math.NaN(), math.Inf(1)
)

// references returns a look-up in one of testdata's files.
func references(t *testing.T, file string) func(name string) []float64 {
	t.Helper()
	var all map[string]string
	text, err := os.ReadFile("testdata/" + file + ".json")
	if err == nil {
		err = json.Unmarshal(text, &all)
	}
	if err != nil {
		t.Fatal(err)
	}
	return func(name string) (values []float64) {
		for field := range strings.SplitSeq(all[name], " ") {
			x, err := strconv.ParseFloat(field, 64)
			if err != nil {
				panic(name + ": " + err.Error())
			}
			values = append(values, x)
		}
		return values
	}
}

// precisions runs a body on every device in both types, with a tolerance for each.
func precisions(t *testing.T, single, double float64, body func(t *testing.T, m tensor.Maker, tolerance float64)) {
	t.Helper()
	ondevice.Each(t, func(t *testing.T) {
		t.Run("float32", func(t *testing.T) { body(t, tensor.Of(tensor.Float32), single) })
		t.Run("float64", func(t *testing.T) { body(t, tensor.Of(tensor.Float64), double) })
	})
}

// withoutSim is for work that would take the simulator minutes.
func withoutSim(t *testing.T, body func(t *testing.T)) {
	t.Helper()
	ondevice.On(t, tensor.CPU, body)
	ondevice.On(t, tensor.CUDA, body)
}

// refuses checks that each function panics with an error that holds its key.
func refuses(t *testing.T, cases map[string]func()) {
	t.Helper()
	for want, f := range cases {
		if err := tensor.Catch(f); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
