package tensor_test

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/internal/ondevice"
	"github.com/weft/weft/tensor"
)

func load(t *testing.T, path string, options ...tensor.FileOption) *T {
	t.Helper()
	x, err := tensor.Load(path, options...)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func allTypes() (types []tensor.DType) {
	for d := tensor.Bool; d <= tensor.Float64; d++ {
		types = append(types, d)
	}
	return types
}

func TestPrintingMatchesNumPy(t *testing.T) {
	var cases []struct{ File, As, Text string }
	readJSON(t, "testdata/printed.json", &cases)
	ondevice.Each(t, func(t *testing.T) {
		for _, c := range cases {
			types := allTypes()
			d := types[slices.IndexFunc(types, func(d tensor.DType) bool { return d.String() == c.As })]
			got := load(t, filepath.Join("testdata", c.File)).As(d).String()
			if !strings.HasPrefix(got, "tensor("+c.Text+",") || !strings.HasSuffix(got, "dtype="+c.As+", device="+tensor.DefaultDevice().String()+")") {
				t.Errorf("got\n%s\nNumPy prints\n       %s", got, c.Text)
			}
		}
	})
}

func TestLoadsWhatNumPySaves(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, name := range []string{"fortran", "big-endian"} {
			x := load(t, "testdata/"+name+".npy")
			if near(t, name, x, 0, 1, 2, 3, 4, 5, 6); !slices.Equal(x.Shape(), []int{2, 3}) {
				t.Errorf("%s: shape %v", name, x.Shape())
			}
		}
	})
}

func succeed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func errorSays(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func written(t testing.TB, name string, content []byte) string {
	path := filepath.Join(t.TempDir(), name)
	succeed(t, os.WriteFile(path, content, 0o600))
	return path
}

func contentOf(t testing.TB, path string) []byte {
	content, err := os.ReadFile(path)
	succeed(t, err)
	return content
}

func sameBits(t *testing.T, what string, got, want *T) {
	t.Helper()
	if got == nil || got.DType() != want.DType() || !slices.Equal(got.Shape(), want.Shape()) || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

var sampleNotes = map[string]string{"format": "np", "note": `größe <1> "x"`}

// fileSamples are those of testdata/files/references.py.
func fileSamples() map[string]*T {
	all := map[string]*T{
		"bool":   tensor.New([]bool{false, true, true, false, true, false}, 2, 3),
		"scalar": tensor.New(2.5), "empty": tensor.Of(tensor.Float64).Zeros(0, 3), "ß/cube": tensor.Arange(24).Reshape(2, 3, 4),
	}
	for d, r := range map[tensor.DType][2]int64{
		tensor.Uint8: {0, 255}, tensor.Int8: {-128, 127}, tensor.Int16: {math.MinInt16, math.MaxInt16},
		tensor.Int32: {math.MinInt32, math.MaxInt32}, tensor.Int64: {math.MinInt64, math.MaxInt64},
	} {
		all[d.String()] = tensor.Of(d).New([]int64{r[0], 1, 2, 3, r[1] - 1, r[1]}, 2, 3)
	}
	for d, r := range map[tensor.DType][2]float64{
		tensor.Float16: {0x1p-24, 65504}, tensor.BFloat16: {0x1p-133, 0x1.fep127},
		tensor.Float32: {0x1p-149, math.MaxFloat32}, tensor.Float64: {0x1p-1074, math.MaxFloat64},
	} {
		all[d.String()] = tensor.Of(d).New([]float64{math.Copysign(0, -1), 1. / 3, r[1], r[0], math.Inf(-1), math.Inf(1)}, 2, 3)
	}
	return all
}

func holdsSamples(t *testing.T, path string) {
	t.Helper()
	got, err := tensor.LoadAll(path)
	succeed(t, err)
	want := fileSamples()
	if strings.HasSuffix(path, ".npz") {
		want["bfloat16"] = want["bfloat16"].As(tensor.Float32)
	}
	if len(got) != len(want) {
		t.Errorf("%s holds %v", path, slices.Sorted(maps.Keys(got)))
	}
	for name, x := range want {
		if sameBits(t, path+": "+name, got[name], x); got[name].Device() != tensor.DefaultDevice() {
			t.Errorf("%s is on %v", name, got[name].Device())
		}
	}
}

func TestLoadsSetsFromPython(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		for _, name := range []string{"plain.npz", "big-endian-fortran-compressed.npz", "all.safetensors"} {
			holdsSamples(t, "testdata/files/"+name)
		}
	})
	if notes, err := tensor.LoadMetadata("testdata/files/all.safetensors"); !maps.Equal(notes, sampleNotes) {
		t.Errorf("metadata %v, %v", notes, err)
	}
	x, names, err := tensor.LoadCSV("testdata/files/savetxt.txt")
	if sameBits(t, "savetxt", x, fileSamples()["float64"]); !slices.Equal(names, []string{"a", "b", "c"}) {
		t.Errorf("savetxt: %v, %v", names, err)
	}
}

func TestUnsignedFilesAreWidened(t *testing.T) {
	for _, path := range []string{"testdata/files/unsigned.npz", "testdata/files/unsigned.safetensors"} {
		sameBits(t, path, load(t, path, tensor.Only("u16")), tensor.New([]int32{0, 258, math.MaxUint16}))
		sameBits(t, path, load(t, path, tensor.Only("u32")), tensor.New([]int64{0, 258, math.MaxUint32}))
		sameBits(t, path, load(t, path, tensor.Only("u64")), tensor.New([]int64{0, 258, math.MaxInt64}))
		for name, want := range map[string]string{"huge": `"huge": element 1 is a uint64`, "complex": "no type for", "x": `no tensor "x"`} {
			_, err := tensor.Load(path, tensor.Only(name))
			errorSays(t, err, want)
		}
	}
}

// references.py runs this with WEFT_SAVE_IN set, reads the files in Python, and records their hashes.
func TestPythonReadsWhatWeftSaves(t *testing.T) {
	dir := cmp.Or(os.Getenv("WEFT_SAVE_IN"), t.TempDir()) + "/"
	all := fileSamples()
	succeed(t, tensor.SaveAll(dir+"all.npz", all))
	succeed(t, tensor.SaveAll(dir+"compressed.npz", all, tensor.Compressed()))
	succeed(t, tensor.SaveAll(dir+"all.safetensors", all, tensor.Metadata(sampleNotes)))
	for _, d := range allTypes() {
		succeed(t, all[d.String()].Save(dir+d.String()+".npy"))
		succeed(t, all[d.String()].Save(dir+d.String()+".csv", tensor.Columns("a", "b", "c")))
	}
	holdsSamples(t, dir+"compressed.npz")
	if os.Getenv("WEFT_SAVE_IN") != "" {
		return
	}
	var accepted map[string]string
	if readJSON(t, "testdata/files/accepted.json", &accepted); len(accepted) != 2+2*len(allTypes()) {
		t.Errorf("Python accepted %d files", len(accepted))
	}
	for name, want := range accepted {
		if got := fmt.Sprintf("%x", sha256.Sum256(contentOf(t, dir+name))); got != want {
			t.Errorf("%s is not the file that Python read; run testdata/files/references.py", name)
		}
	}
}

var extensions = []string{".npy", ".npz", ".safetensors", ".csv"}

func TestSaveAndLoad(t *testing.T) {
	ondevice.Each(t, func(t *testing.T) {
		random := tensor.On(tensor.CPU).Of(tensor.Float64).From(tensor.NewGenerator(1)).Randn(3, 4).Mul(50)
		for _, extension := range extensions {
			path := filepath.Join(t.TempDir(), "x"+strings.ToUpper(extension))
			for _, d := range allTypes() {
				for _, x := range []*T{random.As(d).To(tensor.DefaultDevice()).T(), fileSamples()[d.String()]} {
					succeed(t, x.Save(path))
					back, err := tensor.Of(d).Load(written(t, "no extension", contentOf(t, path)))
					succeed(t, err)
					if sameBits(t, extension, back, x); d != tensor.Int64 {
						near(t, extension, load(t, path), 0, x.Float64s()...)
					}
				}
			}
		}
	})
}

func TestLargeViewsAreSavedInPieces(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.safetensors")
	x := tensor.On(tensor.CPU).Arange(6 * 300_001).Eval()
	for _, view := range []*T{x, x.Flip(0), x.Reshape(-1, 6).T(), x.Reshape(1, -1, 2, 1).Permute(0, 2, 3, 1)} {
		succeed(t, view.Save(path))
		sameBits(t, "a large view", load(t, path), view)
	}
}

// Rows of 7 end neither where a piece does nor where a core's share does.
func TestLargeFilesComeBackInOrder(t *testing.T) {
	x := tensor.On(tensor.CPU).Of(tensor.Float64).Arange(7*80_000).Reshape(7, -1).T()
	for _, extension := range extensions {
		path := filepath.Join(t.TempDir(), "x"+extension)
		succeed(t, x.Save(path))
		sameBits(t, extension, load(t, path), x)
	}
}

func TestSavingNeedsNoSecondCopy(t *testing.T) {
	const size = 256 << 20
	x := tensor.On(tensor.CPU).Rand(size/4/64, 64).Eval()
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	for name, x := range map[string]*T{"whole.npz": x, "view.safetensors": x.Flip(0)} {
		runtime.GC()
		before, done := heap(), make(chan error, 1)
		go func() { done <- x.Save(filepath.Join(t.TempDir(), name)) }()
		peak := before
		for ; len(done) == 0; time.Sleep(time.Millisecond) {
			peak = max(peak, heap())
		}
		if succeed(t, <-done); peak-before > size/4 {
			t.Errorf("%s: saving %d bytes took %d more", name, size, peak-before)
		}
	}
}

func TestAFailedSaveLeavesTheOldFile(t *testing.T) {
	for name, save := range map[string]func(path string) error{
		"x.csv":         func(path string) error { return tensor.Ones(2, 2, 2).Save(path) },
		"x.npy":         func(path string) error { return tensor.Ones(2).Save(path, tensor.Compressed()) },
		"x.txt":         func(path string) error { return tensor.Ones(2).Save(path) },
		"x.safetensors": func(path string) error { return tensor.SaveAll(path, map[string]*T{"__metadata__": tensor.Ones()}) },
		"nil.npz":       func(path string) error { return tensor.SaveAll(path, map[string]*T{"a": nil}) },
		"midway.npz": func(path string) error {
			vast := tensor.On(tensor.CPU).Rand(1 << 45)
			return tensor.SaveAll(path, map[string]*T{"a": tensor.Ones(1 << 16), "b": vast})
		},
	} {
		path := written(t, name, []byte("old"))
		errorSays(t, save(path), "saving "+path)
		if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 || string(contentOf(t, path)) != "old" {
			t.Errorf("%s: the folder now holds %v", name, left)
		}
	}
}

func TestSavingKeepsLinksAndPermissions(t *testing.T) {
	path := written(t, "private.npy", nil)
	link := filepath.Join(t.TempDir(), "link.npy")
	succeed(t, os.Symlink(path, link))
	succeed(t, tensor.Ones(2).Save(link))
	near(t, "through a link", load(t, path), 0, 1, 1)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("%v, %v", info.Mode(), err)
	}
}

func BenchmarkFiles(b *testing.B) {
	x := tensor.On(tensor.CPU).Of(tensor.Float64).Randn(1<<17, 8).Eval()
	for _, extension := range extensions {
		path := filepath.Join(b.TempDir(), "x"+extension)
		b.Run("save"+extension, func(b *testing.B) {
			for b.Loop() {
				succeed(b, x.Save(path))
			}
		})
		b.Run("load"+extension, func(b *testing.B) {
			for b.Loop() {
				_, err := tensor.On(tensor.CPU).Load(path)
				succeed(b, err)
			}
		})
	}
}
