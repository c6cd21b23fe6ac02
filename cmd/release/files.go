package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/internal/child"
)

// A file is one of an archive's.
type file struct {
	name string
	data []byte
	mode os.FileMode
}

// manual returns what every archive has: the docs, and the book as web pages.
func manual(scratch string) (files []file, err error) {
	tracked, err := child.Output(exec.Command("git", "ls-files", "README.md", "CHANGELOG.md", "LICENSE", "docs"))
	if err != nil {
		return nil, err
	}
	if _, err := goCommand("", "run", "./cmd/weft", "book", "export", filepath.Join(scratch, "book")); err != nil {
		return nil, err
	}
	pages, err := os.ReadDir(filepath.Join(scratch, "book"))
	add := func(dir, name string) {
		data, failed := os.ReadFile(filepath.Join(dir, name))
		if files = append(files, file{name, data, 0o644}); failed != nil {
			err = failed
		}
	}
	for name := range strings.SplitSeq(tracked, "\n") {
		add(".", name)
	}
	for _, page := range pages {
		add(scratch, "book/"+page.Name())
	}
	return files, err
}

// program returns weft for a system, and the licences of what is linked into it.
func program(scratch, system string) ([]file, error) {
	name := "weft"
	if strings.HasPrefix(system, "windows") {
		name += ".exe"
	}
	if _, err := goCommand(system, "build", "-ldflags=-s -w", "-o", filepath.Join(scratch, name), "./cmd/weft"); err != nil {
		return nil, err
	}
	data, err := os.ReadFile(filepath.Join(scratch, name))
	if err != nil {
		return nil, err
	}
	notices, err := licences(system)
	return []file{{name, data, 0o755}, {"THIRD-PARTY.txt", notices, 0o644}}, err
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|mit-licen[cs]e)`)

func licences(system string) (text []byte, err error) {
	said, err := goCommand(system, "list", "-deps", "-f",
		"{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}} {{.Module.Version}}\t{{.Module.Dir}}{{end}}", "./cmd/weft")
	if err != nil {
		return nil, err
	}
	for _, line := range slices.Compact(slices.Sorted(strings.SplitSeq(said, "\n"))) {
		module, dir, ok := strings.Cut(line, "\t")
		if !ok {
			continue
		}
		entries, err := os.ReadDir(dir)
		entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { return e.IsDir() || !licenceName.MatchString(e.Name()) })
		if err != nil || len(entries) == 0 {
			return nil, fmt.Errorf("found no licence for %s in %s", module, dir)
		}
		for _, e := range entries {
			data, err := os.ReadFile(filepath.Join(dir, e.Name()))
			if err != nil {
				return nil, err
			}
			text = fmt.Appendf(text, "==== %s: %s\n\n%s\n\n", module, e.Name(), data)
		}
	}
	return text, nil
}
