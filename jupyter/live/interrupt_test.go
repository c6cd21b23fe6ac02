//go:build unix

package live_test

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/jupyter/ipynb"
	"github.com/weft/weft/tensor"
)

// interrupt runs a cell that would go on for long, and interrupts it once it has started.
func (n notebook) interrupt(cell string) {
	n.Helper()
	var once sync.Once
	n.Watch = func(o ipynb.Output) {
		if strings.Contains(string(o.Text), "started") {
			once.Do(func() { time.AfterFunc(200*time.Millisecond, func() { _ = n.Interrupt() }) }) // if it fails, the cell does not end
		}
	}
	defer func() { n.Watch = nil }()
	n.expect("fmt.Println(`started`)\n"+cell, "^started.*! interrupted")
}

func TestInterrupt(t *testing.T) {
	n := start(t)
	n.expect("x, turns := tensor.Ones(3), 0", "")
	n.interrupt("for { turns++ }")
	n.interrupt("for { fmt.Println(`flood`) }")
	n.interrupt("for { x.Add(1).Sum().Item() }")
	n.interrupt(":bench for { }")
	n.interrupt("!sleep 1000 | cat")
	n.Input = func(string) string {
		_ = n.Interrupt() // if it fails, the cell succeeds
		time.Sleep(time.Second)
		return "late"
	}
	n.expect("notebook.Input(`?`); turns = 0", "! interrupted")
	n.Input = func(string) string { return "prompt" }
	n.expect("notebook.Input(`?`)", "^prompt\n$")
	if err := n.Interrupt(); err != nil {
		t.Fatal(err)
	}
	time.Sleep(100 * time.Millisecond)
	n.expect("fmt.Println(turns > 0, x.Sum().Item())", "^true 3\n$")
	n.expect("self, _ := os.FindProcess(os.Getpid())\nself.Signal(os.Interrupt)\nfor {}", "! interrupted")
}

func TestInterruptOneLongProduct(t *testing.T) {
	if testing.Short() {
		t.Skip("it keeps every core busy")
	}
	n := start(t, "GOMAXPROCS=2")
	n.expect("big := tensor.Ones(6000, 6000).As(tensor.Float64)", "")
	n.interrupt("big.MatMul(big).MatMul(big).Sum()")
	n.expect("big.Index(0, 1).Sum().Item()", "^6000\n$")
}

func TestInterruptTheSimulator(t *testing.T) {
	need.Tool(t, tensor.Sim.Open())
	n := start(t)
	n.expect("%%cuda\n__global__ void spin(float* x, int n) {\n  for (int i = 0; i < n; i++) x[threadIdx.x] += __sinf(i);\n}", "spin")
	n.interrupt("x := tensor.Zeros(32)\nspin.Launch(cudakern.Grid(60000), cudakern.Block(32), x, 100000)")
	n.expect("y := tensor.Ones(32)\n_, err := spin.Launch(cudakern.Grid(1), cudakern.Block(32), y, 1)\nfmt.Println(err, y.Sum().Item())", "^<nil> 32\n$")
}
