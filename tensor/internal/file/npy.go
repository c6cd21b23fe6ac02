package file

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// A .npy file is a magic string, a version, the length of a header, the header as a Python dictionary, and the elements.
const (
	npyMagic     = "\x93NUMPY"
	npyMaxHeader = 1 << 16
)

// ListNPY returns the one array of a .npy file.
func ListNPY(r io.ReaderAt, size int64, check CheckShape) (Entry, error) {
	return listNPY(section(r, 0, size), size, check)
}

// listNPY takes a way to read the file from its start, since one inside a zip file cannot seek.
func listNPY(open func() (io.Reader, error), size int64, check CheckShape) (Entry, error) {
	r, err := open()
	if err != nil {
		return Entry{}, err
	}
	text, start, err := readNPYHeader(r)
	if err != nil {
		return Entry{}, err
	}
	e, err := parseNPYHeader(text)
	if err != nil {
		return e, err
	}
	e.open = func() (io.Reader, error) {
		r, err := open()
		if err == nil {
			_, err = io.CopyN(io.Discard, r, start)
		}
		return r, err
	}
	return e, e.promised(check, size-start)
}

// readNPYHeader returns the header's text, and where the elements start.
func readNPYHeader(r io.Reader) (text string, start int64, err error) {
	var lead [len(npyMagic) + 2]byte
	if _, err := io.ReadFull(r, lead[:]); err != nil || string(lead[:len(npyMagic)]) != npyMagic {
		return "", 0, errors.New("it is not a .npy file, such as numpy.save writes")
	}
	var length [4]byte
	width, known := map[byte]int{1: 2, 2: 4, 3: 4}[lead[len(npyMagic)]]
	if !known {
		return "", 0, fmt.Errorf("it is in version %d of the .npy format; weft reads 1 to 3", lead[len(npyMagic)])
	}
	_, err = io.ReadFull(r, length[:width])
	n := binary.LittleEndian.Uint32(length[:])
	if n > npyMaxHeader {
		return "", 0, fmt.Errorf("its header is %d bytes long; the most is %d", n, npyMaxHeader)
	}
	header := make([]byte, n)
	if _, failed := io.ReadFull(r, header); err != nil || failed != nil {
		return "", 0, errors.New("it ends inside its header")
	}
	return string(header), int64(len(lead) + width + len(header)), nil
}

var npyFields = sync.OnceValue(func() [3]*regexp.Regexp {
	field := func(name, value string) *regexp.Regexp {
		return regexp.MustCompile(`['"]` + name + `['"]\s*:\s*` + value)
	}
	return [...]*regexp.Regexp{field("descr", `['"]([<>|=]?)([^'"]+)['"]`), field("fortran_order", `(True|False)`), field("shape", `\(([^)]*)\)`)}
})

func parseNPYHeader(text string) (e Entry, err error) {
	fields := npyFields()
	descr, order, shape := fields[0].FindStringSubmatch(text), fields[1].FindStringSubmatch(text), fields[2].FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return e, fmt.Errorf("its header does not describe a plain array: %.200q", strings.TrimSpace(text))
	}
	stored, known := findEncoding(func(e encoding) bool { return e.numpy == descr[2] })
	if !known {
		return e, fmt.Errorf("weft has no type for NumPy's %.40q; save it after astype to bool, an integer or a float of up to 64 bits", descr[1]+descr[2])
	}
	e = Entry{Array: Array{DType: stored.dtype}, stored: stored, bigEndian: descr[1] == ">", ColumnMajor: order[1] == "True"}
	for _, word := range strings.Fields(strings.ReplaceAll(shape[1], ",", " ")) {
		size, err := strconv.Atoi(strings.TrimSuffix(word, "L")) // Python 2 wrote 3L
		if err != nil {
			return e, fmt.Errorf("its shape (%.200s) is not a list of sizes", shape[1])
		}
		e.Shape = append(e.Shape, size)
	}
	return e, nil
}

// WriteNPY writes an array of any type but BFloat16, which NumPy lacks.
func WriteNPY(w io.Writer, s Source) error {
	var sizes strings.Builder
	for _, size := range s.Shape {
		fmt.Fprintf(&sizes, "%d,", size)
	}
	header := fmt.Sprintf("{'descr': '<%s', 'fortran_order': False, 'shape': (%s), }", encodingOf(s.DType).numpy, sizes.String())
	header += strings.Repeat(" ", 63-(len(npyMagic)+4+len(header))%64) + "\n" // the elements start at a multiple of 64
	lead := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	if _, err := w.Write(append(lead, header...)); err != nil {
		return err
	}
	return s.writeTo(w)
}
