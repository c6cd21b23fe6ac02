// Command release writes weft's archives and their checksums. Run it at the top of a checkout:
//
//	go run ./cmd/release
//
// The same commit and the same version of Go give the same bytes, wherever the checkout is.
package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/version"
)

const systems = "linux-amd64,linux-arm64,darwin-amd64,darwin-arm64,windows-amd64"

type release struct {
	Systems []string `arg:"" optional:"" enum:"${systems}" help:"Some of ${systems}. The default is all."`
	Output  string   `short:"o" default:"build/release" help:"The folder to write to."`
	Dirty   bool     `help:"Build even with changes that are not committed."`
}

func main() {
	var r release
	ctx := kong.Parse(&r, kong.Description("Build weft's release archives."),
		kong.Vars{"systems": systems})
	if len(r.Systems) == 0 {
		r.Systems = strings.Split(systems, ",")
	}
	ctx.FatalIfErrorf(r.write())
}

func (r release) write() error {
	if !gonb.IsWeft(".") {
		return errors.New("run this at the top of weft's checkout")
	}
	date, err := r.commitTime()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "weft-release-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	common, err := manual(scratch)
	if err := errors.Join(err, os.MkdirAll(r.Output, 0o755)); err != nil {
		return err
	}
	sums := ""
	for _, system := range slices.Compact(slices.Sorted(slices.Values(r.Systems))) {
		own, err := program(scratch, system)
		if err != nil {
			return err
		}
		name, data, err := pack(fmt.Sprintf("weft-%s-%s", version.Number, system), append(own, common...), date)
		if err := errors.Join(err, os.WriteFile(filepath.Join(r.Output, name), data, 0o644)); err != nil {
			return err
		}
		sums += fmt.Sprintf("%x  %s\n", sha256.Sum256(data), name)
		fmt.Printf("%s, %.1f MB\n", filepath.Join(r.Output, name), float64(len(data))/1e6)
	}
	return os.WriteFile(filepath.Join(r.Output, "SHA256SUMS"), []byte(sums), 0o644)
}

// commitTime is the date of every file. A fixed date would not do: the notebook kernel notices an upgrade by it.
func (r release) commitTime() (time.Time, error) {
	changes, err := child.Output(exec.Command("git", "status", "--porcelain"))
	if err != nil {
		return time.Time{}, err
	}
	if changes != "" && !r.Dirty {
		return time.Time{}, fmt.Errorf("a release is of a commit, and these differ from it (--dirty builds anyway):\n%s", changes)
	}
	said, err := child.Output(exec.Command("git", "log", "-1", "--format=%ct"))
	if err != nil {
		return time.Time{}, err
	}
	seconds, err := strconv.ParseInt(said, 10, 64)
	return time.Unix(seconds, 0).UTC(), err
}

// goCommand runs go for a system, or "" for this one, with none of the builder's settings that would change the result.
func goCommand(system string, args ...string) (string, error) {
	goos, goarch, _ := strings.Cut(system, "-")
	cmd := exec.Command("go", args...)
	cmd.Env = gonb.Set(os.Environ(), "GOOS="+goos, "GOARCH="+goarch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0",
		"GOFLAGS=-trimpath -buildvcs=false", "GOWORK=off", "GOEXPERIMENT=", "GOFIPS140=off")
	return child.Output(cmd)
}
