// Package show displays tensors, tables, plots and evidence: richly in a notebook, as text in a terminal.
//
// Every call builds one Output, which holds the thing in each of its forms, and hands it to the sink. The default sink
// is gonb's display in a gonb cell and standard output elsewhere; another front end sets its own with SetSink.
//
// Users' text is always escaped. The HTML has no scripts, style sheets or inline SVG, so it looks the same in a notebook
// that Jupyter does not trust yet, and its colours suit light and dark themes. Every cell links this package, so it
// draws its own SVG, from the same layout as its text, and embeds no fonts. Misuse panics with an *Error.
//
// Read output.go and sink.go, then value.go, tensor.go, table.go, evidence.go and slot.go. Plots start in plot.go and picture.go.
package show
