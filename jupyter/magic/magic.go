// Package magic reads the lines of a cell that start with % or !, as gonb v0.11.4 does. What each command means is for
// the book's builder and the live kernel to say.
package magic

import (
	"errors"
	"regexp"
	"strings"
)

// commentPrefix lets a command be written as a Go comment.
const commentPrefix = "//gonb:"

// IsCommand reports whether a line starts a command.
func IsCommand(line string) bool {
	line = strings.TrimPrefix(line, commentPrefix)
	return len(line) > 1 && (line[0] == '%' || line[0] == '!')
}

// Command returns the command that starts at lines[first], and its last line: a backslash continues it.
func Command(lines []string, first int) (text string, last int) {
	text, last = strings.TrimPrefix(lines[first], commentPrefix), first
	for strings.HasSuffix(text, `\`) && last+1 < len(lines) {
		last++
		text = text[:len(text)-1] + " " + strings.TrimPrefix(lines[last], commentPrefix)
	}
	return text, last
}

// OpensMain reports whether a line is one after which the rest of the cell is the body of func main.
func OpensMain(line string) bool {
	words := strings.Fields(strings.TrimPrefix(line, commentPrefix))
	return IsCommand(line) && (words[0] == "%%" || words[0] == "%main")
}

// IsSpecial reports whether a cell's first line makes it something other than Go, as %%writefile does.
func IsSpecial(line string) bool {
	return strings.HasPrefix(strings.TrimPrefix(line, commentPrefix), "%%") && !OpensMain(line)
}

// Words cuts a command into words. Double quotes keep spaces, and inside them a backslash escapes.
func Words(command string) (words []string) {
	const quoted = `"(?:[^"\\]|\\.)*"?`
	unescape := strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\"`, `"`, `\\`, `\`, `\`, "", `"`, "")
	for _, word := range regexp.MustCompile(`(?:[^\s"]|`+quoted+`)+`).FindAllString(command, -1) {
		words = append(words, regexp.MustCompile(quoted).ReplaceAllStringFunc(word, unescape.Replace))
	}
	return words
}

// Env reads the words after %env: NAME VALUE, or NAME=VALUE.
func Env(args []string) (name, value string, err error) {
	if len(args) == 1 && strings.Index(args[0], "=") > 1 {
		args = strings.SplitN(args[0], "=", 2)
	}
	if len(args) != 2 {
		return "", "", errors.New("%env takes a name and a value")
	}
	return args[0], args[1], nil
}
