package cuda

import (
	"cmp"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

const gibibyte = 1 << 30

// ledger is a card that has addresses and no memory, so that these tests can use gigabytes anywhere.
type ledger struct {
	driver.Device
	total, used, peak int
	next              driver.Ptr
	sizes             map[driver.Ptr]int
}

func newLedger(total int) *ledger { return &ledger{total: total, sizes: map[driver.Ptr]int{}} }

func (l *ledger) Properties() driver.Properties { return driver.Properties{TotalMemory: l.total} }
func (l *ledger) Memory() (int, int, error)     { return l.total - l.used, l.total, nil }

func (l *ledger) Alloc(bytes int) (driver.Ptr, error) {
	if l.used+bytes > l.total {
		return 0, driver.ErrOutOfMemory
	}
	p := l.next + 256
	l.next, l.sizes[p], l.used = p+driver.Ptr(bytes&^255), bytes, l.used+bytes
	l.peak = max(l.peak, l.used)
	return p, nil
}

func (l *ledger) Free(p driver.Ptr) error {
	size, ok := l.sizes[p]
	if !ok {
		return errors.New("freed twice")
	}
	delete(l.sizes, p)
	l.used -= size
	return nil
}

func alloc(t *testing.T, a *allocator, bytes int) *graph.Buffer {
	t.Helper()
	b, err := a.Alloc(bytes)
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func TestDroppedGigabytesRunInFlatMemory(t *testing.T) {
	for name, size := range map[string]func(i int) int{
		"one size":    func(int) int { return gibibyte },
		"ever larger": func(i int) int { return gibibyte + i<<22 },
		"small":       func(int) int { return 1 << 20 },
	} {
		card := newLedger(80 * gibibyte)
		a := newAllocator(card)
		kept := alloc(t, a, size(0))
		for i := range 500 * gibibyte / size(0) / max(1, gibibyte/size(0)/100) {
			if b := alloc(t, a, size(i)); b.Ptr == kept.Ptr {
				t.Fatalf("%s: a live buffer's memory was handed out", name)
			}
		}
		runtime.KeepAlive(kept)
		// The slack is an eighth of the card at most. Garbage, and two ages of cached blocks, take one each.
		if card.peak > card.total/2 || name != "ever larger" && a.stats.Hits < a.stats.Misses {
			t.Errorf("%s: peak %d GiB, %+v", name, card.peak/gibibyte, a.stats)
		}
	}
}

func TestAFullCardIsEmptiedBeforeItIsReported(t *testing.T) {
	card := newLedger(8*gibibyte + 1000)
	a := newAllocator(card)
	for _, size := range []int{3 * gibibyte, 7 * gibibyte, 2 * gibibyte, card.total} {
		alloc(t, a, size)
	}
	kept := alloc(t, a, 5*gibibyte)
	if _, err := a.Alloc(5 * gibibyte); !errors.Is(err, driver.ErrOutOfMemory) || !strings.Contains(err.Error(), "live 5120.0 MiB, cached 0 B, peak 8192.0 MiB") {
		t.Errorf("got %v", err)
	}
	runtime.KeepAlive(kept)
	alloc(t, a, 5*gibibyte)
	if err := a.Trim(); err != nil || card.used != 0 || a.stats.Live != 0 || a.stats.Cached != 0 {
		t.Errorf("after Trim: %v, %d bytes used, %+v", err, card.used, a.stats)
	}
}

func TestASanitizerSeesExactSizes(t *testing.T) {
	t.Setenv("NV_SANITIZER_INJECTION_PORT_BASE", "1")
	card := newLedger(gibibyte)
	a := newAllocator(card)
	if alloc(t, a, 12); card.used != 12 {
		t.Errorf("12 bytes took %d", card.used)
	}
	if s, err := a.Stats(); err != nil || s.Cached != 0 || card.used != 0 {
		t.Errorf("a dropped block was kept: %+v, %v", s, err)
	}
}

// Each phase of this loop is larger than the slack, and has sizes that the others cannot use.
func TestALoopWithPhasesStopsCallingTheDriver(t *testing.T) {
	a := newAllocator(newLedger(80 * gibibyte))
	var settled int
	for round := range 12 {
		if round == 8 {
			settled = a.stats.Misses
		}
		for phase := range 3 {
			var live []*graph.Buffer
			for range 8 {
				live = append(live, alloc(t, a, gibibyte+phase<<27))
			}
			runtime.KeepAlive(live)
		}
	}
	if a.stats.Misses > settled+4 {
		t.Errorf("%d misses after 8 rounds, and %d after 12", settled, a.stats.Misses)
	}
}

// slowLedger's Alloc takes about as long as a card's.
type slowLedger struct{ *ledger }

func (l slowLedger) Alloc(bytes int) (driver.Ptr, error) {
	time.Sleep(100 * time.Microsecond)
	return l.ledger.Alloc(bytes)
}

func TestSmallGarbageIsCollectedBeforeItFillsTheSlack(t *testing.T) {
	a := newAllocator(slowLedger{newLedger(80 * gibibyte)})
	const loans = 5000
	for range loans {
		alloc(t, a, 1<<18)
	}
	if a.stats.Misses > loans/2 {
		t.Errorf("%d of %d allocations went to the driver", a.stats.Misses, loans)
	}
}

// A small network's step makes a few megabytes of garbage, in many loans.
func TestABusyLoopOfSmallResultsHoldsLittleOfTheCard(t *testing.T) {
	card := newLedger(80 * gibibyte)
	a := newAllocator(card)
	for i := range 400_000 {
		alloc(t, a, []int{512 << 10, 1 << 10}[i%2])
	}
	if card.peak > 5*gibibyte/4 || a.stats.Misses > a.stats.Hits/50 {
		t.Errorf("a peak of %d MiB: %+v", card.peak>>20, a.stats)
	}
}

func TestACollectionBeginsHalfwayAndSparesWhatIsLentMeanwhile(t *testing.T) {
	const size = gibibyte / 4
	a := newAllocator(newLedger(80 * gibibyte))
	a.growFor = time.Hour
	for a.pending == nil {
		alloc(t, a, size)
	}
	garbage, kept := a.pending.bytes, alloc(t, a, size)
	if garbage > a.slack/2+size {
		t.Fatalf("it began at %d bytes of %d", garbage, a.slack)
	}
	for a.pending != nil && len(a.pending.took) == 0 {
		time.Sleep(time.Millisecond)
	}
	if b := alloc(t, a, size); a.stats.Hits == 0 || a.needed > size || b.Ptr == kept.Ptr {
		t.Errorf("%d bytes count as needed, and %#x follows %#x: %+v", a.needed, b.Ptr, kept.Ptr, a.stats)
	}
}

func TestNoLiveBlockIsLentAgain(t *testing.T) {
	a, r := newAllocator(newLedger(16*gibibyte)), rand.New(rand.NewPCG(1, 2))
	var live [50]*graph.Buffer
	for range 20_000 {
		b := alloc(t, a, 1<<(r.IntN(4)*4+12))
		if slices.ContainsFunc(live[:], func(l *graph.Buffer) bool { return l != nil && l.Ptr == b.Ptr }) {
			t.Fatalf("%#x is in use", b.Ptr)
		}
		live[r.IntN(len(live))] = b
	}
	if a.stats.Hits < a.stats.Misses {
		t.Errorf("little was used again: %+v", a.stats)
	}
}

func TestSmallBlocksSharePagesAndNeverOverlap(t *testing.T) {
	card := newLedger(gibibyte)
	a := newAllocator(card)
	for range 3 {
		var buffers []*graph.Buffer
		for i := range 3000 {
			buffers = append(buffers, alloc(t, a, 1+i*7%largestCrumb))
		}
		slices.SortFunc(buffers, func(x, y *graph.Buffer) int { return cmp.Compare(x.Ptr, y.Ptr) })
		for i, b := range buffers[1:] {
			if before := buffers[i]; b.Ptr%256 != 0 || before.Ptr+driver.Ptr(before.Bytes) > b.Ptr {
				t.Fatalf("%d bytes at %#x are followed by a block at %#x", before.Bytes, before.Ptr, b.Ptr)
			}
		}
		if err := a.Trim(); err != nil || len(card.sizes) > 8 {
			t.Fatalf("the driver was asked %d times: %v", len(card.sizes), err)
		}
	}
}

func TestAnIdleProgramGivesItsGarbageBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		card := newLedger(80 * gibibyte)
		a := newAllocator(card)
		used := func() int {
			a.mu.Lock()
			defer a.mu.Unlock()
			return card.used
		}
		kept := alloc(t, a, gibibyte)
		for range 5 {
			alloc(t, a, gibibyte)
			if time.Sleep(idleTime * 3 / 4); used() < 2*gibibyte {
				t.Fatal("a program at work lost its cache")
			}
		}
		if time.Sleep(3 * idleTime); used() != gibibyte {
			t.Errorf("%d bytes are held, for a live gibibyte", used())
		}
		runtime.KeepAlive(kept)
	})
}
