package handin

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/unicode/norm"

	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/notebooks"
)

// pattern compiles an expression on first use, since every start of weft would otherwise pay for it.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// How course systems name what a student uploaded: the student, any ID, and the file's own name.
var courseNames = []func() *regexp.Regexp{
	pattern(`^(?P<student>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<file>.*)$`),    // Moodle
	pattern(`^(?P<id>.+_(?P<student>[^_]+))_attempt_\d{4}(?:-\d\d){5}_?(?P<file>.*)$`), // Blackboard
	pattern(`^(?P<student>[^_]+)_(?:LATE_|late_)?(?P<id>\d{3,})_\d{4,}_(?P<file>.+)$`), // Canvas
}

// courseName returns the student, ID and file in a course system's name for a file, or nil.
func courseName(name string) []string {
	for _, p := range courseNames {
		if m := p().FindStringSubmatch(name); m != nil {
			return []string{m[p().SubexpIndex("student")], m[p().SubexpIndex("id")], m[p().SubexpIndex("file")]}
		}
	}
	return nil
}

var (
	// Browsers and mail programs add .txt or .json to an ending that they do not know.
	ending  = pattern(`(?i)(\.(?:cu|cpp|go|ipynb))\.(?:txt|json)$|(\.[a-z0-9]{1,5})$`)
	copyTag = pattern(`(?i)([-_ ]+copy ?\d*|\.new)+$`)
	// A browser numbers downloads that have one name, and those may well be different students'.
	downloadTag = pattern(`\s*\(\d+\)$`)
)

func extension(name string) string {
	if m := ending().FindStringSubmatch(name); m != nil {
		return strings.ToLower(m[1] + m[2])
	}
	return ""
}

func stem(name string) string {
	return copyTag().ReplaceAllString(ending().ReplaceAllString(name, ""), "")
}

// student returns whose an entry is, and a key that is the same for all their entries. A loose file's is its name less
// the names of the chapter, or of the exercises that it answers, which may leave nothing.
func student(e entry, answers []Answer) (name, key string) {
	name = norm.NFC.String(e.Name()) // macOS spells an accent as a character of its own
	if m := courseName(name); m != nil {
		return m[0], m[0] + "/" + m[1]
	}
	if e.IsDir() {
		return name, strings.ToLower(name)
	}
	whole := stem(name)
	number := downloadTag().FindString(whole)
	name = strings.TrimSuffix(whole, number)
	chapters, _ := notebooks.FS.ReadDir(".") // it is embedded
	for _, chapter := range chapters {
		name = strings.Replace(name, stem(chapter.Name()), "", 1)
	}
	if !e.isZip() && extension(e.Name()) != ".ipynb" {
		for _, a := range answers {
			name = without(name, a.Exercise)
		}
	}
	if name = strings.Trim(name, " _-."); number != "" {
		name = cmp.Or(name, strings.TrimSuffix(whole, number)) + number
	}
	return name, strings.ToLower(name)
}

func isExercise(name string) bool {
	_, err := exercise.Find(name)
	return err == nil
}

// mentions reports whether a file's own name has an exercise's in it.
func mentions(file, name string) bool {
	file = path.Base(file)
	if m := courseName(file); m != nil {
		file = m[2]
	}
	file = stem(file)
	for _, longer := range exercise.All() { // wide-tail does not mention wide
		if longer.Name != name && strings.Contains(longer.Name, name) {
			file = without(file, longer.Name)
		}
	}
	return without(file, name) != file
}

// without takes an exercise's name out of a file's, where it stands as words of its own.
func without(file, name string) string {
	const edge = `[^\pL\pN\pM]`
	words := strings.ReplaceAll(regexp.QuoteMeta(name), "-", "[-_ ]?")
	return regexp.MustCompile(`(?i)(^|`+edge+`)`+words+`(`+edge+`|$)`).ReplaceAllString(file, "$1")
}

func isLitter(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{"__macosx", "thumbs.db", "desktop.ini"}, strings.ToLower(name))
}

// isPaperwork reports whether a file is of a kind that lies beside answers, such as a receipt or a list of marks.
func isPaperwork(e entry) bool {
	return !e.IsDir() && slices.Contains([]string{".txt", ".md", ".csv", ".xlsx", ".mod", ".sum"}, extension(e.Name()))
}

// zipName decodes a name in a zip, which by the format is in code page 437 unless it is UTF-8.
func zipName(name string) string {
	if !utf8.ValidString(name) {
		name, _ = charmap.CodePage437.NewDecoder().String(name) // every byte has a character
	}
	return strings.ReplaceAll(name, `\`, "/") // as PowerShell writes it
}
