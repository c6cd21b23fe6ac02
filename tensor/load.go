package tensor

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/file"
	"github.com/weft/weft/tensor/internal/graph"
)

// Load reads the one tensor in a .npy, .npz, .safetensors or CSV file, which it tells apart by their content. A CSV
// file gives a Float64 matrix. Unsigned integers of 16 bits or more become the signed type that holds them.
func Load(path string, options ...FileOption) (*Tensor, error) { return Maker{}.Load(path, options...) }

// LoadAll reads the tensors of a .npz or .safetensors file, or the columns of a CSV file, by name.
func LoadAll(path string, options ...FileOption) (map[string]*Tensor, error) {
	return Maker{}.LoadAll(path, options...)
}

// LoadCSV is Load for a CSV file, with its columns' names. They are nil if it has no header.
func LoadCSV(path string, options ...FileOption) (t *Tensor, columns []string, err error) {
	return Maker{}.LoadCSV(path, options...)
}

// LoadMetadata returns the notes in a .safetensors file, and reads none of its tensors.
func LoadMetadata(path string) (notes map[string]string, err error) {
	err = withFile(path, nil, func(f openFile) (err error) {
		_, notes, err = file.ListSafetensors(f, f.size, possibleShape)
		return err
	})
	return notes, err
}

// Load is the package's Load with m's choices.
func (m Maker) Load(path string, options ...FileOption) (t *Tensor, err error) {
	err = withFile(path, options, func(f openFile) (err error) {
		if f.format == file.CSV {
			t, _, err = m.readTable(f)
			return err
		}
		entries, err := f.entries()
		if err != nil {
			return err
		}
		if len(entries) != 1 {
			return fmt.Errorf("it holds %d tensors, %s; use LoadAll, or choose one with tensor.Only", len(entries), file.List(namesOf(entries)))
		}
		t, err = m.readEntry(entries[0])
		return err
	})
	return t, err
}

// LoadCSV is the package's LoadCSV with m's choices.
func (m Maker) LoadCSV(path string, options ...FileOption) (t *Tensor, columns []string, err error) {
	err = withFile(path, options, func(f openFile) (err error) {
		if f.format != file.CSV {
			return fmt.Errorf("it is a %s file, not CSV; use Load", f.format)
		}
		t, columns, err = m.readTable(f)
		return err
	})
	return t, columns, err
}

// LoadAll is the package's LoadAll with m's choices.
func (m Maker) LoadAll(path string, options ...FileOption) (map[string]*Tensor, error) {
	all := map[string]*Tensor{}
	err := withFile(path, options, func(f openFile) error {
		switch f.format {
		case file.NPY:
			return errors.New("a .npy file holds one tensor, with no name; use Load")
		case file.CSV:
			return m.readColumns(f, all)
		}
		entries, err := f.entries()
		for i := 0; err == nil && i < len(entries); i++ {
			all[entries[i].Name], err = m.readEntry(entries[i])
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

type openFile struct {
	*os.File
	fileOptions
	size   int64
	format file.Format
}

func withFile(path string, options []FileOption, use func(openFile) error) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close() //nolint:errcheck // only read
	return explained("loading", path, func() error {
		info, err := f.Stat()
		if err != nil {
			return err
		}
		if info.IsDir() {
			return errors.New("it is a folder")
		}
		format := file.Detect(f, path)
		o, err := gatherOptions(options, format, false)
		if err != nil {
			return err
		}
		return use(openFile{f, o, info.Size(), format})
	})
}

// explained returns what work fails or panics with, and the file's name.
func explained(doing, path string, work func() error) (err error) {
	if failed := Catch(func() { err = work() }); failed != nil {
		err = errors.Unwrap(failed)
	}
	if err != nil {
		return fmt.Errorf("%s %s: %w", doing, path, err)
	}
	return nil
}

func possibleShape(shape []int) error {
	return errors.Unwrap(Catch(func() { checkShape("Load", shape) }))
}

// entries lists the tensors that were asked for, and fails if any of them cannot be read or all would not fit.
func (f openFile) entries() (entries []file.Entry, err error) {
	wanted := func(name string) bool { return len(f.only) == 0 || slices.Contains(f.only, name) }
	var names []string
	switch f.format {
	case file.NPY:
		entries = make([]file.Entry, 1)
		entries[0], err = file.ListNPY(f, f.size, possibleShape)
	case file.NPZ:
		entries, names, err = file.ListNPZ(f, f.size, possibleShape, wanted)
	default:
		entries, _, err = file.ListSafetensors(f, f.size, possibleShape)
		names = namesOf(entries)
		entries = slices.DeleteFunc(entries, func(e file.Entry) bool { return !wanted(e.Name) })
	}
	if err != nil {
		return nil, err
	}
	for _, name := range f.only {
		if !slices.Contains(names, name) {
			return nil, fmt.Errorf("it has no tensor %q, only %s", name, file.List(names))
		}
	}
	return entries, file.Readable(entries)
}

func namesOf(entries []file.Entry) (names []string) {
	for _, e := range entries {
		names = append(names, e.Name)
	}
	return names
}

func (m Maker) readEntry(e file.Entry) (*Tensor, error) {
	buffer, err := e.Read()
	if err != nil {
		return nil, e.Blame(err)
	}
	return m.adopt(e.Array, buffer, e.ColumnMajor), nil
}

// adopt makes a tensor of elements on the host, which it does not copy if that is where the tensor is wanted.
func (m Maker) adopt(a file.Array, buffer *graph.Buffer, columnMajor bool) *Tensor {
	b, d := m.choose("Load", a.DType)
	shape, order := slices.Clone(a.Shape), allAxes(a.Shape)
	if columnMajor { // the transpose, in row-major order
		slices.Reverse(shape)
		slices.Reverse(order)
	}
	v := value{Node: graph.Stored(cpu.Backend{}, a.DType, shape, graph.Layout{Buffer: buffer, Strides: graph.RowMajor(shape)})}
	return v.cast(d).tensor().Eval().value.to(b).permute(order).tensor()
}

func (m Maker) readTable(f openFile) (*Tensor, []string, error) {
	if m.dtype != nil {
		d := m.dtype.checked("Load")
		f.csv.DType = &d
	}
	table, err := file.ReadCSV(f, f.size, f.csv)
	if err != nil {
		return nil, nil, err
	}
	return m.adopt(table.Array, table.Buffer, false), table.Columns, nil
}

func (m Maker) readColumns(f openFile, into map[string]*Tensor) error {
	t, names, err := m.readTable(f)
	if err != nil {
		return err
	}
	if names == nil {
		return errors.New("it has no header to name its columns; use Load")
	}
	if len(f.csv.Columns) > 0 {
		names = f.csv.Columns // in the letter case that the caller will look them up by
	}
	for i, name := range names {
		if into[name] != nil {
			return fmt.Errorf("it has two columns named %q; use LoadCSV", name)
		}
		into[name] = t.Index(1, i)
	}
	return nil
}
