package diskcache_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/internal/diskcache"
	"github.com/weft/weft/internal/need"
)

// TestMain makes the test binary one of the processes that share a cache, when it is started as such.
func TestMain(m *testing.M) {
	round := os.Getenv("WEFT_TEST_ROUND")
	if round == "" {
		os.Exit(m.Run())
	}
	if err := work(round); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
}

// work gets an entry that takes a while to write, and some kernels in an order of its own, and prints what they hold.
func work(round string) error {
	large, _, err := diskcache.Get("nvrtc", round, func() ([]byte, error) { return bytes.Repeat([]byte(round+" "), 2<<20), nil })
	if err != nil {
		return err
	}
	sums := [4][sha256.Size]byte{3: sha256.Sum256(large)}
	for _, i := range rand.Perm(3) {
		source := fmt.Sprintf(`extern "C" __global__ void k(int* p) { *p = %s * 10 + %d; }`, round, i)
		compiled, err := nvrtc.Compile(nvrtc.Request{Source: source, Target: "sm_80"})
		if err != nil {
			return err
		}
		sums[i] = sha256.Sum256(compiled.Image)
	}
	_, err = fmt.Printf("%x", sums)
	return err
}

func TestSoakProcessesShareTheCache(t *testing.T) {
	need.Tool(t, nvrtc.Supports("sm_80"))
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	cache, temporary := t.TempDir(), t.TempDir()
	start := func(cache string, round int) (*exec.Cmd, *strings.Builder) {
		cmd, out := exec.CommandContext(t.Context(), self), new(strings.Builder)
		cmd.Env = append(os.Environ(), fmt.Sprint("WEFT_TEST_ROUND=", round), "WEFT_CACHE="+cache, "TMPDIR="+temporary)
		if cmd.Stdout, cmd.Stderr = out, out; cmd.Start() != nil {
			t.Fatal("a process did not start")
		}
		return cmd, out
	}
	partial := func() []string {
		inCache, _ := filepath.Glob(filepath.Join(cache, "nvrtc", ".*"))
		elsewhere, _ := filepath.Glob(filepath.Join(temporary, ".*"))
		return slices.Concat(inCache, elsewhere)
	}
	rounds, killed := need.Soak(2, 40), 0
	for round := 1; killed < rounds; round++ {
		if round > 10*rounds {
			t.Fatalf("only %d writers of %d were caught in the act", killed, round)
		}
		before := len(partial())
		victim, _ := start(cache, round)
		for deadline := time.Now().Add(3 * time.Second); len(partial()) == before && time.Now().Before(deadline); {
			time.Sleep(50 * time.Microsecond)
		}
		_, _ = victim.Process.Kill(), victim.Wait() // it may have finished
		killed += len(partial()) - before

		// Several then race for the same entries. Each must get what a process with a cache of its own gets.
		var racers []*exec.Cmd
		var outputs []*strings.Builder
		for _, folder := range append([]string{t.TempDir()}, slices.Repeat([]string{cache}, need.Soak(3, 6))...) {
			cmd, out := start(folder, round)
			racers, outputs = append(racers, cmd), append(outputs, out)
		}
		for i, cmd := range racers {
			if err := cmd.Wait(); err != nil || outputs[i].Len() == 0 || outputs[i].String() != outputs[0].String() {
				t.Fatalf("round %d, process %d: %v\n%s\nwant\n%s", round, i, err, outputs[i], outputs[0])
			}
		}
	}
	t.Setenv("WEFT_CACHE", cache)
	if _, cached, err := diskcache.Get("nvrtc", "1", func() ([]byte, error) { return nil, nil }); err != nil || !cached {
		t.Errorf("the entry whose first writer was killed is not in the cache: %v", err)
	}
	for _, path := range partial() {
		if err := os.Chtimes(path, time.Time{}, time.Now().Add(-2*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	if diskcache.Trim(filepath.Join(cache, "nvrtc")); len(partial()) > 0 {
		t.Errorf("killed writers left %v for good", partial())
	}
}
