package weft_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/internal/version"
)

// layers lists the folders from the top. A package may import from its own row and those below. The longest folder
// that contains a package decides its row.
var layers = [][]string{
	{"cmd"},
	{"bench", "internal/doctor"},
	{"chapters"},
	{"notebooks"},
	{"jupyter"},
	{"repl"},
	{"show"},
	{"nn", "finance", "dataset"},
	{"cudakern", "internal/ondevice"},
	{"tensor"},
	{"autograd"},
	{"gpu", "internal/setup"},
	{"evidence", "progress"},
	{"internal", "."},
}

func layerOf(t *testing.T, pkg string) (row int) {
	path, best := "."+strings.TrimPrefix(pkg, version.Module)+"/", ""
	for i, folders := range layers {
		for _, folder := range folders {
			if (strings.HasPrefix(path, "./"+folder+"/") || path == folder+"/") && len(folder) > len(best) {
				row, best = i, folder
			}
		}
	}
	if best == "" {
		t.Errorf("%s is in no layer", pkg)
	}
	return row
}

func TestImportsPointDown(t *testing.T) {
	out, err := exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		fields := strings.Fields(line)
		pkg := fields[0]
		ours := slices.DeleteFunc(fields[1:], func(imported string) bool { return !strings.HasPrefix(imported, version.Module) })
		if pkg == version.Module+"/autograd" && len(ours) > 0 {
			t.Errorf("autograd must stand alone, and imports %v", ours)
		}
		for _, imported := range ours {
			if layerOf(t, imported) < layerOf(t, pkg) {
				t.Errorf("%s imports %s, which is above it", pkg, imported)
			}
		}
	}
}
