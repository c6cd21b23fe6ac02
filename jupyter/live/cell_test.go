//go:build unix

package live_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/weft/weft/jupyter/ipynb"
)

func TestValuesLast(t *testing.T) {
	n := start(t, "PATH=/nowhere")
	n.expect("x := tensor.New([]float64{1, 2, 3}).RequireGrad()\nfunc square(t *tensor.Tensor) *tensor.Tensor { return t.Mul(t) }", "^$")
	n.expect("square(x).Sum().Backward()", "^$")
	got := n.expect("x.Grad().Add(0)\n// a comment", `^tensor\(\[2\., 4\., 6\.\]`)
	if got[0].Type != ipynb.Result || got[0].ExecutionCount != 3 || got[0].Data["text/html"] == nil || !strings.HasPrefix(label(got), "[measured: ") {
		t.Errorf("a tensor is not a rich, labelled result: %+v", got)
	}
	if got := n.expect("1 + 1", "^2\n$"); len(got) != 1 {
		t.Errorf("plain Go gave more than its value: %+v", got)
	}
	n.expect("a := 1\n:vars\na++\n:time a++\na", `a .* int .* 1 .*measured.*\n3\n$`)
	n.expect("text := `\n%%\n!echo no\n:vars\n`\nlen(text)", "^19\n$")
	n.expect("b := 1\r\nb + 1\r\n", "^2\n$")
	n.expect("%rm b square", "^$")
	n.expect("b", "! error: undefined: b")
	n.expect("%rm b", "! error: nothing is called b")
	n.expect("%reset\nx", "! error: undefined: x")
}

func TestFailuresKeepTheKernel(t *testing.T) {
	n := start(t)
	n.expect("kept := 1\nfunc at(i int) int {\n\treturn []int{1}[i]\n}", "^$")
	n.expect("kept = 2\nkept = nope", `! error: undefined: nope .*In\[2\]:2:8: kept = nope`)
	n.expect("kept", "^1\n$")
	n.expect("fmt.Println(`before`)\nkept = 3\nat(4)", `^before\n! panic: .*out of range.*In\[1\]:3:\d+, in at.*In\[4\]:3`)
	n.expect("\n\nif {", `! syntax error: .*In\[5\]:3`)
	n.expect("os.Exit(3)", "! error: exit status 3")
	n.expect("os.Exit(0)", "^$")
	n.expect(":quit", "keeps running")
	n.expect("<-make(chan int)", "! error: .*deadlock")
	n.expect("flag.Parse()", "^$")
	n.expect("%%\nfmt.Println(1)\nundefined()", `^! error: undefined: undefined .*:3:1`)
	n.expect("%%\nif true {", `! syntax error: .*:2:\d+: if true`)
	n.expect("func main() {\n\tundefined()\n}", `^! error: undefined: undefined .*:2:2`)
	n.expect("fmt.Println(1)\n%nope", `^1\n! error: the live kernel has no %nope.*:2:1`)
	n.expect("%%time\n1", "! error: .*:time CODE")
	n.expect("1\n%%cuda", "! error: %%cuda works only as a cell's first line")
	n.expect("late := make(chan bool)\ngo func() { <-late; panic(`late`) }()", "^$")
	n.expect("close(late); time.Sleep(time.Second / 2)", "panic: late.*in a goroutine")
	n.expect("kept", "^3\n$")
}

func TestGonbCells(t *testing.T) {
	n := start(t)
	n.expect("import \"fmt\"\n\nvar times = flag.Int(`times`, 1, ``)\n\n%% -times=2 word\nlocal := *times\ndefer fmt.Println(`last`)\nfmt.Println(local, flag.Args())",
		`^2 \[word\]\nlast\n$`)
	n.expect("%%\nfmt.Println(*times, flag.Args())", `^1 \[\]\n$`)
	n.expect("%% -nope", "! error: flag provided but not defined")
	n.expect("local", `! error: undefined: local; the local in In\[1\] .*%%`)
	n.expect("never", "! error: undefined: never[^;]*$")
	n.expect("package main\n\nfunc main() { greet() }\n\nfunc greet() { fmt.Println(`hello`) }", "^hello\n$")
	n.expect("%exec greet", "^hello\n$")
	n.expect("%%writefile \"a b.txt\"\none", "written")
	n.expect("%%writefile -a \"a b.txt\"\ntwo", "appended")
	n.expect("%%\nfmt.Println(os.Getenv(`WORD`))\n%env WORD three\n!cat \\\n  'a b.txt'", "^one\ntwo\nthree\n$")
	n.expect("%%bash\necho $WORD\nexit 4", "^three\n! error: exit status 4")
	n.expect("%%script tr a-z A-Z\nloud", "^LOUD\n$")
	n.expect("!mkdir sub\n%cd sub\n!ls ..", "/sub\na b.txt\nsub\n$")
	n.expect("%help", "%%cuda.*:inspect")
}

func TestKeptResults(t *testing.T) {
	n := start(t, "WEFT_CACHE="+t.TempDir())
	const call = "keep.Tensor(ones, 2).Sum().Item()"
	n.expect("const k = 1\nfunc scale() float64 { return k }\nfunc ones(n int) *tensor.Tensor { fmt.Println(`run`); return tensor.Ones(n).Mul(scale()) }", "^$")
	n.expect(call, "^run\n2\n$")
	n.expect("%%\nfmt.Println("+call+")", "^2\n$")
	n.expect("func scale() float64 { return 2 * k }\n"+call, "^run\n4\n$")
	n.expect("const k = 5\nfunc other() {}\n"+call, "not kept: .* k,.*\n4\n") // scale still has the earlier k
	n.expect("func scale() float64 { return 2 * k }\n"+call, "^run\n20\n$")
	n.expect("v := 1.0\nfunc scale() float64 { return v }", "^$")
	n.expect(call, `not kept: the function uses the variable v.*In\[\d\]:2`)
	n.expect("func scale() float64 { return float64(os.Getpid()) }\n"+call, "not kept: what os.Getpid gives")
	n.expect("keep.Tensor(func() *tensor.Tensor { return tensor.Ones(1).Mul(v) }).Item()", "not kept: .*func NAME")
}

func TestInput(t *testing.T) {
	n := start(t)
	n.expect("_, err := notebook.Input(`name?`); err", "takes no input")
	n.expect("var word string\nfmt.Scan(&word)", "EOF.*standard input is empty.*notebook.Input")
	n.Input = func(prompt string) string { return "answer to " + prompt }
	n.expect("name, _ := notebook.Input(`name?`); name", "^answer to name\\?\n$")
}

func TestCompletion(t *testing.T) {
	n := start(t)
	n.expect("größe := tensor.Ones(2)", "")
	for _, c := range []struct{ typed, word, match string }{ // | is the cursor
		{"// 😀\ngrö|", "grö", "größe"},
		{"fmt.Println(größe.MatM|)", "MatM", "MatMul"},
		{"%%\ny := größe.Add(\n1)\nfor range 2 {\n\tz := y.Exp()\n\tz.Resh|\n}", "Resh", "Reshape"},
		{"!echo 'open\n:devi|", "devi", "device"},
		{":time tensor.Zer|", "Zer", "Zeros"},
		{"%%cu|", "%%cu", "%%cuda"},
		{"notebook.In|", "In", "Input"},
		{"%%cuda\ngrö|", "", ""},
		{"z.Resh|", "Resh", ""},
	} {
		before, after, _ := strings.Cut(c.typed, "|")
		var reply struct {
			Matches []string
			Start   int `json:"cursor_start"`
			End     int `json:"cursor_end"`
		}
		n.request("complete", map[string]any{"code": before + after, "cursor_pos": utf8.RuneCountInString(before)}, &reply)
		word := string([]rune(before + after)[reply.Start:reply.End])
		if word != c.word || c.match != "" && !slices.Contains(reply.Matches, c.match) || c.match == "" && len(reply.Matches) > 0 {
			t.Errorf("%q completes %q to %q", c.typed, word, reply.Matches)
		}
	}
}

func TestInspection(t *testing.T) {
	n := start(t)
	n.expect("x := tensor.Ones(2)", "")
	for typed, want := range map[string]string{
		"x.Mat|Mul(x)":                     "Tensor) MatMul(",
		"x.MatMul(|":                       "Tensor) MatMul(",
		"tensor.Zeros(len(`a`), 3|)":       "func Zeros(",
		"%%\ny := x.Exp()\ny.Reshape(2, |": "Tensor) Reshape(",
		"1 + x|":                           "var x *tensor.Tensor",
		"nothing|":                         "<nil>",
		"|":                                "<nil>",
	} {
		before, after, _ := strings.Cut(typed, "|")
		var reply struct{ Data map[string]any }
		n.request("inspect", map[string]any{"code": before + after, "cursor_pos": len(before), "detail_level": 0}, &reply)
		if got := fmt.Sprint(reply.Data["text/plain"]); !strings.Contains(got, want) {
			t.Errorf("%q is explained as %q", typed, got)
		}
	}
}

func TestEveryCursorIsAnswered(t *testing.T) {
	const cell = "type P[T any] struct{ v T }\nvar (\n\ta = P[int]{1}\n)\n!ls \\\n:time f(`é\n`)\n%% \"x\nb, c := a.v, func(i int) (r [2]rune) { /* ) */ return }\nfor i := range c(b) { fmt.Println(i, 'x').(a.v)]) }"
	n := start(t)
	for at := -1; at <= len(cell)+1; at++ {
		for _, kind := range []string{"complete", "inspect", "is_complete"} {
			var reply struct{ Status, Evalue string }
			if n.request(kind, map[string]any{"code": cell[:min(max(at, 0), len(cell))], "cursor_pos": at}, &reply); reply.Status == "error" {
				t.Errorf("%s at %d: %s", kind, at, reply.Evalue)
			}
		}
	}
	n.expect(":vars", "^no variables\n$")
}

// BenchmarkCell times a cell from its request to the kernel's being idle again, over loopback.
func BenchmarkCell(b *testing.B) {
	for _, c := range []struct{ name, cell, want string }{
		{"statement", "n++", ""},
		{"print", "fmt.Println(`hello`)", "hello"},
		{"tensor", "x.MatMul(x).Sum()", "tensor(512"},
		{"main", "%%\ndefer show.Evidence()\nshow.Value(x.MatMul(x))", "8., 8."},
	} {
		b.Run(c.name, func(b *testing.B) {
			n := start(b)
			n.expect("n, x := 0, tensor.Ones(8, 8)", "")
			for b.Loop() {
				if got, err := n.Execute(b.Context(), c.cell); err != nil || !strings.Contains(got.Text(), c.want) {
					b.Fatal(got, err)
				}
			}
		})
	}
}

// BenchmarkStart times a kernel's start, first tensor and end.
func BenchmarkStart(b *testing.B) {
	for b.Loop() {
		n := start(b)
		n.expect("tensor.Ones(3).Sum()", `tensor\(3`)
		if err := n.Close(); err != nil {
			b.Fatal(err)
		}
	}
}
