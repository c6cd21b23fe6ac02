//go:build linux

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestFlagsSayWhatTheyAreFor(t *testing.T) {
	script := filepath.Join(t.TempDir(), "script.go")
	if err := os.WriteFile(script, []byte("os.Args[1:]\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		args  []string
		fails bool
		want  string
	}{
		{[]string{"run", "--help"}, false, "also takes none"},
		{[]string{"help"}, false, "Commands:"},
		{[]string{"help", "mark"}, false, "Usage: weft mark"},
		{[]string{"version"}, false, "weft 0."},
		{[]string{"run", script, "--limit", "5"}, true, "are for a CUDA program"},
		{[]string{"run", script, "--", "--limit", "5"}, false, "[--limit 5]"},
	} {
		out, err := exec.Command(os.Args[0], append([]string{"-test.run=^TestAsCommand$", "--", "weft"}, c.args...)...).CombinedOutput()
		if (err != nil) != c.fails || !strings.Contains(strings.Join(strings.Fields(string(out)), " "), c.want) {
			t.Errorf("%v: %v\n%s\nwant %q", c.args, err, out, c.want)
		}
	}
}
