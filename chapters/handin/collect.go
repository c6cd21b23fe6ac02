package handin

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on one entry of the folder, far above what a student sends and far below what a zip bomb holds.
const (
	maxFileBytes  = 64 << 20
	maxTotalBytes = 1 << 30
	maxFiles      = 10_000
	maxNesting    = 4 // zips within zips
)

// HandIn is all that one student sent.
type HandIn struct {
	Name    string
	Answers []Answer
	Notes   []string // about files that gave no answer
}

// Read finds the hand-ins in a folder or a zip, in order of name. It unpacks nothing to disk, and follows no links.
func Read(ctx context.Context, name string) ([]*HandIn, error) {
	name, err := filepath.Abs(name)
	if err == nil {
		name, err = filepath.EvalSymlinks(name)
	}
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	c := class{ctx: ctx, byKey: map[string]*HandIn{}}
	root := entry{os.DirFS(filepath.Dir(name)), info.Name(), fs.FileInfoToDirEntry(info)}
	if err := c.gather(root, 0); err != nil {
		return nil, err
	}
	if len(c.byKey) == 0 {
		return nil, fmt.Errorf("%s holds no hand-ins", name)
	}
	return c.sorted(), ctx.Err()
}

// An entry is a file or folder, on disk or in a zip.
type entry struct {
	in   fs.FS
	path string
	fs.DirEntry
}

func (e entry) isZip() bool { return e.Type().IsRegular() && extension(e.Name()) == ".zip" }

func (e entry) holdsOthers() bool { return e.IsDir() || e.isZip() }

var errTooLarge = errors.New("it is too large")

// read returns a file's content, and takes its size from a budget.
func (e entry) read(most int64, budget *int64) ([]byte, error) {
	most = min(most, *budget)
	f, err := e.in.Open(e.path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = f.Close() }() // it was only read
	if info, err := f.Stat(); err == nil && info.Size() > most {
		return nil, errTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(f, most+1))
	if *budget -= int64(len(data)); int64(len(data)) > most {
		return nil, errTooLarge
	}
	return data, err
}

// children lists a folder or zip, less what operating systems and editors leave lying about.
func (e entry) children(budget *int64) (list []entry, err error) {
	in, dir := e.in, e.path
	if e.isZip() {
		data, err := e.read(maxTotalBytes, budget)
		if err != nil {
			return nil, err
		}
		if in, err = openZip(data); err != nil {
			return nil, err
		}
		dir = "."
	}
	entries, err := fs.ReadDir(in, dir)
	for _, d := range entries {
		if !isLitter(d.Name()) {
			list = append(list, entry{in, path.Join(dir, d.Name()), d})
		}
	}
	return list, err
}

func openZip(data []byte) (fs.FS, error) {
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	for i, f := range z.File {
		if f.Flags&1 != 0 {
			return nil, errors.New("it needs a password")
		}
		z.File[i].Name = zipName(f.Name)
	}
	return z, nil
}

type class struct {
	ctx   context.Context
	byKey map[string]*HandIn
}

// gather takes each entry of a folder or zip to be one student's, after stepping into any that only wraps the rest.
func (c *class) gather(root entry, depth int) error {
	budget := int64(maxTotalBytes)
	entries := []entry{root}
	if root.holdsOthers() {
		var err error
		if entries, err = root.children(&budget); err != nil {
			return fmt.Errorf("%s: %w", root.Name(), err)
		}
	}
	if len(entries) == 1 && depth < maxNesting && wraps(entries[0]) {
		return c.gather(entries[0], depth+1)
	}
	isClass := sync.OnceValue(func() bool { return wraps(root) })
	for _, e := range entries {
		r := reader{ctx: c.ctx, budget: maxTotalBytes}
		r.read(e, e.Name(), 0)
		name, key := student(e, r.Answers)
		if key == "" { // files called only after their exercises: the folder is one student's
			if name, key = student(root, nil); len(r.Answers) > 0 && isClass() {
				r.Notes = append(r.Notes, e.Name()+": its name does not say whose it is; rename it for its owner")
			}
		}
		if isPaperwork(e) && len(r.Answers) == 0 {
			continue
		}
		h := cmp.Or(c.byKey[key], &HandIn{Name: cmp.Or(name, root.Name())})
		h.Answers, h.Notes, c.byKey[key] = append(h.Answers, r.Answers...), append(h.Notes, r.Notes...), h
	}
	return nil
}

// wraps reports whether a folder or zip holds several students' work, and not one's.
func wraps(e entry) bool {
	if !e.holdsOthers() || courseName(e.Name()) != nil {
		return false
	}
	budget := int64(maxTotalBytes)
	children, _ := e.children(&budget) // one that cannot be read gets a row that says so
	if len(children) == 1 {
		return courseName(children[0].Name()) != nil || children[0].IsDir() && wraps(children[0])
	}
	keys := map[string]bool{}
	for _, child := range children {
		if _, key := student(child, nil); key != "" && !isPaperwork(child) && !isExercise(key) {
			keys[key] = true
		}
	}
	return len(keys) > 1
}

// sorted tells apart students of the same name by what their course system calls them.
func (c *class) sorted() []*HandIn {
	count := map[string]int{}
	for _, h := range c.byKey {
		count[h.Name]++
	}
	for key, h := range c.byKey {
		if _, id, ok := strings.Cut(key, "/"); ok && count[h.Name] > 1 {
			h.Name += " (" + id + ")"
		}
	}
	return slices.SortedFunc(maps.Values(c.byKey), func(a, b *HandIn) int {
		return cmp.Or(cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.Name, b.Name))
	})
}

// A reader finds the answers under one entry.
type reader struct {
	HandIn
	ctx    context.Context
	budget int64
	files  int
}

func (r *reader) read(e entry, shown string, nesting int) {
	var err error
	switch r.files++; {
	case r.ctx.Err() != nil || r.files > maxFiles+1:
	case r.files > maxFiles:
		err = fmt.Errorf("it and the rest were left, as there are over %d files", maxFiles)
	case e.isZip() && nesting == maxNesting:
		err = fmt.Errorf("it is inside %d other zips", nesting)
	case e.holdsOthers():
		if e.isZip() {
			nesting++
		}
		var children []entry
		children, err = e.children(&r.budget)
		for _, child := range children {
			r.read(child, shown+"/"+child.Name(), nesting)
		}
	case !e.Type().IsRegular():
		err = errors.New("it is a link or a device, not a file")
	default:
		err = r.file(e, shown)
	}
	if err != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("%s: %v", shown, err))
	}
}

func (r *reader) file(e entry, shown string) error {
	find := finderFor(e.Name())
	switch {
	case find == nil && isPaperwork(e):
		return nil
	case find == nil:
		return errors.New("not a notebook, source file or zip")
	}
	data, err := e.read(maxFileBytes, &r.budget)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	}
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(data)) == 0 && !isPaperwork(e) {
		return errors.New("it is empty")
	}
	answers, err := find(shown, plain(string(data)))
	r.Answers = append(r.Answers, answers...)
	if isPaperwork(e) {
		return nil
	}
	return err
}
