package live

import (
	"regexp"
	"slices"
	"strings"

	"github.com/weft/weft/jupyter/live/internal/wire"
)

// entry is a cell that was run, and the text of its value.
type entry struct{ input, output string }

// historyQuery is the content of a history_request.
type historyQuery struct {
	Kind                    string `json:"hist_access_type"`
	Output, Unique          bool
	Session, Start, Stop, N int
	Pattern                 string
}

// thisSession is the only one: history ends with the kernel.
const thisSession = 1

func (k *kernel) recall(q historyQuery) wire.Object {
	glob := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(q.Pattern))
	pattern, err := regexp.Compile("(?s)^" + glob + "$")
	if err != nil {
		return failed(describe(err))
	}
	rows, seen := [][]any{}, map[string]bool{}
	for i, e := range slices.Backward(k.history) {
		line, wanted := i+1, q.N <= 0 || len(rows) < q.N
		switch q.Kind {
		case "range":
			wanted = (q.Session == 0 || q.Session == thisSession) && line >= q.Start && (q.Stop == 0 || line < q.Stop)
		case "search":
			wanted = wanted && (q.Pattern == "" || pattern.MatchString(e.input)) && (!q.Unique || !seen[e.input])
		}
		if seen[e.input] = true; wanted && q.Output {
			rows = append(rows, []any{thisSession, line, []string{e.input, e.output}})
		} else if wanted {
			rows = append(rows, []any{thisSession, line, e.input})
		}
	}
	slices.Reverse(rows)
	return wire.Object{"history": rows}
}
