package sim_test

import (
	"slices"
	"testing"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/gpu/sim"
)

func TestAnAllocationIsLabelledSimulated(t *testing.T) {
	evidence.Take()
	device := sim.New()
	if evidence.Noted() {
		t.Error("a card that has done nothing left a label")
	}
	if _, err := device.Alloc(4); err != nil {
		t.Fatal(err)
	}
	if got := evidence.Take().Labels; !slices.Equal(got, []evidence.Label{device.Label()}) {
		t.Errorf("the labels are %v", got)
	}
}
