//go:build unix

package live_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/jupyter/ipynb"
)

func TestPrintsAndDisplaysKeepTheirOrder(t *testing.T) {
	var want strings.Builder
	for i := range 200 {
		fmt.Fprintf(&want, "out %d\n%d\nerr %d\n%d\n", i, i, i, -i)
	}
	got := start(t).expect(`for i := range 200 {
		var wg sync.WaitGroup
		wg.Go(func() { fmt.Println("out", i) })
		wg.Wait()
		show.Value(i)
		println("err", i)
		show.Value(-i)
	}`, "^"+want.String()+"$")
	if len(got) != 800 || got[0].Name != "stdout" || got[1].Type != ipynb.Display || got[2].Name != "stderr" {
		t.Errorf("got %d outputs, starting %+v", len(got), got[:3])
	}
}

func TestPrintsArriveWhileTheCellRuns(t *testing.T) {
	n := start(t)
	n.Watch = func(o ipynb.Output) {
		if o.Text == "no newline" {
			_ = n.Interrupt() // if it fails, the cell does not end
		}
	}
	n.expect("fmt.Print(`no newline`); time.Sleep(time.Hour)", "^no newline! interrupted")
}

func TestCharactersAreNotCut(t *testing.T) {
	n := start(t)
	n.expect(`fmt.Print(strings.Repeat("€", 100_000))`, "^€+$")
	n.expect(`fmt.Print("\xe2\x82"); time.Sleep(time.Second / 10); fmt.Print("\xac\xff")`, "^€\uFFFD$")
}

func TestFloodsAreBounded(t *testing.T) {
	n := start(t)
	got := n.expect("for range 5000 { fmt.Println(strings.Repeat(`x`, 9999)) }; fmt.Println(`the end`); 7", `first 2 MiB.*\d+ bytes were left out.*the end\n`)
	if size := len(got.Text()); size > 2<<20+8<<10 {
		t.Errorf("50 MB of prints became %d bytes", size)
	}
	if got = n.expect("for i := range 3000 { show.Value(i) }; panic(`still said`)", "\n999\nnote: 2000 displays were left out\n! panic: still said"); len(got) != 1002 {
		t.Errorf("3000 displays became %d outputs", len(got))
	}
	n.expect("strings.Repeat(`x`, 3<<20)", `x … \(1048576 more bytes\)`)
	messages, began := 0, time.Now()
	n.Watch = func(ipynb.Output) { messages++ }
	text := n.expect("for range 50000 { fmt.Print(`o`); print(`e`) }", "^[oe]+$").Text()
	if most := 18 * (2 + int(time.Since(began)/(30*time.Millisecond))); messages > most || strings.Count(text, "e") != 50000 || len(text) != 100000 {
		t.Errorf("alternating prints gave %d bytes in %d messages; want 100000 in %d at most", len(text), messages, most)
	}
	n.expect("fmt.Println(`again`)", "^again\n$")
}

func TestADisplayIsReplaced(t *testing.T) {
	n := start(t)
	messages, began := 0, time.Now()
	n.Watch = func(ipynb.Output) { messages++ }
	n.expect("slot := show.NewSlot()\nslot.Value(`first`)\nfmt.Println(`after`)\ntime.Sleep(time.Second / 10)\nfor i := range 5000 { slot.Value(i) }", "^4999\nafter\n$")
	if most := 4 + int(time.Since(began)/(30*time.Millisecond)); messages < 3 || messages > most {
		t.Errorf("5000 updates took %d messages; want 3 to %d", messages, most)
	}
	n.expect("slot.Value(`in the earlier cell`)", "^$")
	n.expect("slot = show.NewSlot()\nfor i := range 2000 { notebook.Clear(); slot.Value(i); show.Value(-i) }", "^1999\n-1999\n$")
	n.expect("show.NewSlot().Draw(func() { show.Value(1); show.Value(2) })", "^1\n2\n$")
}
