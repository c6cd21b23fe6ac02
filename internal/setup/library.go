package setup

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/weft/weft"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/home"
	"github.com/weft/weft/internal/version"
)

// Library returns a folder that holds this weft's source: its checkout under `go run`, else a copy of what it embeds.
func Library(ctx context.Context) (string, error) {
	if checkout := thisOrigin().Checkout; checkout != "" {
		return checkout, nil
	}
	return unpacked(ctx, weft.Source)
}

// unpacked returns a folder named for its content. The kernel's snapshot will not do: another weft may be using that,
// or change it in the middle of a build.
func unpacked(ctx context.Context, source fs.FS) (string, error) {
	paths, err := libraryFiles(source)
	if err != nil {
		return "", err
	}
	id, err := digest(source, paths...)
	if err != nil {
		return "", err
	}
	dir, err := home.Cache("library", id)
	if err != nil {
		return "", err
	}
	return dir, writeSnapshot(ctx, dir, source)
}

// temporary matches where `go run` and `go test` put a program: a work folder, or an entry of the build cache.
var temporary = regexp.MustCompile(`/go-build\d+/|/[0-9a-f]{64}-d/`)

// thisCommand returns the running program, and whether it is the weft command rather than a test or a user's program.
func thisCommand() (exe string, ok bool) {
	exe, err := os.Executable()
	build, _ := debug.ReadBuildInfo()
	return exe, err == nil && build != nil && build.Path == version.Module+"/cmd/weft"
}

// thisOrigin says how a kernel can follow the running weft.
func thisOrigin() gonb.Origin {
	if exe, ok := thisCommand(); ok && !temporary.MatchString(filepath.ToSlash(exe)) {
		return gonb.Origin{Binary: invokedAs(exe), Fingerprint: gonb.Fingerprint(exe)}
	}
	if gonb.IsWeft(weft.BuiltIn()) {
		return gonb.Origin{Checkout: weft.BuiltIn()}
	}
	return gonb.Origin{}
}

// invokedAs returns the path by which the user ran exe. A package manager upgrades by moving a link, so it is the
// link that must be watched, not its target.
func invokedAs(exe string) string {
	found, err := exec.LookPath(os.Args[0])
	if err == nil {
		found, err = filepath.Abs(found)
	}
	if err != nil || gonb.Fingerprint(found) != gonb.Fingerprint(exe) {
		return exe
	}
	return found
}

// libraryFiles returns the paths of the files in source that compiling needs, in order.
func libraryFiles(source fs.FS) (paths []string, err error) {
	err = fs.WalkDir(source, ".", func(name string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case d.Name() == "testdata":
			return fs.SkipDir
		case !d.IsDir() && !strings.HasSuffix(name, "_test.go"):
			paths = append(paths, name)
		}
		return nil
	})
	return paths, err
}

// digest identifies the library's files under the given folders.
func digest(source fs.FS, under ...string) (string, error) {
	paths, err := libraryFiles(source)
	if err != nil {
		return "", err
	}
	h := sha256.New()
	for _, name := range paths {
		if !within(name, under) {
			continue
		}
		data, err := fs.ReadFile(source, name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(h, "%s %d\n%s", name, len(data), data)
	}
	return fmt.Sprintf("%.8x", h.Sum(nil)), nil
}

func within(name string, folders []string) bool {
	for _, folder := range folders {
		if name == folder || strings.HasPrefix(name, folder+"/") {
			return true
		}
	}
	return false
}

// holdsLibrary reports whether dir has each of the library's files as source has it.
func holdsLibrary(dir string, source fs.FS) bool {
	paths, err := libraryFiles(source)
	return err == nil && !slices.ContainsFunc(paths, func(name string) bool {
		data, err := fs.ReadFile(source, name)
		return err != nil || !holds(filepath.Join(dir, name), data)
	})
}

// writeSnapshot makes dir hold exactly the library's files. It compares every file, so it repairs whatever an
// interruption left, and it changes them in place, so that after an upgrade only what changed is compiled again.
func writeSnapshot(ctx context.Context, dir string, source fs.FS) error {
	unlock, err := lock(ctx, dir+".lock", func() {})
	if err != nil {
		return err
	}
	defer unlock()
	paths, err := libraryFiles(source)
	if err != nil {
		return err
	}
	isDir := map[string]bool{".": true} // of everything that belongs there
	for _, name := range paths {
		isDir[name] = false
		for ; name != "."; name = path.Dir(name) {
			isDir[path.Dir(name)] = true
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, d fs.DirEntry, err error) error {
		if folder, belongs := isDir[name]; err != nil || belongs && folder == d.IsDir() {
			return err
		}
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil || !d.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	for _, name := range paths {
		if err == nil {
			err = copyOut(source, name, filepath.Join(dir, name))
		}
	}
	return err
}

func copyOut(source fs.FS, name, to string) error {
	data, err := fs.ReadFile(source, name)
	if err != nil || holds(to, data) {
		return err
	}
	if err := os.RemoveAll(to); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o755); err != nil {
		return err
	}
	return os.WriteFile(to, data, 0o444) // read-only, as an edit here would be lost
}
