//go:build linux

package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestArchivesRepeatAndUnpack(t *testing.T) {
	files, date := []file{{"weft", []byte("#!/bin/sh\necho runs\n"), 0o755}, {"docs/a.md", []byte("a"), 0o644}}, time.Unix(1.7e9, 0).UTC()
	for folder, unpack := range map[string]string{"w-linux": "tar xzf *.tar.gz; w-linux/weft", "w-windows": "python3 -m zipfile -e *.zip .; sh w-windows/weft"} {
		name, data, err := pack(folder, files, date)
		if _, again, _ := pack(folder, files, date); err != nil || !bytes.Equal(data, again) {
			t.Fatalf("%s differs the second time; %v", name, err)
		}
		cmd := exec.Command("sh", "-ec", unpack+"; cat */docs/a.md")
		cmd.Dir = t.TempDir()
		if err := os.WriteFile(filepath.Join(cmd.Dir, name), data, 0o600); err != nil {
			t.Fatal(err)
		}
		if out, err := cmd.CombinedOutput(); err != nil || string(out) != "runs\na" {
			t.Errorf("%s: %v\n%s", name, err, out)
		}
	}
}

func TestEveryLinkedModuleHasALicence(t *testing.T) {
	t.Chdir("../..")
	text, err := licences("linux-amd64")
	if err != nil || !strings.Contains(string(text), "==== Go: LICENSE") || !strings.Contains(string(text), "goplus/ixgo") {
		t.Errorf("%v\n%.300s", err, text)
	}
}
