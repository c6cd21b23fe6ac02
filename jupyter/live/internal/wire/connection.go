package wire

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"strconv"
)

// Connection is the file in which Jupyter tells a kernel where to listen and how to sign.
type Connection struct {
	Transport string `json:"transport"` // tcp or ipc
	IP        string `json:"ip"`        // for ipc, the start of the sockets' paths
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	Stdin     int    `json:"stdin_port"`
	IOPub     int    `json:"iopub_port"`
	Heartbeat int    `json:"hb_port"`
	Scheme    string `json:"signature_scheme"`
	Key       string `json:"key"`
}

// ReadConnection reads and checks a connection file.
func ReadConnection(path string) (Connection, error) {
	c := Connection{Transport: "tcp", Scheme: "hmac-sha256"}
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	var encrypted struct {
		Key string `json:"curve_secretkey"`
	}
	for _, into := range []any{&c, &encrypted} {
		if err := json.Unmarshal(data, into); err != nil {
			return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
		}
	}
	switch {
	case c.IP == "" || min(c.Shell, c.Control, c.Stdin, c.IOPub, c.Heartbeat) <= 0:
		return c, fmt.Errorf("%s is not a Jupyter connection file: it needs an ip and five ports", path)
	case c.Transport != "tcp" && c.Transport != "ipc":
		return c, fmt.Errorf("%s asks for the transport %q: want tcp or ipc", path, c.Transport)
	case c.Key != "" && hashes[c.Scheme] == nil:
		return c, fmt.Errorf("%s asks for the signature scheme %q: want hmac-sha256 or hmac-sha512", path, c.Scheme)
	case encrypted.Key != "":
		return c, fmt.Errorf("%s asks for CurveZMQ encryption, which this kernel lacks: use the ipc transport to keep its traffic private", path)
	}
	return c, nil
}

func (c Connection) address(port int) (network, address string) {
	switch {
	case c.Transport == "ipc":
		return "unix", fmt.Sprintf("%s-%d", c.IP, port)
	case c.IP == "*":
		return "tcp", ":" + strconv.Itoa(port)
	}
	return "tcp", net.JoinHostPort(c.IP, strconv.Itoa(port))
}

// Listen opens one of the ports.
func (c Connection) Listen(ctx context.Context, port int) (net.Listener, error) {
	network, address := c.address(port)
	if info, err := os.Lstat(address); network == "unix" && err == nil && info.Mode().Type() == os.ModeSocket {
		_ = os.Remove(address) // a kernel that was killed left it; if it stays, listening says so
	}
	return new(net.ListenConfig).Listen(ctx, network, address)
}

// Dial connects to one of the ports.
func (c Connection) Dial(ctx context.Context, port int) (net.Conn, error) {
	network, address := c.address(port)
	return new(net.Dialer).DialContext(ctx, network, address)
}
