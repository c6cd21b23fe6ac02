package chapters

import (
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft"
	"github.com/weft/weft/gpu/toolkit"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/internal/version"
	"github.com/weft/weft/jupyter"
)

func needCompiler(t *testing.T) {
	t.Helper()
	_, err := toolkit.NVRTC()
	need.Tool(t, err)
}

func TestEveryChapter(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the whole book")
	}
	needCompiler(t)
	b := Embedded()
	b.Log = t.Output()
	if err := b.Check(t.Context(), CheckOptions{}); err != nil {
		t.Fatal(err)
	}
}

func TestThreeChaptersInGonb(t *testing.T) {
	if testing.Short() {
		t.Skip("starts Jupyter")
	}
	needCompiler(t)
	needJupyter(t)
	b := Embedded()
	b.Log = t.Output()
	names := b.names()
	three := slices.Compact([]string{names[0], names[len(names)/2], names[len(names)-1]})
	if err := b.Check(t.Context(), CheckOptions{Gonb: true}, three...); err != nil {
		t.Fatal(err)
	}
}

func TestNotebooksAreValidForNbformat(t *testing.T) {
	if testing.Short() {
		t.Skip("starts Python")
	}
	needJupyter(t)
	files, err := filepath.Glob("../notebooks/*.ipynb")
	if err != nil || len(files) != 1+len(Embedded().names()) { // and the contents
		t.Fatalf("found %v, error %v", files, err)
	}
	cmd, err := jupyter.Command(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	program, err := filepath.EvalSymlinks(cmd.Path)
	if err != nil {
		t.Fatal(err)
	}
	// validate repairs some faults and warns, so warnings are errors.
	const script = `
import json, sys, warnings, nbformat
warnings.simplefilter("error")
for path in sys.argv[1:]:
    with open(path, encoding="utf-8") as file:
        nbformat.validate(json.load(file))
`
	python := exec.CommandContext(t.Context(), filepath.Join(filepath.Dir(program), "python3"), append([]string{"-c", script}, files...)...)
	if said, err := python.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
}

// BenchmarkCheck compiles, links and runs chapter 0.
func BenchmarkCheck(b *testing.B) {
	for b.Loop() {
		if err := Embedded().Check(b.Context(), CheckOptions{}, "00"); err != nil {
			b.Fatal(err)
		}
	}
}

// An installed weft compiles cells against the source that it holds, so that must include the packed binary's main
// and the exercises.
func TestAnInstalledWeftHoldsWhatCellsNeed(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "./internal/runner", "./exercise").Output()
	if err != nil {
		t.Fatal(err)
	}
	for name := range strings.FieldsSeq(string(out)) {
		if dir, ours := strings.CutPrefix(name, version.Module+"/"); ours {
			if _, err := fs.Stat(weft.Source, dir); err != nil {
				t.Errorf("add %s to a go:embed line in source.go: %v", dir, err)
			}
		}
	}
}
