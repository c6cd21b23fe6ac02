// Package chapters is the book: its source, one Markdown file a chapter, and the tools that build and check its
// notebooks.
//
// A recording is a cell's output, ending in the badge that the cell itself displayed. It holds for as long as the cell,
// the declarations and files before it, and the library kernels that it ran are unchanged. Nothing here makes a label or
// edits an output.
//
// Read chapter.go and recording.go, then build.go and check.go; exercises.go sets an exercise in a chapter, and
// contents.go makes the contents page. Under internal, cells reads a cell as gonb does, linker makes one binary of many
// cells, runner is that binary's main, compare holds the tolerance, and site turns notebooks into web pages.
package chapters
