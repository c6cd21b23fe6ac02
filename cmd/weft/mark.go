package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/term"

	"github.com/weft/weft/chapters/exercise/mark"
	"github.com/weft/weft/chapters/handin"
	"github.com/weft/weft/internal/words"
	"github.com/weft/weft/repl/bindings"
	"github.com/weft/weft/tensor"
)

type markCmd struct {
	HandIns string        `arg:"" help:"A folder or zip with a file, folder or zip for each student."`
	Only    []string      `help:"The exercises or chapters that were set, such as guard,5,c. The default is every exercise that anyone attempted." placeholder:"NAME"`
	CSV     string        `help:"Also write the marks to this file; - prints them in place of the table." placeholder:"FILE"`
	Explain bool          `help:"Say why each answer failed."`
	Timeout time.Duration `help:"How long one answer may take." default:"60s"`
	Memory  int64         `help:"How much memory one answer may use, in MiB." default:"2048"`
	Jobs    int           `help:"How many answers to try at once. The default is one for each core, up to 4." placeholder:"N"`
	Worker  bool          `hidden:"" help:"Try the one answer on standard input; the marker runs this."`
}

// leastMemory is what the checker itself needs, in MiB, with room to spare.
const leastMemory = 1024

func (m *markCmd) Run() error {
	switch {
	case m.Worker: // with no package exercise, which has the solutions
		return handin.Work(os.Stdin, bindings.Packages())
	case m.Timeout <= 0 || m.Memory < leastMemory || m.Memory > 1<<30 || m.Jobs < 0:
		return fmt.Errorf("want a --timeout such as 90s, a --memory of %d MiB or more, and --jobs above 0", leastMemory)
	case m.CSV != "" && m.CSV != "-" && !strings.EqualFold(filepath.Ext(m.CSV), ".csv"):
		return fmt.Errorf("--csv %s: the file's name must end in .csv, so that no hand-in is written over", m.CSV)
	}
	self, err := os.Executable()
	if err := errors.Join(err, tensor.Sim.Open()); err != nil {
		return fmt.Errorf("marking needs the simulator: %w", err)
	}
	ctx, stop := untilStopped()
	defer stop()
	handIns, err := handin.Read(ctx, m.HandIns)
	if err != nil {
		return err
	}
	marker := handin.Marker{
		Worker: []string{self, "mark", "--worker", "."}, Only: m.Only,
		Timeout: m.Timeout, Memory: m.Memory << 20, Jobs: cmp.Or(m.Jobs, min(runtime.GOMAXPROCS(0), 4)),
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		marker.Progress = showProgress
	}
	sheet, err := marker.Mark(ctx, handIns)
	if err != nil {
		return err
	}
	return m.write(sheet)
}

func showProgress(done, of int) {
	fmt.Fprint(os.Stderr, "\r\x1b[K")
	if done < of {
		fmt.Fprintf(os.Stderr, "%d of %d answers tried", done, of)
	}
}

// write prints the table even if the file cannot be written, since the marks took time.
func (m *markCmd) write(sheet *handin.Sheet) (err error) {
	var csv bytes.Buffer
	if err := sheet.WriteCSV(&csv); err != nil {
		return err
	}
	text := os.Stdout
	if m.CSV == "-" {
		text = os.Stderr
	}
	if m.Explain {
		err = sheet.WriteReasons(text)
	}
	if m.CSV == "-" {
		_, failed := csv.WriteTo(os.Stdout)
		err = errors.Join(err, failed)
	} else if err = errors.Join(err, sheet.WriteTable(text)); m.CSV != "" {
		err = errors.Join(err, maybe.WriteFile(m.CSV, csv.Bytes(), 0o600))
	}
	unmarked := 0
	for _, row := range sheet.Rows {
		unmarked += row.Count(mark.Unmarked)
	}
	if unmarked > 0 {
		err = errors.Join(err, fmt.Errorf("%s could not be checked; --explain says why", words.Count(unmarked, "answer")))
	}
	return err
}
