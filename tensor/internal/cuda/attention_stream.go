package cuda

import (
	"strconv"

	"github.com/weft/weft/tensor/internal/graph"
)

// streamedSize is the size of a head in attention_stream.cuh, whose rows are whole lines of 128 bytes.
func (a *attention) streamedSize() int {
	line := 128 / a.DType.Size()
	return ceil(a.Size, line) * line
}

// tile is the number of rows that suits a pass's registers.
func (a *attention) tile(pass attentionPass) int {
	if a.streamedSize() == 64 && (a.DType != graph.Float32 || pass == attendPass) {
		return 64
	}
	return 32
}

// slotBytes is the size of a tile of each of two matrices, with their padding.
func (a *attention) slotBytes(tile int) int { return 2 * tile * (a.streamedSize()*a.DType.Size() + 16) }

// streaming returns the recipe of a kernel that is built on attention_stream.cuh.
func (a *attention) streaming(name string, tile, slots int) Recipe {
	split := ""
	if a.DType == graph.Float32 {
		split = " SPLIT=" + strconv.Itoa(flag(!a.TF32))
	}
	defines := "SIZE=" + strconv.Itoa(a.streamedSize()) + " TILE=" + strconv.Itoa(tile) + " SLOTS=" + strconv.Itoa(slots) + split
	return Recipe{Name: name, Element: a.DType, Defines: defines, Shared: slots * a.slotBytes(tile)}
}
