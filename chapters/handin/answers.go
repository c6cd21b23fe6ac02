package handin

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/weft/weft/chapters/exercise"
	"github.com/weft/weft/chapters/exercise/mark"
)

// Answer is one attempt at an exercise.
type Answer struct {
	Exercise string
	From     string // the file, and the cell if it is a notebook

	Source string // CUDA C++; or else:
	Go     string // what Value needs to be declared
	Value  string // an expression, whose value is a function or CUDA C++
}

func (a Answer) text() string { return a.Source + a.Go }

// isStarter reports whether nothing but spacing has been changed.
func (a Answer) isStarter(e *mark.Exercise) bool {
	if e.Func != "" {
		starter := parseGo(e.Starter).answer(e, "", e.Func)
		return a.Value == e.Func && slices.Equal(strings.Fields(a.Go), strings.Fields(starter.Go))
	}
	return a.Value == "" && slices.Equal(strings.Fields(a.Source), strings.Fields(e.Starter))
}

// plain undoes what other systems and copying from slides do to source.
func plain(source string) string {
	return strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ").Replace(source)
}

// A finder returns the answers in a file's text.
type finder func(file, text string) ([]Answer, error)

var errNoMatch = errors.New("it answers no exercise; keep the starter's name for the kernel or function")

func finderFor(name string) finder {
	switch extension(name) {
	case ".ipynb":
		return inNotebook
	case ".cu", ".cuh", ".cpp", ".cc", ".c":
		return inCUDA
	case ".go":
		return inGo
	case ".txt":
		return func(file, text string) ([]Answer, error) {
			if strings.Contains(text, "__global__") {
				return inCUDA(file, text)
			}
			return parseGo(text).functions(file), nil
		}
	}
	return nil
}

var (
	kernelName = pattern(`__global__\s[^{};]*?(\w+)\s*\([^(){};]*\)\s*\{`)
	structName = pattern(`\bstruct\s+(\w+)`)
	hostMain   = pattern(`(?m)^int\s+main\s*\(`)
)

// landmarks returns the names by which CUDA source is known: its kernels, and in a whole program its structs too.
func landmarks(source string) (names []string) {
	matches := kernelName().FindAllStringSubmatch(source, -1)
	if hostMain().MatchString(source) {
		matches = append(append(matches, structName().FindAllStringSubmatch(source, -1)...), []string{"", "main"})
	}
	for _, m := range matches {
		names = append(names, m[1])
	}
	return names
}

var starterLandmarks = sync.OnceValue(func() map[*mark.Exercise][]string {
	all := map[*mark.Exercise][]string{}
	for _, e := range exercise.All() {
		all[e] = landmarks(e.Starter)
	}
	return all
})

func subset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(name string) bool { return !slices.Contains(all, name) })
}

// inCUDA takes source as an answer to each exercise whose kernels it has, or failing that to those in its file's name.
func inCUDA(file, source string) (answers []Answer, err error) {
	has := landmarks(source)
	answers = matching(file, func(e *mark.Exercise) bool {
		wanted := starterLandmarks()[e]
		for _, other := range starterLandmarks() { // some programs build on others
			if len(other) > len(wanted) && subset(wanted, other) && subset(other, has) {
				return false
			}
		}
		return len(wanted) > 0 && subset(wanted, has)
	}, func(e *mark.Exercise) (Answer, bool) { return cudaAnswer(e, file, source), e.Func == "" })
	if len(answers) == 0 {
		return nil, errNoMatch
	}
	return answers, nil
}

// cudaAnswer leaves out the main with which a student tried a kernel, since a kernel is compiled alone.
func cudaAnswer(e *mark.Exercise, from, source string) Answer {
	if at := hostMain().FindStringIndex(source); at != nil && !hostMain().MatchString(e.Starter) && kernelName().MatchString(source[:at[0]]) {
		source = source[:at[0]]
	}
	return Answer{Exercise: e.Name, From: from, Source: source}
}

// matching makes an answer for each exercise that fits, or if none does, for each that the file is named after.
func matching(file string, fits func(*mark.Exercise) bool, answer func(*mark.Exercise) (Answer, bool)) (answers []Answer) {
	for _, chosen := range []func(*mark.Exercise) bool{fits, func(e *mark.Exercise) bool { return mentions(file, e.Name) }} {
		for _, e := range exercise.All() {
			if !chosen(e) {
				continue
			}
			if a, ok := answer(e); ok {
				answers = append(answers, a)
			}
		}
		if len(answers) > 0 {
			break
		}
	}
	return answers
}

// inGo reads a Go file: functions, or a copy of a notebook's cell.
func inGo(file, text string) ([]Answer, error) {
	var book notebook
	book.add(file, text)
	if len(book.answers) > 0 {
		return book.answers, nil
	}
	answers := matching(file, book.code.defines, func(e *mark.Exercise) (Answer, bool) {
		return book.code.answer(e, file, e.Func), e.Func != ""
	})
	if len(answers) == 0 {
		return nil, errNoMatch
	}
	return answers, nil
}
