package graph

import "errors"

// ErrWeights is what is wrong with weights whose running sums end at 0.
var ErrWeights = errors.New("weights must be finite and not negative, with one above 0 in each row; for logits, give their Softmax")

// Searcher is a backend with a kernel of its own for finding where targets fall among running sums.
type Searcher interface {
	// Search reports ErrWeights, when the device is next waited for, if a row's last sum is 0.
	Search(sums, targets, out *Node) error
}

// Search returns how many of the rising sums along the last axis do not exceed each of that row's targets, which are below
// the last sum. All are Int64 and not negative. It is nil if the backend has no kernel for that, or there are no targets.
func Search(sums, targets *Node) (*Node, error) {
	fast, ok := sums.Backend.(Searcher)
	if !ok || targets.Len() == 0 {
		return nil, nil
	}
	p := plain{backend: sums.Backend}
	out := p.empty(Int64, targets.Shape...)
	if sums, targets = p.inOrder(sums), p.inOrder(targets); p.err != nil {
		return nil, p.err
	}
	return out, fast.Search(sums, targets, out)
}
