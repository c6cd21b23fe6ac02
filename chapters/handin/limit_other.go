//go:build !linux

package handin

import (
	"fmt"
	"os"
	"os/exec"
	"runtime/metrics"
	"time"
)

// limit ends this process soon after Go's heap passes so many bytes.
func limit(bytes int64) error {
	go func() {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		for range time.Tick(20 * time.Millisecond) {
			if metrics.Read(heap); heap[0].Value.Uint64() > uint64(bytes) {
				fmt.Fprintln(os.Stderr, "out of memory")
				os.Exit(2)
			}
		}
	}()
	return nil
}

func endGroup(worker *exec.Cmd) error { return worker.Process.Kill() }
