package setup

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"

	"github.com/weft/weft/internal/gonb"
)

// JupyterData returns weft's folder of Jupyter data. First on JUPYTER_PATH, it makes sure that the kernel started is
// this folder's, whichever weft last registered with the user's Jupyter.
func JupyterData(home gonb.Home) string { return filepath.Join(string(home), "jupyter") }

// UserJupyterData returns the folder in which every Jupyter front end of this user looks for kernels.
func UserJupyterData() (string, error) {
	if dir := os.Getenv("JUPYTER_DATA_DIR"); dir != "" {
		return dir, nil
	}
	user, err := os.UserHomeDir()
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(user, "Library", "Jupyter"), err
	case "windows":
		return filepath.Join(cmp.Or(os.Getenv("APPDATA"), user), "jupyter"), err
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(user, ".local", "share")), "jupyter"), err
}

// kernelspec tells Jupyter how to start a kernel.
type kernelspec struct {
	Argv          []string `json:"argv"`
	DisplayName   string   `json:"display_name"`
	InterruptMode string   `json:"interrupt_mode"`
	Language      string   `json:"language"`
}

func newSpec(displayName string, program, argument string) kernelspec {
	return kernelspec{[]string{program, argument, "{connection_file}"}, displayName, "message", "go"}
}

func gonbSpec(home gonb.Home) kernelspec {
	return newSpec("weft (gonb)", home.Bin(gonb.Kernel), string(home))
}

func (k kernelspec) file() []byte {
	data, _ := json.MarshalIndent(k, "", " ") // strings always marshal
	return data
}

func specFile(data, name string) string { return filepath.Join(data, "kernels", name, "kernel.json") }

func (s *session) register(name string, k kernelspec) error {
	own := writeFile(specFile(JupyterData(s.home), name), k.file())
	if s.Shared { // the administrator's own notebooks are no part of it
		return own
	}
	user, err := UserJupyterData()
	if err != nil {
		return err
	}
	return errors.Join(own, writeFile(specFile(user, name), k.file()))
}

func registered(home gonb.Home) bool {
	return holds(specFile(JupyterData(home), gonb.Kernel), gonbSpec(home).file())
}
