package show_test

import (
	"fmt"
	"testing"

	"github.com/weft/weft/show"
)

func ExampleSlot() {
	status := show.NewSlot()
	for epoch := range 2 {
		status.Value(fmt.Sprint("epoch ", epoch)) // a notebook keeps only the latest
	}
	// Output:
	// epoch 0
	// epoch 1
}

func TestSinksAreUndoneInAnyOrder(t *testing.T) {
	got := show.Capture(func() {
		first, second := show.SetSink(func(show.Output) {}), show.SetSink(func(show.Output) {})
		first()
		second()
		show.Value(1)
	})
	if len(got) != 1 {
		t.Errorf("the sink from before both got %v", got)
	}
}
