package setup

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/weft/weft/internal/child"
	"github.com/weft/weft/internal/gonb"
	"github.com/weft/weft/internal/version"
)

// LiveKernel is the name that Jupyter knows the live kernel by. The kernel is the weft command itself.
const LiveKernel = "weft-live"

func programName(name string) string {
	if runtime.GOOS == "windows" {
		return name + ".exe"
	}
	return name
}

// OwnCopy returns where set-up keeps a copy of weft, if the one that ran it will not stay where it is.
func OwnCopy(home gonb.Home) string { return filepath.Join(string(home), "bin", programName("weft")) }

// liveKernel registers this weft as the kernel. One that `go run` made, that is on a stick being handed round, or that
// other users may not be able to reach, is copied first.
func (s *session) liveKernel(context.Context) (string, error) {
	exe, ok := thisCommand()
	if !ok {
		return "left as it is, since this program is not the weft command", nil
	}
	program := thisOrigin().Binary
	if program == "" || s.kit != nil || s.Shared {
		program = OwnCopy(s.home)
		if err := copyProgram(exe, program); err != nil {
			return "", err
		}
	}
	return describeLive(program), s.register(LiveKernel, newSpec("weft (live)", program, "kernel"))
}

func describeLive(program string) string { return LiveKernel + ", which is " + program }

// copyProgram copies a file, which is executable afterwards even if it came from a disk that cannot say so.
func copyProgram(from, to string) error {
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	return errors.Join(writeFile(to, data), os.Chmod(to, 0o755))
}

func liveSpec(home gonb.Home) (k kernelspec, err error) {
	data, err := os.ReadFile(specFile(JupyterData(home), LiveKernel))
	if err != nil || json.Unmarshal(data, &k) != nil || len(k.Argv) == 0 {
		return k, errors.New("the " + LiveKernel + " kernel is not set up")
	}
	if _, err := exec.LookPath(k.Argv[0]); err != nil {
		return k, fmt.Errorf("%s, which was the %s kernel, is gone", k.Argv[0], LiveKernel)
	}
	return k, nil
}

// CheckLiveKernel reports whether the live kernel is registered and is of this version, and describes it.
func CheckLiveKernel(ctx context.Context) (string, error) {
	home, err := Home()
	if err != nil {
		return "", err
	}
	k, err := liveSpec(home)
	if err != nil {
		return "", err
	}
	said, err := child.Output(child.Command(ctx, k.Argv[0], "--version"))
	if err == nil && said != "weft "+version.Number {
		err = fmt.Errorf("the %s kernel is %s, from %s", LiveKernel, said, k.Argv[0])
	}
	return describeLive(k.Argv[0]), err
}

// StandInForGonb registers the live kernel under gonb's name in a folder of Jupyter data, so that the book's notebooks
// open in it as they are.
func StandInForGonb(home gonb.Home, data string) error {
	k, err := liveSpec(home)
	if err != nil {
		return err
	}
	k.DisplayName = "weft (live, in place of gonb)"
	return writeFile(specFile(data, gonb.Kernel), k.file())
}
