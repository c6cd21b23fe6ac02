package cuda

import (
	"math"
	"math/bits"

	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// MakesKeys marks a graph.KeyMaker.
func (*Backend) MakesKeys() {}

// sorting is the job of sorting some rows.
type sorting struct {
	job
	*graph.Rows
	elements, sorted, positions driver.Ptr
	narrow                      bool // keys and positions fit 32 bits
	digits                      int  // the bytes of a key that matter
	flip                        int  // all ones for descending order
}

const mergeEach, mergeTile = 8, 8 * threads // kEach and kTile in merge.cuh

// Sort picks out each row's wanted ranks if they are few. Otherwise it sorts by merging, or by radix if that takes fewer passes.
func (b *Backend) Sort(r *graph.Rows) error {
	s := &sorting{job: job{Backend: b}, Rows: r, elements: Address(r.In, r.DType), digits: ceil(r.Bits, 8), flip: -flag(r.Descending)}
	if r.Sorted != nil {
		s.sorted = r.Sorted.Ptr
	}
	if r.Out != nil {
		s.positions = r.Out.Ptr
	}
	countable := r.Length < 1<<31-1<<16 // an int can number the row, and step past its end
	s.narrow = r.Bits <= 32 && r.Length <= math.MaxInt32
	wanted, rounds := 0, bits.Len(uint((r.Length-1)/mergeTile))
	for _, w := range r.Wanted {
		wanted += w.To - w.From
	}
	switch w := r.Wanted; {
	case len(w) == 1 && w[0].To <= 16 && r.Length > mergeTile/4 && r.Length <= 16*mergeTile: // each pick reads a thread's share again
		s.launch(s.recipe("select_least"), r.Count, []int{r.Length, w[0].To, s.flip}, s.elements, s.positions)
	case countable && wanted >= 1 && wanted <= 3 && suitsBlocks(r.Count, r.Length):
		s.selectRanks()
	case countable && (rounds >= 2*s.digits || rounds > s.digits && r.Count*r.Length >= 1<<19): // a deal is three launches
		s.byRadix()
	default:
		s.byMerging()
	}
	return s.end(r)
}

// suitsBlocks reports whether a block for each rank of each row beats sorting: short rows would leave it idle, and a few long
// ones would leave the card idle.
func suitsBlocks(rows, length int) bool {
	if rows > 512 {
		return length > 4*threads
	}
	return length > threads && (length <= 1<<14 || rows >= 128)
}

func (s *sorting) recipe(name string) Recipe {
	r := Recipe{Name: name, Element: s.DType}
	if s.narrow {
		r.Defines = "NARROW=1"
	}
	return r
}

func (s *sorting) byMerging() {
	itemSize, tiles := 16-8*flag(s.narrow), ceil(s.Length, mergeTile)
	// Each round reads the items that the one before wrote. The last has no room for items, and so writes positions.
	var spare driver.Ptr
	roomAfter := func(run int) driver.Ptr {
		switch {
		case run >= s.Length:
			return 0
		case spare != 0:
			return spare
		}
		return s.scratch(itemSize * s.Count * s.Length)
	}
	width, items := lanes(max(s.Length, mergeEach), mergeTile), roomAfter(mergeTile)
	s.launch(s.recipe("sort_tiles"), ceil(s.Count, mergeTile/width)*tiles, []int{s.Count, s.Length, width, s.flip}, s.elements, items, s.sorted, s.positions)
	for run := mergeTile; run < s.Length; run *= 2 {
		merged := roomAfter(2 * run)
		s.launch(s.recipe("merge_runs"), s.Count*tiles, []int{s.Length, run}, s.elements, items, merged, s.sorted, s.positions)
		spare, items = items, merged
	}
}

// radixFlip is key_of's flip in digits.cuh.
func (s *sorting) radixFlip() int { return s.flip ^ 1<<(8*s.digits-1) }

func (s *sorting) selectRanks() {
	ranks := make([]int, 0, 3)
	for _, w := range s.Wanted {
		for rank := w.From; rank < w.To; rank++ {
			if len(ranks) == 0 || rank > ranks[len(ranks)-1] { // two blocks must not write one place
				ranks = append(ranks, rank)
			}
		}
	}
	sizes := append([]int{s.Length, s.radixFlip(), 8 * s.digits, 8 * ceil(bits.Len(uint(s.Length)), 8), len(ranks)}, ranks[:3]...)
	s.launch(s.recipe("select_ranks"), s.Count*len(ranks), sizes, s.elements, s.positions)
}
