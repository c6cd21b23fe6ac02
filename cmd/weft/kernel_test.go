//go:build unix

package main

import (
	"os"
	"strings"
	"testing"

	"github.com/weft/weft/chapters"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor"
)

func TestEveryChapterInTheLiveKernel(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs the whole book")
	}
	need.Tool(t, tensor.Sim.Open())
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	book := chapters.Embedded()
	book.Log = &log
	kernel := []string{self, "-test.run=^TestAsCommand$", "--", "weft", "kernel"}
	if err := book.Check(t.Context(), chapters.CheckOptions{Live: kernel}); err != nil || !strings.Contains(log.String(), "00-getting-started ok") {
		t.Errorf("%s%v", &log, err)
	}
}
