// Package handin marks what a class hands in: notebooks, source files, folders and archives of them.
//
// Answers are found by reading a file, never by running it, so no recorded output and no other cell counts. Each answer
// is then tried in a process of its own, with limits of time and memory. That contains accidents and is no sandbox: an
// answer's Go or host code runs with the marker's rights.
//
// Read collect.go (whose files are which) with names.go, then answers.go, notebook.go and gocode.go (what they hold),
// mark.go and worker.go (the verdict), and sheet.go (the table).
package handin
