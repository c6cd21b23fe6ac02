package tensor_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/weft/weft/tensor"
)

// untidyTables each hold columns x and y, with the rows 1234.5, -2 and 0.25, 4000.
var untidyTables = map[string]string{
	"clean":            "x,y\n1234.5,-2\n0.25,4000\n",
	"unterminated":     "x,y\n1234.5,-2\n.25,4e3",
	"Windows":          "\ufeffx,y\r\n1234.5,-2\r\n0.25,4000\r\n\x1a",
	"old Mac":          "x,y\r1234.5,-2\r0.25,4000\r",
	"German":           "x;y\n1.234,5;-2\n0,25;4.000\n",
	"French":           "x;y\n1\u202f234,50 €;−2,00 €\n0,25 €;4\u00a0000,00 €\n",
	"Swiss":            "x;y\n1'234.5;-2\n0.25;4’000\n",
	"quoted commas":    "x,y\n\"1234,5\",-2\n\"0,25\",4000\n",
	"accountant":       "x,y\n\"$1,234.50\",($2.00)\n25%,\"4,000\"\n",
	"tabs":             "x\ty\n1234.5\t2-\n0.25\t+4.0D+03\n",
	"aligned":          "  x       y\n  1234.5  -2 \n  0.25    4000\n",
	"padded":           "\"x\", \"y\"\n 1234.5 , \"-2\"\n0.25,\t4000\n",
	"hint":             "sep=|\nx|y\n1234.5|-2\n0.25|4000\n",
	"title":            "Sales, by region\nThe 5\" disks\nYear,2024\n\nx,y\n1234.5,-2\n0.25,4000\n",
	"padded title":     "Report 2024;\n;\nx;y\n1234,5;-2\n0,25;4000\n;\n;\n",
	"empty rows":       "\n\nx,y\n\n1234.5,-2\n,\n  \n0.25,4000\n\n\n",
	"margins":          ",,,\n,x,y,\n,1234.5,-2,\n,0.25,4000,\n",
	"comments":         "# made by \"me\n# x,y\n1234.5,-2\n# a gap\n0.25,4000\n",
	"pandas's index":   ",x,y\n0,1234.5,-2\n1,0.25,4000\n",
	"R's row numbers":  "\"\",\"x\",\"y\"\n\"1\",1234.5,-2\n\"2\",0.25,4000\n",
	"another encoding": "Gr\xf6\xdfe\nx,y\n1234.5,-2\n0.25,4000\n",
}

func TestUntidyCSVGivesTheCleanTensor(t *testing.T) {
	check := func(name, text string) {
		x, columns, err := tensor.LoadCSV(written(t, "x.csv", []byte(text)))
		if err != nil || !slices.Equal(columns, []string{"x", "y"}) {
			t.Errorf("%s: columns %q, %v", name, columns, err)
			return
		}
		sameBits(t, name, x, tensor.New([][]float64{{1234.5, -2}, {0.25, 4000}}))
	}
	for name, text := range untidyTables {
		check(name, text)
	}
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(untidyTables["tabs"])
	succeed(t, err)
	check("UTF-16", wide)
}

func TestDoubtfulCSVNamesTheLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                        "it is empty",
		"hello\n":                 "no numbers",
		"x,y\n1,2\n3\n4,5\n":      "line 3 has 1 cell,",
		"x,y\n1,2\n3,4,5\n6,7\n":  "line 3 has 3 cells",
		"x,y\n1,2,3\n4,5,6\n":     "line 2 has 3 cells",
		"x,y\n1,2\n\n3,\n":        `line 4, column "y": the value is missing`,
		"NA,NA\n1,2\n":            "line 1, column 1: the value is missing",
		"1,2\n#N/A,3\n":           "line 2, column 1: the value is missing",
		"#DIV/0!,1\n2,3\n":        `line 1, column 1: "#DIV/0!" is not`,
		"1,2,x3\n4,5,6\n7,8,9\n":  `line 1, column 3: "x3" is not`,
		"1.2.3\n4\n":              `line 1, column 1: "1.2.3" is not`,
		"x,y\nm,s\n1,2\n":         `line 2, column "x": "m" is not`,
		"x,y\n1,2\nTotal,2\n":     `line 3, the last, starts with "Total"`,
		"day,y\n2024-01-02,2\n":   "tensor.Columns",
		"x,y\n1,\"2\n3,4\n":       "line 2: extraneous or missing",
		"x;y\n1.234;2\n":          `line 2, column "x": "1.234" may be 1.234 or 1234`,
		"x,y\n\"1,234\",2\n":      "may be 1234 or 1.234",
		"x;y\n1,5;2\n2.5;3\n":     `line 3, column "x": "2.5" is not a number where the decimal mark is ',', as in "1,5" on line 2`,
		"price\n1,5\n2,5\n":       "or one with a decimal comma",
		"0,1\n0.5,1.5\n":          "tensor.Header",
		"1\n9007199254740993\n":   "line 2, column 1: float64 would lose digits",
		"1e999\n":                 "too large",
		"1\n0x10\n":               "not a number",
		"x,y\n1,2\n3,4\nx,y\n5,6": `line 4, column "x"`,
	} {
		t.Run(text, func(t *testing.T) {
			_, err := tensor.Load(written(t, "x.csv", []byte(text)))
			errorSays(t, err, want)
		})
	}
}

func TestCSVOptions(t *testing.T) {
	for _, c := range []struct {
		text   string
		option tensor.FileOption
		want   [][]float64
	}{
		{"Day,Close,Note\n2024-01-02,1.5,\"a;\nb\"\n2024-01-03,2,\n", tensor.Columns("close"), [][]float64{{1.5}, {2}}},
		{"name,2020,2021\nA,1,2\n", tensor.Columns("2021", "2020"), [][]float64{{2, 1}}},
		{"x,y\n,n/a\n3,\n", tensor.Missing(-1), [][]float64{{-1, -1}, {3, -1}}},
		{"x\n1\n\"\"\n2\n", tensor.Missing(-1), [][]float64{{1}, {-1}, {2}}},
		{"1.234;2\n", tensor.Decimal(','), [][]float64{{1234, 2}}},
		{"price\n1,5\n2,5\n", tensor.Separator(';'), [][]float64{{1.5}, {2.5}}},
		{"price\n1,5\n2,5\n", tensor.Decimal(','), [][]float64{{1.5}, {2.5}}},
		{"0,1\n0.5,1.5\n", tensor.Header(true), [][]float64{{0.5, 1.5}}},
		{"0,1\n0.5,1.5\n", tensor.Header(false), [][]float64{{0, 1}, {0.5, 1.5}}},
		{"x,y\nm,s\nTRUE,false\n", tensor.SkipLines(2), [][]float64{{1, 0}}},
	} {
		sameBits(t, c.text, load(t, written(t, "x.csv", []byte(c.text)), c.option), tensor.New(c.want))
	}
	_, err := tensor.Load(written(t, "x.csv", []byte("name,y\na,1\nb,2\nTotal,3\n")), tensor.Columns("y"))
	errorSays(t, err, `line 4, the last, starts with "Total"`)
	for text, d := range map[string]tensor.DType{"1.5": tensor.Int64, "128": tensor.Int8, "-1": tensor.Uint8, "2": tensor.Bool} {
		_, err := tensor.Of(d).Load(written(t, "x.csv", []byte(text)))
		errorSays(t, err, d.String()+" cannot hold "+text)
	}
}

// A long file is read in parts, which must not show.
func TestLongCSV(t *testing.T) {
	const rows = 30000
	long := func(changed map[int]string) string {
		var b strings.Builder
		b.WriteString("The 5\" disks\nname;x;note\n")
		for i := range rows { // three lines each, from line 3
			fmt.Fprintf(&b, "%s;\"two \"\"\nlines\"\n\n", cmp.Or(changed[i], fmt.Sprint("a;", i)))
		}
		return written(t, "x.csv", []byte(b.String()+strings.Repeat(";;\n", 100000)))
	}
	want := make([]float64, rows)
	for i := range want {
		want[i] = float64(i)
	}
	sameBits(t, "whole numbers", load(t, long(nil), tensor.Columns("x")), tensor.New(want, rows, 1))
	want[1], want[rows-1] = 1234, 0.5
	sameBits(t, "a late decimal mark", load(t, long(map[int]string{1: "a;1.234", rows - 1: "a;0,5"}), tensor.Columns("x")), tensor.New(want, rows, 1))
	for message, changed := range map[string]map[int]string{
		`line 30003, column "x": "b" is not`:     {10000: "a;b", 20000: "a;c"},
		`line 60003 has 4 cells`:                 {10000: "a;b", 20000: "a;1;2"},
		`line 30003: bare "`:                     {10000: "a\";1", 20000: "a;1;2"},
		`line 30003, column "x": "1.234" may be`: {10000: "a;1.234", 20000: "a;2.345"},
		`as in "0,5" on line 30003`:              {10000: "a;0,5", 20000: "a;0.5"},
		`line 90000, the last, starts with "Sum`: {rows - 1: "Sum;1"},
	} {
		_, err := tensor.Load(long(changed), tensor.Columns("x"))
		errorSays(t, err, message)
	}
}

func TestSavingCSVReusesItsText(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2)) // each core has text of its own
	x, path := tensor.On(tensor.CPU).Randn(1<<20).Eval(), filepath.Join(t.TempDir(), "x.csv")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	succeed(t, x.Save(path))
	runtime.ReadMemStats(&after)
	if took, size := int(after.TotalAlloc-before.TotalAlloc), len(contentOf(t, path)); took > size {
		t.Errorf("writing %d bytes allocated %d", size, took)
	}
}

func TestColumnNamesStayText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "x.csv")
	names := []string{"#", "=1+1", "2020", "a,\"b\"", "@x", "-", "'", "nan", "größe"}
	x := tensor.Of(tensor.Float64).Full(math.NaN(), 1, len(names))
	succeed(t, x.Save(path, tensor.Columns(names...)))
	back, columns, err := tensor.LoadCSV(path)
	if !slices.Equal(columns, names) || !strings.HasPrefix(string(contentOf(t, path)), "'#,'=1+1,") || !back.IsNaN().All().Bools()[0] {
		t.Errorf("%q, %v, from %s", columns, err, contentOf(t, path))
	}
}

func ExampleLoadAll() {
	dir, _ := os.MkdirTemp("", "")
	defer os.RemoveAll(dir) //nolint:errcheck // an example
	path := filepath.Join(dir, "points.csv")
	if err := tensor.New([][]float64{{1, 10}, {2, 20}}).Save(path, tensor.Columns("x", "y")); err != nil {
		panic(err)
	}
	columns, err := tensor.LoadAll(path)
	fmt.Println(columns["y"].Float64s(), err)
	// Output: [10 20] <nil>
}
