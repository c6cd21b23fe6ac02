package tensor_test

import (
	"archive/zip"
	"bytes"
	"compress/flate"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/weft/weft/tensor"
)

// zipped returns a zip file whose members claim to unpack to so many bytes, and if stored, to take as many.
func zipped(t *testing.T, method uint16, content []byte, claimed int, names ...string) []byte {
	packed, taken := content, claimed
	if method == zip.Deflate {
		var b bytes.Buffer
		w, _ := flate.NewWriter(&b, flate.BestSpeed)
		_, err := w.Write(content)
		succeed(t, errors.Join(err, w.Close()))
		packed, taken = b.Bytes(), b.Len()
	}
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for _, name := range names {
		w, err := archive.CreateRaw(&zip.FileHeader{
			Name: name, Method: method, CRC32: crc32.ChecksumIEEE(content), CompressedSize64: uint64(taken), UncompressedSize64: uint64(claimed),
		})
		succeed(t, err)
		_, err = w.Write(packed)
		succeed(t, err)
	}
	succeed(t, archive.Close())
	return b.Bytes()
}

func safetensors(header string, elements int) []byte {
	return slices.Concat(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), []byte(header), make([]byte, elements))
}

func TestBadFilesAreRefusedBeforeAllocating(t *testing.T) {
	tensor.On(tensor.CPU).Ones(1).Eval() // the first result also reserves the CPU's ballast
	good := contentOf(t, "testdata/fortran.npy")
	shaped := func(shape string) []byte {
		return bytes.Replace(good, []byte("(2, 3), }"+strings.Repeat(" ", len(shape)-6)), []byte(shape+", }"), 1)
	}
	noise := make([]byte, 1<<17) // does not compress, so deflate's limit alone would believe in 100 MB
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	liar, lie := append(shaped("(25000000,)"), noise...), len(good)-24+100_000_000
	flipped := zipped(t, zip.Store, good, len(good), "a.npy")
	flipped[bytes.Index(flipped, good)+len(good)-1]++
	const one = `"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]}`
	for _, c := range []struct {
		extension, want string
		content         []byte
	}{
		{".npy", "not a .npy file", []byte("1,2\n3,4\n")},
		{".npy", "ends inside its header", good[:20]},
		{".npy", "24 bytes, but 23 follow", good[:len(good)-1]},
		{".npy", "no type for NumPy's", contentOf(t, "testdata/complex.npy")},
		{".npy", "800000000000 bytes", shaped("(2, 100000000000)")},
		{".npy", "more than 2^48", shaped("(4294967296, 4294967296)")},
		{".npy", "has a negative size", shaped("(2,-3)")},
		{".npy", "not describe a plain array", bytes.Replace(good, []byte("descr"), []byte("other"), 1)},
		{".npz", "not a whole .npz", zipped(t, zip.Store, good, len(good), "a.npy")[:200]},
		{".npz", "100000000 bytes, but", zipped(t, zip.Deflate, liar, len(liar), "a.npy")},
		{".npz", "bytes of the file", zipped(t, zip.Store, liar, lie, "a.npy")},
		{".npz", "which they cannot", zipped(t, zip.Deflate, shaped("(25000000,)"), lie, "a.npy")},
		{".npz", "unexpected EOF", zipped(t, zip.Deflate, liar, lie, "a.npy")},
		{".npz", "checksum", flipped},
		{".npz", "two arrays named", zipped(t, zip.Store, good, len(good), "a.npy", "a.npy")},
		{".npz", "holds 2 tensors", zipped(t, zip.Store, good, len(good), "a.npy", "b.npy")},
		{".xlsx", "save a spreadsheet as CSV", zipped(t, zip.Store, good, len(good), "xl/workbook.xml")},
		{".safetensors", "Git LFS", []byte("version 1\noid sha256:0\n")},
		{".safetensors", "claims to be 99000000", append(binary.LittleEndian.AppendUint64(nil, 99e6), "{}"...)},
		{".safetensors", "promises 8 bytes, but 7", safetensors("{"+one+"}", 7)},
		{".safetensors", "promises 8 bytes, but 9", safetensors("{"+one+"}", 9)},
		{".safetensors", "400000000 bytes, but 8", safetensors("{"+strings.Replace(one, "[2]", "[100000000]", 1)+"}", 8)},
		{".safetensors", "promises 400000000 bytes", safetensors(`{"a":{"dtype":"F32","shape":[100000000],"data_offsets":[0,400000000]}}`, 8)},
		{".safetensors", "before it end at 8", safetensors("{"+one+`,"b`+one[2:]+"}", 8)},
		{".safetensors", "used twice", safetensors("{"+one+","+one+"}", 8)},
		{".safetensors", "needs a shape", safetensors(`{"a":{"dtype":"F32"}}`, 0)},
		{".bin", "neither .npy", []byte("\x80\x02\x00\x00")},
	} {
		path := written(t, "bad"+c.extension, c.content)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := tensor.On(tensor.CPU).Load(path)
		runtime.ReadMemStats(&after)
		if errorSays(t, err, c.want); after.TotalAlloc-before.TotalAlloc > 4<<20 {
			t.Errorf("%s: %d bytes were allocated", c.want, after.TotalAlloc-before.TotalAlloc)
		}
	}
}

// No file may cause a panic, and whatever loads must be readable.
func FuzzLoad(f *testing.F) {
	for _, name := range []string{"fortran.npy", "files/unsigned.npz", "files/big-endian-fortran-compressed.npz", "files/all.safetensors"} {
		f.Add(contentOf(f, "testdata/"+name))
	}
	f.Add(safetensors(`{"a":{"dtype":"U16","shape":[2],"data_offsets":[0,4]}}`, 4))
	for _, text := range untidyTables {
		f.Add([]byte(text))
	}
	path := filepath.Join(f.TempDir(), "input")
	f.Fuzz(func(t *testing.T, content []byte) {
		succeed(t, os.WriteFile(path, content, 0o600))
		host := tensor.On(tensor.CPU)
		all, _ := host.LoadAll(path)
		if x, err := host.Load(path); err == nil {
			all = map[string]*T{"": x}
		}
		for _, x := range all {
			if len(x.Bytes()) != x.Len()*x.DType().Size() {
				t.Errorf("%v has %d bytes", x, len(x.Bytes()))
			}
		}
	})
}
