package cuda

import (
	"regexp"
	"strings"
)

// use is what a kernel may do with an argument.
type use uint8

const (
	mayWrite use = iota // a pointer, or a struct or tensor map that may hold some
	reads               // a pointer to const, or something marked ReadOnly
	counts              // a number
)

var (
	comment    = regexp.MustCompile(`//.*|/\*(?s:.*?)\*/`)
	numberType = regexp.MustCompile(`^(const )?(Index|bool|float|double|int|unsigned|short|long|signed)\b[\w ]*$`)
)

// usesOf reads a kernel's parameter list. If it cannot, it returns nil, and anything may be written.
func usesOf(source, entry string) []use {
	declaration := regexp.MustCompile(`__global__[^;{]*?\b` + regexp.QuoteMeta(entry) + `\s*\(([^()#]*)\)`)
	found := declaration.FindAllStringSubmatch(comment.ReplaceAllString(source, ""), -1)
	if len(found) != 1 {
		return nil
	}
	var uses []use
	for parameter := range strings.SplitSeq(found[0][1], ",") {
		switch parameter = strings.TrimSpace(parameter); {
		case numberType.MatchString(parameter):
			uses = append(uses, counts)
		case strings.HasPrefix(parameter, "const ") && strings.Count(parameter, "*") == 1, strings.Contains(parameter, "ReadOnly<"):
			uses = append(uses, reads)
		default:
			uses = append(uses, mayWrite)
		}
	}
	return uses
}
