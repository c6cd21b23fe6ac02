package cuda

import (
	"runtime"

	"github.com/weft/weft/tensor/internal/graph"
)

// Substitute queues a forward substitution.
func (b *Backend) Substitute(s *graph.System) error {
	defer runtime.KeepAlive(s)
	j := &job{Backend: b}
	j.launch(Recipe{Name: "substitute", Element: s.DType}, s.Batch*ceil(s.Columns, threads/32), []int{s.Size, s.Columns},
		Address(s.Lower, s.DType), Address(s.Known, s.DType), s.X.Ptr)
	return j.err
}
