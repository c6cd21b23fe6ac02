package client

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"time"

	"github.com/weft/weft/jupyter/live/internal/wire"
)

// Start runs a kernel on loopback ports, as Jupyter would, and connects to it. cmd is such as `weft kernel`, and gains
// the connection file as its last argument. ctx limits only the start.
func Start(ctx context.Context, cmd *exec.Cmd) (*Client, error) {
	dir, err := os.MkdirTemp("", "weft-kernel-") // only its owner can read the key
	if err != nil {
		return nil, err
	}
	file := filepath.Join(dir, "connection.json")
	cmd.Args = append(cmd.Args, file)
	if runtime.GOOS != "windows" { // where the variable holds a handle
		cmd.Env = append(cmd.Environ(), fmt.Sprint("JPY_PARENT_PID=", os.Getpid()))
	}
	if err = writeConnection(ctx, file); err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	ctx, ended := context.WithCancelCause(ctx)
	exit := make(chan error, 1)
	go func() {
		exit <- cmd.Wait()
		ended(ErrGone)
	}()
	stop := func(patience time.Duration) error {
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop() // Wait says that it was killed
		return errors.Join(<-exit, os.RemoveAll(dir))
	}
	c, err := Connect(ctx, file)
	if err != nil {
		return nil, errors.Join(err, stop(0))
	}
	c.stop = sync.OnceValue(func() error { return stop(10 * time.Second) })
	return c, nil
}

func writeConnection(ctx context.Context, file string) error {
	c := wire.Connection{Transport: "tcp", IP: "127.0.0.1", Scheme: "hmac-sha256", Key: rand.Text()}
	for _, port := range []*int{&c.Shell, &c.Control, &c.Stdin, &c.IOPub, &c.Heartbeat} {
		free, err := c.Listen(ctx, 0)
		if err != nil {
			return err
		}
		defer func() { _ = free.Close() }() // held until all five are chosen, so that they differ
		*port = free.Addr().(*net.TCPAddr).Port
	}
	data, err := json.Marshal(c)
	return errors.Join(err, os.WriteFile(file, data, 0o600))
}
