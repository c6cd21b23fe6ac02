package simd

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestTheAssemblyIsWhatTheGeneratorWrites(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds the generator")
	}
	folder := t.TempDir()
	if out, err := exec.Command("go", "run", "-C", "generate", ".", "-folder", folder).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for _, name := range []string{"avx2_amd64.go", "avx2_amd64.s", "avx512_amd64.go", "avx512_amd64.s"} {
		committed, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if written, err := os.ReadFile(filepath.Join(folder, name)); err != nil || !bytes.Equal(written, committed) {
			t.Errorf("%s is out of date (%v): run go generate", name, err)
		}
	}
}
