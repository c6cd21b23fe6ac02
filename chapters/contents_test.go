package chapters

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/chapters/internal/site"
)

func TestExport(t *testing.T) {
	b, dir := Embedded(), t.TempDir()
	var log strings.Builder
	b.Log = &log
	pages, err := b.pages()
	if err != nil || b.Export(dir) != nil || b.Export(dir) != nil || strings.Count(log.String(), "\n") != 2 {
		t.Fatalf("%v\n%s", err, &log)
	}
	index, _ := os.ReadFile(filepath.Join(dir, site.Index))
	for _, p := range pages {
		data, _ := os.ReadFile(filepath.Join(dir, p.Name+".html"))
		for _, m := range regexp.MustCompile(`<(\w+) [^<>]*(?:src|href)="([^"#]+)`).FindAllStringSubmatch(string(data)+string(index), -1) {
			if _, err := os.Stat(filepath.Join(dir, m[2])); err != nil && !strings.HasPrefix(m[2], "data:") && (m[1] != "a" || !strings.HasPrefix(m[2], "http")) {
				t.Errorf("%s needs %.80s", p.Name, m[2])
			}
		}
		// The tags are written apart from the badges, which the contents page counts.
		simulated := 0
		for _, cell := range p.Cells {
			if slices.Contains(cell.Tags(), "simulated") {
				simulated++
			}
		}
		row := regexp.MustCompile(`(?s)<td[^>]*><a href="` + p.Name + `.html">(?:.*?<td[^>]*>){4}(\d*)<`).FindSubmatch(index)
		if row == nil || strings.TrimPrefix(fmt.Sprint(simulated), "0") != string(row[1]) || strings.Count(string(data), ">simulated</span>") < simulated {
			t.Errorf("%s has %d simulated cells, and its row is %s", p.Name, simulated, row)
		}
	}
}

func TestExportLosesNothing(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, site.Index), []byte("my course"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := Embedded().Export(dir)
	if left, _ := os.ReadDir(dir); err == nil || len(left) != 1 {
		t.Errorf("got %v, and %d files", err, len(left))
	}
}

// A chapter that has not been built yet is held to the same.
func TestAllTheBooksMathsCanBeSet(t *testing.T) {
	all, err := Embedded().Chapters()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range all {
		nb, _ := c.notebook(nil)
		if _, warnings := site.Render(nb, nil); len(warnings) > 0 {
			t.Errorf("%s: %q", c.Name, warnings)
		}
	}
}
