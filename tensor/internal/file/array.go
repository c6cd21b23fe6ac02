package file

import (
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/pbnjay/memory"

	"github.com/weft/weft/internal/parallel"
	"github.com/weft/weft/tensor/internal/cpu"
	"github.com/weft/weft/tensor/internal/graph"
)

// Array describes the elements of one array.
type Array struct {
	Name  string
	DType graph.DType
	Shape []int
}

func (a Array) bytes() int64 { return int64(graph.Count(a.Shape)) * int64(a.DType.Size()) }

// Source is an array to write.
type Source struct {
	Array
	// Elements hands write the elements in row-major order, low byte first, a piece at a time.
	Elements func(write func(piece []byte) error) error
}

func (s Source) writeTo(w io.Writer) error {
	return s.Elements(func(piece []byte) error {
		_, err := w.Write(piece)
		return err
	})
}

// Entry is an array in a file, which has not been read yet.
type Entry struct {
	Array
	ColumnMajor bool

	err       error // why this array cannot be read, though the file's others may be
	stored    encoding
	bigEndian bool
	open      func() (io.Reader, error) // gives the elements, and then ends
}

// encoding is an element type that files have.
type encoding struct {
	numpy, safetensors string // each format's name for it, if it has one
	size               int
	dtype              graph.DType
	unsigned           bool // weft has no such type, so dtype is a signed one that holds it
}

var encodings = []encoding{
	{"b1", "BOOL", 1, graph.Bool, false}, {"u1", "U8", 1, graph.Uint8, false},
	{"i1", "I8", 1, graph.Int8, false}, {"i2", "I16", 2, graph.Int16, false},
	{"i4", "I32", 4, graph.Int32, false}, {"i8", "I64", 8, graph.Int64, false},
	{"f2", "F16", 2, graph.Float16, false}, {"", "BF16", 2, graph.BFloat16, false},
	{"f4", "F32", 4, graph.Float32, false}, {"f8", "F64", 8, graph.Float64, false},
	{"u2", "U16", 2, graph.Int32, true}, {"u4", "U32", 4, graph.Int64, true}, {"u8", "U64", 8, graph.Int64, true},
}

func findEncoding(is func(encoding) bool) (encoding, bool) {
	if i := slices.IndexFunc(encodings, is); i >= 0 {
		return encodings[i], true
	}
	return encoding{}, false
}

func encodingOf(d graph.DType) encoding {
	e, _ := findEncoding(func(e encoding) bool { return e.dtype == d })
	return e
}

// CheckShape refuses a shape that no tensor can have.
type CheckShape func(shape []int) error

// promised checks that the entry's shape and type take just the bytes that the file has for them.
func (e Entry) promised(check CheckShape, has int64) error {
	if err := check(e.Shape); err != nil {
		return err
	}
	if want := int64(graph.Count(e.Shape)) * int64(e.stored.size); want != has {
		return fmt.Errorf("the header promises %v elements of %d bytes, which is %d bytes, but %d follow it", e.Shape, e.stored.size, want, has)
	}
	return nil
}

// Blame adds the entry's name to an error.
func (e Entry) Blame(err error) error {
	if e.Name == "" {
		return err
	}
	return fmt.Errorf("%.80q: %w", e.Name, err)
}

// Readable returns nil if every entry can be read, and together they fit in memory.
func Readable(entries []Entry) error {
	total, most := uint64(0), memory.TotalMemory()
	for _, e := range entries {
		if e.err != nil {
			return e.Blame(e.err)
		}
		total += uint64(e.bytes())
	}
	if most > 0 && total > most {
		return fmt.Errorf("out of memory: %d bytes are needed and this machine has %d", total, most)
	}
	return nil
}

// Read returns the elements of a Readable entry on the host, in e.DType and low byte first.
func (e Entry) Read() (*graph.Buffer, error) {
	buffer, err := cpu.Backend{}.Alloc(int(e.bytes()))
	if err != nil {
		return nil, err
	}
	preferHugePages(buffer.Host)
	r, err := e.open()
	if err != nil {
		return nil, err
	}
	size := e.stored.size
	raw := buffer.Host[:graph.Count(e.Shape)*size]
	if err := fill(raw, r); err != nil {
		return nil, err
	}
	for i := 0; e.bigEndian && i < len(raw); i += size {
		slices.Reverse(raw[i : i+size])
	}
	for i := 0; e.DType == graph.Bool && i < len(raw); i++ {
		raw[i] = min(raw[i], 1)
	}
	if e.stored.unsigned {
		return buffer, widen(buffer.Host, size, e.DType.Size())
	}
	return buffer, nil
}

// fill reads all of r. From the system's cache that is a copy, and one core does not fill the memory's bandwidth.
func fill(b []byte, r io.Reader) error {
	if section, ok := r.(*io.SectionReader); ok {
		const piece, cores = 2 << 20, 8
		at, _ := section.Seek(0, io.SeekCurrent) // which cannot fail
		return parallel.Pieces(len(b), piece, cores, func(_, start, end int) error {
			_, err := io.ReadFull(io.NewSectionReader(section, at+int64(start), int64(end-start)), b[start:end])
			return err
		})
	}
	_, err := io.ReadFull(r, b)
	if err == nil {
		_, err = io.Copy(io.Discard, r) // a zip entry's checksum is compared at its end
	}
	return err
}

// widen spreads the unsigned integers at the start of b over all of it. Working from the last overwrites none unread.
func widen(b []byte, from, to int) error {
	for i := len(b)/to - 1; i >= 0; i-- {
		copy(b[i*to:], b[i*from:(i+1)*from])
		clear(b[i*to+from : (i+1)*to])
		if b[(i+1)*to-1] > math.MaxInt8 {
			return fmt.Errorf("element %d is a uint64 of 2^63 or more, which no type of weft's holds; save it after astype(float) or view(int64)", i)
		}
	}
	return nil
}

func section(r io.ReaderAt, start, size int64) func() (io.Reader, error) {
	return func() (io.Reader, error) { return io.NewSectionReader(r, start, size), nil }
}
