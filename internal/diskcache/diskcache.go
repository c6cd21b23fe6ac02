// Package diskcache keeps costly results, such as compiled kernels, between processes.
//
// Any number of processes may share a cache. An entry appears whole, by rename, and carries a checksum over its key
// and content, so a damaged or misplaced one reads as missing. The cache is only a saving: when it cannot be written,
// the result is simply built again next time.
package diskcache

import (
	"bytes"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/weft/weft/internal/home"
)

// unusedFor is how long an entry may go unread before it is deleted.
const unusedFor = 30 * 24 * time.Hour

const partialPrefix = ".partial-"

// Get returns the result that was saved for key in the named cache, or builds and saves it. Both key and result are
// stored as JSON. Failures of build are not saved.
func Get[T any](cache string, key any, build func() (T, error)) (result T, cached bool, err error) {
	text, err := json.Marshal(key)
	if err != nil {
		return result, false, err
	}
	id := sha256.Sum256(text)
	path, err := home.Cache(cache, hex.EncodeToString(id[:]))
	if err != nil {
		result, err = build()
		return result, false, err
	}
	if content, ok := read(path, id[:]); ok && json.Unmarshal(content, &result) == nil {
		return result, true, nil
	}
	if result, err = build(); err != nil {
		return result, false, err
	}
	content, err := json.Marshal(result)
	if err != nil {
		return result, false, err
	}
	if write(path, append(checksum(id[:], content), content...)) == nil && id[0] == 0 {
		Trim(filepath.Dir(path)) // one write in 256 pays for the listing
	}
	return result, false, nil
}

func checksum(id, content []byte) []byte {
	sum := sha256.Sum256(slices.Concat(id, content))
	return sum[:]
}

func read(path string, id []byte) ([]byte, bool) {
	entry, err := os.ReadFile(path)
	if err != nil || len(entry) < sha256.Size {
		return nil, false
	}
	sum, content := entry[:sha256.Size], entry[sha256.Size:]
	_ = os.Chtimes(path, time.Time{}, time.Now()) // marks it as used; a read-only cache still serves
	return content, bytes.Equal(sum, checksum(id, content))
}

// write leaves syncing out, since the checksum finds an entry that a power cut has spoilt. Its partial file is beside the
// entry, where Trim will find it if this process is killed.
func write(path string, entry []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	partial := filepath.Join(filepath.Dir(path), partialPrefix+rand.Text())
	err := os.WriteFile(partial, entry, 0o644)
	if err == nil {
		err = os.Rename(partial, path)
	}
	if err != nil {
		_ = os.Remove(partial) // it may never have been made
	}
	return err
}

// Trim deletes old entries, and the partial files of writers that were killed.
func Trim(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		limit := unusedFor
		if strings.HasPrefix(e.Name(), partialPrefix) {
			limit = time.Hour
		}
		if info, err := e.Info(); err == nil && time.Since(info.ModTime()) > limit {
			_ = os.Remove(filepath.Join(dir, e.Name())) // another process may have been first
		}
	}
}
