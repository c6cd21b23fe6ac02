package cuda

import (
	"fmt"
	"runtime"

	"github.com/weft/weft/tensor/internal/graph"
)

// LongestSubstitution is the most rows that substitute.cu should take. Beyond it, MatMul's larger tiles win.
func (*Backend) LongestSubstitution() int { return 1024 }

// Substitute queues a forward substitution.
func (b *Backend) Substitute(s *graph.System) error {
	defer runtime.KeepAlive(s)
	p := &graph.Product{DType: s.DType, Batch: s.Batch, M: s.Size, N: s.Columns, K: s.Size, A: s.Lower, B: s.Known}
	args := productArgs{batches: p.Batch, m: p.M, n: p.N, k: p.K, c: s.X.Ptr}
	args.a, args.b = operands(p)

	// More warps finish a strip sooner, but wait for each other more. Eight have no room for squares of Float64.
	const width, side = 16, 32 // kWidth and kSide in substitute.cu
	strips, warps := s.Batch*ceil(s.Columns, width), 4
	if s.DType == graph.Float32 && strips <= b.card().multiprocessors {
		warps = 8
	}
	for warps > 1 && s.Size <= side*warps/2 {
		warps /= 2
	}
	l := line(strips, 32*warps)
	args.addTo(&l.Args)
	defines := fmt.Sprintf("WARPS=%d ROWS=%d A_ALONG_K=%d", warps, min(ceil(s.Size, 8)*8, side), flag(args.a.alongK))
	return b.launchRecipe(Recipe{Name: "substitute", Element: s.DType, Defines: defines}, l)
}
