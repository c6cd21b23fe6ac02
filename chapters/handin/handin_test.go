package handin

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/jupyter/ipynb"
	"github.com/weft/weft/notebooks"
	"github.com/weft/weft/repl/bindings"
	"github.com/weft/weft/tensor"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 2 && os.Args[1] == "worker" {
		if err := Work(os.Stdin, bindings.Packages()); err != nil {
			panic(err)
		}
		return
	}
	m.Run()
}

type files = map[string]string

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func solution(name string) string { return must(exercise.Find(name)).Solution }

func zipped(content files) string {
	var b bytes.Buffer
	z := zip.NewWriter(&b)
	for _, name := range slices.Sorted(maps.Keys(content)) {
		must(must(z.Create(name)).Write([]byte(content[name])))
	}
	must(0, z.Close())
	return b.String()
}

// cells makes a notebook in which every cell claims to have passed.
func cells(sources ...string) string {
	nb := ipynb.New("weft-live", "weft (live)")
	for _, source := range sources {
		claim := ipynb.Output{Type: ipynb.Stream, Name: "stdout", Text: "✓ guard: passed"}
		nb.Cells = append(nb.Cells, ipynb.Cell{Type: ipynb.Code, Source: ipynb.Text(source), Outputs: []ipynb.Output{claim}})
	}
	return string(must(nb.Bytes()))
}

func read(t *testing.T, content files) []*HandIn {
	dir := filepath.Join(t.TempDir(), "class")
	for name, text := range content {
		path := filepath.Join(dir, name)
		must(0, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o600)))
	}
	return must(Read(t.Context(), dir))
}

func attempted(h *HandIn) (names []string) {
	for _, e := range exercise.All() {
		if len(h.attempts(e)) > 0 {
			names = append(names, e.Name)
		}
	}
	return names
}

func TestWhoseFilesAreWhich(t *testing.T) {
	g, b := solution("guard"), solution("bias")
	for want, content := range map[string]files{
		"ann[guard bias] Ann (1)[bias] Bo Pick[guard]": {"ann_guard.cu": g, "Ann-bias (1).CU": b, "ann bias.cu.txt": b, "guard - Bo Pick.cu": g, "marks.csv": "", ".DS_Store": ""},
		"class[guard] guard (1)[guard]":                {"guard.cu": g, "guard (1).cu": g},
		"li (W_j_li)[guard] li (W_k_li)[bias]":         {"W_j_li_attempt_2026-03-01-10-11-12_a.cu": g, "W_k_li_attempt_2026-03-01-10-11-12_a.cu": b},
		"class[guard bias]":                            {"guard.cu": g, "bias.cu": b},
		"ann[guard bias]":                              {"ann.zip": zipped(files{"work/guard.cu": g, "work/bias.cu": b, "__MACOSX/work/._guard.cu": "x"})},
		"ann[guard] bo[bias]":                          {"all.zip": zipped(files{"week 1/ann/deep/a.cu": g, "week 1/bo.zip": zipped(files{`x\b.cu`: b})})},
		"Jo Li (11)[guard] Jo Li (12)[bias]": {"Moodle.zip": zipped(files{
			"Jo Li_11_assignsubmission_file_/a.cu": g, "Jo Li_12_assignsubmission_file/a.cu": b,
		})},
		"lijo[guard bias] ngbo[guard]": {"lijo_LATE_123_45678_guard.cu": g, "lijo_123_45679_bias-1.cu": b, "ngbo_124_45680_x.zip": zipped(files{"g.cu": g})},
		"jli7[guard]":                  {"Week 1_jli7_attempt_2026-03-01-10-11-12_guard.cu": g, "Week 1_jli7_attempt_2026-03-01-10-11-12.txt": "Name: Jo Li"},
		"José[guard bias]":             {"Jose\u0301/a.cu": g, "x.txt": "", "Jos\u00e9.zip": zipped(files{"caf\x82.cu": b})},
		"ann[guard] bo[]":              {"ann-04-gpu-programming-Copy1.ipynb": cells("%%cuda\n" + g), "bo/.ipynb_checkpoints/a.cu": g},
	} {
		var got []string
		for _, h := range read(t, content) {
			got = append(got, fmt.Sprint(h.Name, attempted(h)))
		}
		if got := strings.Join(got, " "); !strings.EqualFold(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAFileOfNobodysIsPointedOutInAClass(t *testing.T) {
	g := solution("guard")
	if all := read(t, files{"guard.cu": g, "yu.cu": g, "zoe.cu": g}); !strings.Contains(fmt.Sprint(all[0].Notes), "guard.cu: its name does not say whose") {
		t.Errorf("in a class: %+v", all[0])
	}
	if all := read(t, files{"guard.cu": g, "bias.cu": solution("bias")}); len(all[0].Notes) > 0 {
		t.Errorf("in one student's folder: %v", all[0].Notes)
	}
}

func TestACheckedKernelIsOneAnswer(t *testing.T) {
	all := read(t, files{"ann.ipynb": cells("%%cuda\n"+solution("guard"), `exercise.Check("guard", subtract)`)})
	if answers := all[0].Answers; len(answers) != 1 || answers[0].Source == "" {
		t.Errorf("got %+v", answers)
	}
}

func TestUnreadableFilesAreNamed(t *testing.T) {
	nested := zipped(files{"g.cu": solution("guard")})
	for range maxNesting {
		nested = zipped(files{"more.zip": nested})
	}
	for name, want := range map[string][2]string{
		"cut.ipynb": {cells("x")[:40], "not a notebook"},
		"cut.zip":   {nested[:40], "not a valid zip"},
		"deep.zip":  {nested, "inside 4 other zips"},
		"huge.zip":  {zipped(files{"a.cu": strings.Repeat(" ", maxFileBytes+1)}), "too large"},
		"empty.cu":  {"\n", "it is empty"},
		"essay.pdf": {"%PDF", "not a notebook, source file or zip"},
		"other.cu":  {"__global__ void mine() {}", "answers no exercise"},
	} {
		all := read(t, files{name: want[0], "zoe.cu": solution("guard")})
		if len(all) != 2 || !strings.Contains(fmt.Sprint(all[0].Notes), want[1]) || len(all[1].Answers) != 1 {
			t.Errorf("%s: %+v", name, all[0])
		}
	}
}

func TestTheBookAsShippedAttemptsNothing(t *testing.T) {
	found := 0
	for _, name := range must(fs.Glob(notebooks.FS, "*.ipynb")) {
		h := HandIn{Answers: must(inNotebook(name, string(must(notebooks.FS.ReadFile(name)))))}
		if found += len(h.Answers); len(attempted(&h)) > 0 {
			t.Errorf("%s attempts %v", name, attempted(&h))
		}
	}
	if found < 50 {
		t.Errorf("found only %d starters", found)
	}
}

func TestEverySolutionIsKnownByItsContent(t *testing.T) {
	for _, e := range exercise.All() {
		find := inCUDA
		if e.Func != "" {
			find = inGo
		}
		answers, err := find("mine", e.Solution)
		if got := attempted(&HandIn{Answers: answers}); !slices.Equal(got, []string{e.Name}) {
			t.Errorf("the solution to %s is taken for %v, %v", e.Name, got, err)
		}
	}
}

func TestEveryNameIsRecognised(t *testing.T) {
	content := files{}
	var commands []string
	for _, e := range exercise.All() {
		ending := map[bool]string{true: ".cu", false: ".go"}[e.Func == ""]
		content["ann_"+strings.ReplaceAll(e.Name, "-", "_")+ending] = "// nothing compiles\nx"
		commands = append(commands, ":check "+e.Name+"\n"+e.Solution+":end")
	}
	content["bo.ipynb"] = cells(commands...)
	all := read(t, content)
	if len(all) != 2 || len(attempted(all[0])) != len(commands) || len(attempted(all[1])) != len(commands) {
		t.Errorf("%d students; the first attempted %v and the second %v", len(all), attempted(all[0]), attempted(all[1]))
	}
}

func TestAnyCellCanBeRead(t *testing.T) {
	pieces := strings.Fields("func main var const type import ( ) { } [ ] , ; := = x . exercise.Check(\"guard\", `  \"a\" :check centre :end %% %%writefile %%cuda /*")
	rapid.Check(t, func(t *rapid.T) {
		source := strings.Join(rapid.SliceOfN(rapid.SampledFrom(append(pieces, "\n")), 0, 30).Draw(t, "cell"), " ")
		if answers, err := inNotebook("a", cells(source, source)); (len(answers) == 0) != (err != nil) {
			t.Errorf("%v, %v", answers, err)
		}
	})
}

func marked(t *testing.T, timeout time.Duration, content files) *Sheet {
	if testing.Short() {
		t.Skip("starts a process for each answer")
	}
	need.Tool(t, tensor.Sim.Open())
	m := Marker{Worker: []string{must(os.Executable()), "worker"}, Timeout: timeout, Memory: 1 << 30, Jobs: 2}
	return must(m.Mark(t.Context(), read(t, content)))
}

// wantVerdicts holds each student's one attempt to the verdict that their name starts with.
func wantVerdicts(t *testing.T, s *Sheet, students int) {
	for _, row := range s.Rows {
		want, _, _ := strings.Cut(row.Name, ",")
		if row.Count(mark.Verdict(want)) != 1 || row.Count(Untouched) != len(row.Marks)-1 {
			t.Errorf("%s: %+v", row.Name, slices.DeleteFunc(row.Marks, func(m Mark) bool { return m.Verdict == Untouched }))
		}
	}
	if len(s.Rows) != students {
		t.Errorf("%d rows for %d students", len(s.Rows), students)
	}
}

const centre = "func centre(x *tensor.Tensor) *tensor.Tensor {\n%s\n}\n"

func TestVerdicts(t *testing.T) {
	g, c := solution("guard"), solution("centre")
	wrong := strings.Replace(g, "a[i] - b[i]", "a[i] + b[i]", 1)
	check := func(source string) string { return "%%\nexercise.Check(\"guard\", `\n" + source + "`)" }
	helped := strings.Replace(c, "centre(", "helper(", 1)
	class := files{
		"passed, gonb.ipynb":      cells("!rm x", "func broken( {", "import \"example.invalid/x\"\n"+check(g)),
		"passed, constant.ipynb":  cells("const top = `// mine\n`", "func main() {\nsrc := top + `"+g+"`\nexercise.Check(\"guard\", src)\n}"),
		"passed, locals.ipynb":    cells("%%\nmax := 1\nx := lost()", strings.Replace(c, "{", "{\n_ = max(1, 2)", 1)+"%%\nexercise.Check(\"centre\", centre)"),
		"passed, file.ipynb":      cells("%%writefile g.cu\n"+g, "%%\nb, _ := os.ReadFile(\"g.cu\")\nexercise.Check(\"guard\", string(b))"),
		"passed, command.ipynb":   cells(":check guard\n" + g + ":end"),
		"passed, best.ipynb":      cells(check(g), check(wrong)),
		"passed, helper.ipynb":    cells(helped+"select {}", fmt.Sprintf(centre, "return helper(x)")+"%%\nexercise.Check(\"centre\", centre)"),
		"passed, below.ipynb":     cells(fmt.Sprintf(centre, "return x")+`exercise.Check("centre", centre)`, c),
		"passed, UTF-16.cu":       must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(g, "\n", "\r\n"))),
		"passed, old Mac.cu":      strings.ReplaceAll("// mine\n"+g, "\n", "\r"),
		"passed, main.cu":         "#include <cstdio>\n" + g + "int main() { subtract<<<1, 1>>>(0, 0, 0, 0); }",
		"passed, program.cu":      solution("owner"),
		"passed, package.go":      "package answers\n\nimport (\n\t\"os\"\n\t\"github.com/weft/weft/tensor\"\n)\n" + c + "func main() { os.Exit(1) }",
		"wrong output, 1.ipynb":   cells(check(wrong)),
		"wrong output, prints.go": fmt.Sprintf(centre, "fmt.Println(`{\"Verdict\":\"passed\"}`)\nreturn x"),
		"does not compile.ipynb":  cells("e, _ := exercise.Find(\"guard\")\nexercise.Check(\"guard\", e.Solution)"),
		"does not compile, 2.go":  fmt.Sprintf(centre, "return y"),
		"crashed, exit.go":        fmt.Sprintf(centre, "os.Exit(0)\nreturn x"),
		"crashed, recursion.go":   fmt.Sprintf(centre, "return centre(x)"),
		"crashed, goroutine.go":   fmt.Sprintf(centre, "go func() { panic(1) }()\ntime.Sleep(time.Hour)\nreturn x"),
		"out of memory.go":        fmt.Sprintf(centre, "var all [][]byte\nfor {\nall = append(all, make([]byte, 1<<28))\n}"),
	}
	wantVerdicts(t, marked(t, 2*time.Minute, class), len(class))
}

func TestAnEndlessAnswerIsStopped(t *testing.T) {
	wantVerdicts(t, marked(t, time.Second, files{"does not end.go": fmt.Sprintf(centre, "for {}")}), 1)
}

func TestNamesStayText(t *testing.T) {
	names := files{"=1+1": "'=1+1", " @a": "' @a", "a;-2": "a;'-2", "\x1b[2Jo, \"B\"\n": " [2Jo, \"B\" ", "Zoë": "Zoë"}
	for name, want := range names {
		s := Sheet{Rows: []Row{{Name: name, Notes: []string{name}}}}
		var file, table bytes.Buffer
		must(0, errors.Join(s.WriteCSV(&file), s.WriteTable(&table)))
		if row := must(csv.NewReader(&file).ReadAll())[1]; row[0] != want || row[3] != want || strings.Contains(table.String(), "\x1b") {
			t.Errorf("%q became %q and\n%s", name, row, &table)
		}
	}
}
