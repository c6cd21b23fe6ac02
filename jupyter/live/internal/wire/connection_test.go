package wire

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadConnection(t *testing.T) {
	const ports = `"ip": "127.0.0.1", "shell_port": 1, "control_port": 2, "stdin_port": 3, "iopub_port": 4, "hb_port": 5`
	for text, want := range map[string]string{
		`{` + ports + `, "kernel_name": "extra"}`: "<nil>",
		``:                                    "not a Jupyter connection file",
		`{"ip": "127.0.0.1"}`:                 "five ports",
		`{` + ports + `, "transport": "udp"}`: "want tcp or ipc",
		`{` + ports + `, "key": "k", "signature_scheme": "hmac-md5"}`: "want hmac-sha256",
		`{` + ports + `, "curve_secretkey": "k"}`:                     "encryption",
	} {
		path := filepath.Join(t.TempDir(), "c.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := ReadConnection(path); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s gives %v, not %s", text, err, want)
		}
	}
}
