package prompt

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/chapters"
	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/repl/bindings"
	"github.com/weft/weft/repl/engine"
	"github.com/weft/weft/repl/shell"
	"github.com/weft/weft/show"
	"github.com/weft/weft/tensor"
)

type reader struct {
	*testing.T
	shell *shell.Shell
}

func start(t *testing.T, book *chapters.Book) reader {
	t.Helper()
	t.Chdir(t.TempDir())
	shell.UseBook(Book{book})
	sh, err := shell.New(engine.Options{Packages: append(bindings.Packages(), Packages()...)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = sh.Session.Close(context.Background(), nil) }) // nothing was deferred
	return reader{t, sh}
}

// expect checks that what an input displays, with its error, contains a match for a pattern. An error must be expected.
func (r reader) expect(input, pattern string) {
	r.Helper()
	var got string
	var err error
	for _, o := range show.Capture(func() { err = r.shell.Run(r.Context(), "in", strings.NewReader(input), nil) }) {
		got += o.Text + "\n"
	}
	if err != nil {
		got += "! " + err.Error()
	}
	if !regexp.MustCompile("(?s)"+pattern).MatchString(got) || (err != nil) != strings.Contains(pattern, "! ") {
		r.Errorf("%s\ngives %s\n  not %s", input, got, pattern)
	}
}

func (r reader) write(name string, data []byte) {
	r.Helper()
	if err := os.WriteFile(name, data, 0o600); err != nil {
		r.Fatal(err)
	}
}

func TestKernelExercise(t *testing.T) {
	need.Tool(t, tensor.Sim.Open())
	r := start(t, chapters.Embedded())
	guard, _ := exercise.Find("guard")
	r.expect(":hint", "! name an exercise")
	r.expect(":exercise nope", "! there is no exercise nope")
	r.expect(":exercise Guard", `Exercise: Any length.*    __global__ void subtract.*:check guard guard.cu`)
	r.expect(":hint", "two mistakes")
	r.expect(":solution", `if \(i < n\)`)
	r.expect(":exercise guard my answer.cu", "Edit it")
	r.expect(":exercise guard my answer.cu", "! my answer.cu exists already")
	r.expect(":check guard my answer.cu\n:exercises", `not yet \(out of bounds\).*✗b2 t2.*\[simulated: sm_80\].*guard [^\n]* not yet`)
	r.expect(":check guard "+guard.Solution+":exercises", `guard: passed.*guard [^\n]* passed`)
	r.expect(":check guard\n__device__ int one() { return 1; }\n"+guard.Solution+":end", "passed")
	r.expect(":check guard\n__global__ void subtract() {\n  nope;\n}\n:end", "does not compile.*guard.cu:2: ")
	r.expect(":cuda "+guard.Starter+":check guard subtract", "out of bounds")
	r.expect(":cuda "+guard.Solution+"exercise.Check(`guard`, subtract)", "guard: passed")
	r.expect(":check guard missing.cu", "! open missing.cu")
	r.expect("exercise.Check(`guard`, `\n"+guard.Solution+"`)", "passed")

	windows := "\uFEFF// größer\r\n" + strings.ReplaceAll(guard.Solution, "\n", "\r\n")
	var wide []byte
	for _, c := range windows {
		wide = binary.LittleEndian.AppendUint16(wide, uint16(c))
	}
	for _, data := range [][]byte{[]byte(windows), wide, []byte("// gr\xf6\xdfer\n" + guard.Solution)} {
		r.write("saved.cu", data)
		r.expect(":check guard saved.cu", "passed")
	}
	r.write("large.cu", make([]byte, 2<<20))
	r.expect(":check guard large.cu", "! large.cu is over 1 MiB")

	if word, names := r.shell.Complete(":check gu"); word != "gu" || !slices.Equal(names, []string{"guard"}) {
		t.Errorf("gu completes to %q", names)
	}
	if _, files := r.shell.Complete(":check guard sa"); !slices.Equal(files, []string{"guard saved.cu"}) {
		t.Errorf("sa completes to %q", files)
	}
}

func TestGoExercise(t *testing.T) {
	need.Tool(t, tensor.Sim.Open())
	r := start(t, chapters.Embedded())
	centre, _ := exercise.Find("centre")
	r.expect(":exercise centre c.go\n:check centre c.go", `not yet \(wrong output\).*row 3`)
	r.expect(":check centre "+centre.Solution, "passed")
	r.expect(":check centre func other() {}", "! answer does not define centre")
	r.expect("func mine(x *tensor.Tensor) *tensor.Tensor { return x.Index(0, 99) }\n:check centre mine", `crashed.*panic: Index`)
	r.expect(":check centre func centre(x *tensor.Tensor) int { return 0 }", "changed signature")
	r.expect(":check centre func centre(x *tensor.Tensor) *tensor.Tensor { return y }", "! undefined: y")

	ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer cancel()
	before := tensor.DefaultDevice()
	shown := show.Capture(func() {
		err := r.shell.Run(ctx, "in", strings.NewReader(":check centre func centre(x *tensor.Tensor) *tensor.Tensor { for {} }"), nil)
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("an interrupted answer gave %v", err)
		}
	})
	if len(shown) > 0 || tensor.DefaultDevice() != before {
		t.Errorf("an interrupted answer displayed %v, and left the device as %v", shown, tensor.DefaultDevice())
	}
	r.expect(":check centre "+centre.Solution, "passed")
}

const small = `# 7. Small

Some *prose* with a [link](there), \*stars\* &amp; ` + "`a < b`" + `.

1. First
   - inner

~~~go
import "github.com/weft/weft/show"

func word() string { return "one" }
~~~

~~~
%%writefile note.txt
two
~~~

~~~go
%%
note, _ := os.ReadFile("note.txt")
show.Value(word() + " and " + string(note))
~~~

~~~go
%%
panic("oh")
~~~

The end.
`

func TestStepping(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("WEFT_CACHE", dir)
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "chapters"), 0o700), os.WriteFile(filepath.Join(dir, "chapters", "07-small.md"), []byte(small), 0o600)); err != nil {
		t.Fatal(err)
	}
	book, err := chapters.Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	r := start(t, book)
	r.write("note.txt", []byte("mine"))
	r.expect(":next", "! no chapter is open")
	r.expect(":chapter", `7\. Small +│ +5`)
	r.expect(":chapter 8", "! there is no chapter 8")
	r.expect(":chapter 7 6", "! chapter 7 has steps 1 to 5")
	r.expect(":chapter 7", "^7. Small\n═+\n\nSome \\*prose\\* with a link \\(there\\), \\*stars\\* & `a < b`.\n\n1. First\n\n    • inner\n.*    func word.*step 1 of 5")
	r.expect(":back", "first step")
	r.expect(":next\n:next", `one and two\s+\[measured: .*step 3 of 5`)
	r.expect(`func word() string { return "three" }`+"\n:back\n:next", "three and two")
	r.expect(":next", `step 4 of 5.*! panic: oh.*07-small.md:27`)
	r.expect(":next", "^The end.*step 5 of 5")
	r.expect(":next", "last step")
	r.expect(":chapter 7 4\n", "! panic: oh")
	r.expect(":reset\n:back", "one and two")
	r.expect(":save s.go\n:reset\n:load s.go\nword()", "one")
	if note, _ := os.ReadFile("note.txt"); string(note) != "mine" {
		t.Errorf("the reader's own file became %q", note)
	}
}

func TestEveryChapterRunsAtThePrompt(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the whole book")
	}
	need.Tool(t, tensor.Sim.Open())
	all, err := Book{chapters.Embedded()}.Chapters()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range all {
		t.Run(c.ID, func(t *testing.T) {
			r, input := start(t, chapters.Embedded()), ":chapter "+c.ID
			for i := range c.Steps {
				r.expect(input, fmt.Sprintf("step %d of", i+1))
				input = ":next"
			}
		})
	}
}
