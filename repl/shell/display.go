package shell

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/weft/weft/gpu/sim/report"
	"github.com/weft/weft/show"
)

// say displays plain text.
func say(format string, args ...any) {
	show.Emit(show.Output{Text: strings.TrimRight(fmt.Sprintf(format, args...), "\n")})
}

// display shows the values of an expression.
func display(values []any) {
	for _, o := range outputsOf(values) {
		show.Emit(o)
	}
}

// outputsOf puts values on one line if they are several and each fits one.
func outputsOf(values []any) (outputs []show.Output) {
	if len(values) == 2 { // a launch's report lists the findings that are also its error
		launch, _ := values[0].(*report.Report)
		if err, _ := values[1].(error); launch != nil && errors.As(err, new(report.Finding)) {
			values = values[:1]
		}
	}
	if len(values) > 1 {
		var texts []string
		for _, v := range values {
			texts = append(texts, text(v, maxElements))
		}
		if line := strings.Join(texts, ", "); !strings.Contains(line, "\n") {
			return []show.Output{{Text: line}}
		}
	}
	for _, v := range values {
		if brief, ok := abridged(v, maxElements); ok {
			v = show.Output{Text: brief}
		}
		outputs = append(outputs, show.Of(v))
	}
	return outputs
}

const maxElements = 1000

func text(v any, limit int) string {
	if brief, ok := abridged(v, limit); ok {
		return brief
	}
	return show.Text(v)
}

// abridged gives the text of the values that fmt prints badly, such as a slice of more than limit elements.
func abridged(v any, limit int) (text string, ok bool) {
	r := reflect.ValueOf(v)
	switch {
	case v == "":
		return `""`, true
	case v == nil || r.NumMethod() > 0:
	case r.Kind() == reflect.Func && !r.IsNil():
		return r.Type().String(), true
	case r.Kind() == reflect.Slice && r.Len() > limit:
		const ends = 5
		first, last := show.Text(r.Slice(0, ends).Interface()), show.Text(r.Slice(r.Len()-ends, r.Len()).Interface())
		return fmt.Sprintf("%s … %s (%d elements)", strings.TrimSuffix(first, "]"), strings.TrimPrefix(last, "["), r.Len()), true
	}
	return "", false
}
