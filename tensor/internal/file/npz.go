package file

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"
	"time"
)

// A .npz file is a zip file of .npy files.

// maxInflation is the most that deflate can shrink anything: 258 bytes to two bits.
const maxInflation = 1032

// ListNPZ returns the arrays of a .npz file whose names are wanted, and the names of them all.
func ListNPZ(r io.ReaderAt, size int64, check CheckShape, wanted func(name string) bool) (entries []Entry, names []string, err error) {
	archive, err := zip.NewReader(r, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // no name here is used as a path
		return nil, nil, fmt.Errorf("it is not a whole .npz file, such as numpy.savez writes: %w", err)
	}
	left, seen := uint64(size), map[string]bool{}
	for _, f := range archive.File {
		if f.FileInfo().IsDir() || strings.HasPrefix(f.Name, "__MACOSX/") || path.Base(f.Name) == ".DS_Store" {
			continue
		}
		name, isArray := strings.CutSuffix(f.Name, ".npy")
		switch {
		case !isArray:
			return nil, nil, fmt.Errorf("it is a zip file, but %.80q in it is not a .npy file; "+
				"save a spreadsheet as CSV, and a PyTorch checkpoint as .safetensors", f.Name)
		case seen[name]:
			return nil, nil, fmt.Errorf("it has two arrays named %.80q", name)
		case f.CompressedSize64 > left: // counting down also refuses entries that share their bytes
			return nil, nil, fmt.Errorf("%.80q claims %d bytes of the file, and at most %d are left for it", name, f.CompressedSize64, left)
		}
		left, seen[name], names = left-f.CompressedSize64, true, append(names, name)
		if !wanted(name) {
			continue
		}
		e, err := listZipped(f, check)
		e.Name, e.err = name, err
		entries = append(entries, e)
	}
	return entries, names, nil
}

func listZipped(f *zip.File, check CheckShape) (Entry, error) {
	claimed, packed := f.UncompressedSize64, f.CompressedSize64
	if f.Method == zip.Store && claimed != packed || claimed/maxInflation > packed {
		return Entry{}, fmt.Errorf("the zip file says that %d bytes unpack to %d, which they cannot", packed, claimed)
	}
	open := func() (io.Reader, error) { return f.Open() }
	e, err := listNPY(open, int64(claimed), check)
	if err != nil || f.Method == zip.Store {
		return e, err
	}
	// Only inflating tells how much there really is.
	r, err := open()
	if err != nil {
		return e, err
	}
	if n, err := io.Copy(io.Discard, r); err != nil {
		return e, fmt.Errorf("the zip file says that it unpacks to %d bytes, but after %d: %w", claimed, n, err)
	}
	return e, nil
}

// WriteNPZ writes arrays of any type but BFloat16.
func WriteNPZ(w io.Writer, sources []Source, compress bool) error {
	archive := zip.NewWriter(w)
	for _, s := range sources {
		// The date is the first that zip has, as NumPy's is, so that the same arrays give the same bytes.
		header := &zip.FileHeader{Name: s.Name + ".npy", Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)}
		if compress {
			header.Method = zip.Deflate
		}
		member, err := archive.CreateHeader(header)
		if err == nil {
			err = WriteNPY(member, s)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}
