package repl_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/need"
)

// soakInputs are a round of what people type. Each # is the round's number.
var soakInputs = []string{
	"x := tensor.Full(#, 1024, 256).Eval()",
	"total += int(x.Max().Item())",
	"func f(n int) int { return n + # }",
	"total += f(0) - #",
	"type P struct{ a, b int }",
	"func (p P) Sum() int { return p.a + p.b }",
	"p := P{#, -#}",
	"g := func() int { return p.Sum() }",
	"for range 3 { total += g() }",
	"v# := #",
	"s := fmt.Sprint(v#, p)",
	"nn.MSE(net.Forward(x.Slice(0, 0, 2)), tensor.Zeros(2, 1)).Backward()",
	"opt.ZeroGrad()",
	"m := map[string]P{s: p}",
	"if len(m) != 1 { panic(m) }",
	"const c = #",
	"var xs []int",
	"xs = append(xs, c)",
	"total += xs[0] - v#",
	"_ = x.T().Mul(2)",
}

func TestSoakManyInputs(t *testing.T) {
	rounds := need.Soak(2000, 10_000) / len(soakInputs)
	var script strings.Builder
	script.WriteString("total, start := 0, time.Now()\nnet := nn.MLP(256, 1)\nopt := nn.NewSGD(net.Parameters(), 0.1)\n")
	for round := 1; round <= rounds; round++ {
		script.WriteString(strings.ReplaceAll(strings.Join(soakInputs, "\n"), "#", fmt.Sprint(round)) + "\n")
		if round%(rounds/5) == 0 {
			script.WriteString("fmt.Println(total, tensor.CPU.Memory().Live, runtime.NumGoroutine(), time.Since(start).Milliseconds())\n")
		}
	}
	cmd := weft(t)
	cmd.Stdin = strings.NewReader(script.String())
	out, err := cmd.CombinedOutput()
	lines := slices.Collect(strings.Lines(string(out)))
	if err != nil || len(lines) != 5 {
		t.Fatalf("%v\n%s", err, out)
	}
	t.Logf("by fifths: the total, the heap, goroutines and milliseconds\n%s", out)
	var heap, goroutines [5]int
	for i, line := range lines {
		total, done := 0, (i+1)*rounds/5
		if _, err := fmt.Sscan(line, &total, &heap[i], &goroutines[i]); err != nil || total != done*(done+1)/2 {
			t.Fatalf("after %d rounds: %s", done, line)
		}
	}
	// The session keeps each input's text and types, but must drop its code and values: the tensors alone would be 50 KiB an input.
	const mostPerInput = 8 << 10
	if perInput := (heap[4] - heap[1]) / (rounds * len(soakInputs) * 3 / 5); perInput > mostPerInput || goroutines[4] > goroutines[1] {
		t.Errorf("each input keeps %d bytes, and the goroutines were %v", perInput, goroutines)
	}
}
