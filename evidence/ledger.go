package evidence

import (
	"slices"
	"sync"
)

// Kernel identifies a library kernel that ran, so that a recording can tell later whether the kernel has changed.
type Kernel struct {
	Recipe string `json:"recipe"` // what tensor.KernelDigest needs to write the kernel again, with no GPU
	Digest string `json:"digest"` // a hash of its source, headers and compiler options
}

// Record is what ran during some stretch of a process, each item once, in order of first use.
type Record struct {
	Labels  []Label  `json:"labels"`
	Kernels []Kernel `json:"kernels,omitempty"`

	refused bool
}

var ledger struct {
	sync.Mutex
	record Record
	seen   map[*Kernel]bool
}

// Note enters a label in the process's ledger. Only code that does the work should call it.
func Note(l Label) {
	ledger.Lock()
	defer ledger.Unlock()
	if !slices.Contains(ledger.record.Labels, l) {
		ledger.record.Labels = append(ledger.record.Labels, l)
	}
}

// NoteRefusal says that some work could not be done at all, so that the message saying so is not taken for a result of
// plain Go.
func NoteRefusal() {
	ledger.Lock()
	defer ledger.Unlock()
	ledger.record.refused = true
}

// NoteKernel enters a library kernel in the ledger. It compares pointers, since it runs at every launch.
func NoteKernel(k *Kernel) {
	ledger.Lock()
	defer ledger.Unlock()
	if ledger.seen[k] {
		return
	}
	if ledger.seen == nil {
		ledger.seen = map[*Kernel]bool{}
	}
	ledger.seen[k] = true
	if !slices.Contains(ledger.record.Kernels, *k) {
		ledger.record.Kernels = append(ledger.record.Kernels, *k)
	}
}

// Take returns what was noted since the last Take, and empties the ledger. If nothing was, only plain Go ran, so the
// record holds the CPU's label; after a refusal it holds none.
func Take() Record {
	ledger.Lock()
	defer ledger.Unlock()
	r := ledger.record
	ledger.record, ledger.seen = Record{}, nil
	if len(r.Labels) == 0 && !r.refused {
		r.Labels = []Label{OnCPU()}
	}
	return r
}
