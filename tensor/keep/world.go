package keep

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/internal/packed"
	"github.com/weft/weft/tensor"
)

// describeWorld gives what a function can depend on besides its code and arguments.
func describeWorld() (string, error) {
	library, err := libraryDigest()
	device := tensor.DefaultDevice()
	label := device.Label()
	label.Date = ""
	if device != tensor.CPU {
		label.Toolkit, _ = nvrtc.Version() // the device has opened, so there is one
	}
	return fmt.Sprint(runtime.Version(), library, device, label, tensor.CurrentRandomState()), err
}

// libraryDigest hashes weft's source, which in a checkout changes with no change of version.
var libraryDigest = sync.OnceValues(func() (string, error) {
	if packed.Source != "" {
		return "", nil // every cell is in this one binary, and its results go when the run ends
	}
	if session := packed.Interpreter.Load(); session != nil {
		return session.Library()
	}
	_, here, _, _ := runtime.Caller(0)
	root, sum := filepath.Join(here, "..", "..", ".."), sha256.New()
	add := func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && entry.Name() == "testdata":
			return fs.SkipDir
		case entry.IsDir(), strings.HasSuffix(path, "_test.go"), strings.HasPrefix(entry.Name(), "."):
			return nil
		}
		text, err := readAsCompiled(path)
		fmt.Fprintf(sum, "%q %d %s", strings.TrimPrefix(path, root), len(text), text)
		return err
	}
	for _, folder := range append([]string{"go.mod"}, ourFolders...) {
		if err := filepath.WalkDir(filepath.Join(root, folder), add); err != nil {
			return "", fmt.Errorf("weft's source cannot be read as it was compiled: %w", err)
		}
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
})

var builtAt = sync.OnceValues(func() (time.Time, error) {
	program, err := os.Executable()
	if err != nil {
		return time.Time{}, err
	}
	info, err := os.Stat(program)
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
})

// readAsCompiled refuses a file that was written after the program was: the old code's result would be filed under the new.
func readAsCompiled(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	built, unknown := builtAt()
	if err = errors.Join(err, unknown); err == nil && info.ModTime().After(built) {
		err = fmt.Errorf("%s has changed since the program was built", path)
	}
	return text, err
}
