package show

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/gpu/sim/report"
	"github.com/weft/weft/tensor"
)

// Displayer is a value that knows how it should be displayed.
type Displayer interface {
	Display() Output
}

// Value displays anything: a tensor as a grid, a timing with its label, a label as a badge, a Displayer as it asks, and the rest as
// fmt's %+v does.
func Value(v any) { Emit(Of(v)) }

// Text returns what Value displays in a terminal.
func Text(v any) string {
	if t, ok := v.(*tensor.Tensor); ok {
		return t.String()
	}
	return Of(v).Text
}

var formatter = reflect.TypeFor[fmt.Formatter]()

// Of returns what Value displays.
func Of(v any) Output {
	if r := reflect.ValueOf(v); r.Kind() == reflect.Pointer && r.IsNil() {
		return Output{Text: "<nil>"}
	}
	switch v := v.(type) {
	case *tensor.Tensor:
		return Output{Text: v.String(), HTML: tensorHTML(v.Preview())}
	case *report.Report:
		return reportOutput(v)
	case Displayer:
		return v.Display()
	case Output:
		return v
	case evidence.Label:
		return LabelOutput(v)
	case evidence.Timing:
		time := strings.TrimSuffix(v.String(), " ["+v.Label.String()+"]")
		return Output{Text: v.String(), HTML: "<div>" + escape(time) + "</div>" + caption(v.Label.String())}
	}
	if o, ok := inspectionOutput(v); ok {
		return o
	}
	if t := reflect.TypeOf(v); t != nil && (t.Implements(formatter) || t.Kind() == reflect.Slice && t.Elem().Implements(formatter)) {
		return Output{Text: fmt.Sprint(v)} // a big.Int takes the + to ask for a sign
	}
	return Output{Text: fmt.Sprintf("%+v", v)}
}

// caption returns small print, as HTML.
func caption(text string) string {
	return `<div style="font-size:12px;color:` + ink + `">` + escape(text) + `</div>`
}
