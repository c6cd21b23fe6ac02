package cuda

import (
	"github.com/weft/weft/gpu/driver"
	"github.com/weft/weft/tensor/internal/graph"
)

// hand is what one deal of a radix sort leaves for the next.
type hand struct {
	values, origins driver.Ptr
	element         graph.DType
	flip, shift     int // how a value gives its next digit
}

const radixDigits = 256 // kDigits in digits.cuh

// radixBlocks is kThreads and kTile in radix.cuh, for each size of element.
var radixBlocks = map[int]struct{ threads, tile int }{4: {256, 256 * 24}, 8: {512, 512 * 8}}

// byRadix queues a deal for each digit: see radix.cuh.
func (s *sorting) byRadix() {
	total := s.Count * s.Length
	tallies, piles := s.scratch(4*s.Count*radixDigits*ceil(s.Length, radixBlocks[8].tile)), s.scratch(4*s.Count*radixDigits)
	dealt, spare := hand{values: s.elements, element: s.DType, flip: s.radixFlip()}, hand{}
	for digit := range s.digits {
		next, defines := hand{spare.values, spare.origins, dealt.element, dealt.flip, dealt.shift + 8}, ""
		switch left := s.digits - 1 - digit; {
		case left == 0:
			next.values, next.origins, defines = s.sorted, s.positions, " LAST=1"
		case left <= 4 && s.sorted == 0 && dealt.element.Size() > 4:
			next.element, next.flip, next.shift, defines = graph.Int32, 0, 0, " SHORTEN=1"
		}
		if digit < min(2, s.digits-1) { // after that, two sets of buffers take turns
			if next.values = s.scratch(next.element.Size() * total); s.positions != 0 {
				next.origins = s.scratch(4 * total)
			}
		}
		s.deal(dealt, next, defines, tallies, piles)
		dealt, spare = next, dealt
	}
}

func (s *sorting) deal(from, to hand, defines string, tallies, piles driver.Ptr) {
	block, count := radixBlocks[from.element.Size()], Recipe{Name: "radix_count", Element: from.element}
	if from.element.Size() == 4 {
		count.Defines = "NARROW=1"
	}
	tiles, sizes := ceil(s.Length, block.tile), []int{s.Length, from.shift, from.flip}
	s.launchBlocks(count, s.Count*tiles, block.threads, sizes, from.values, tallies)
	s.launchBlocks(Recipe{Name: "radix_offsets"}, s.Count*radixDigits, max(32, lanes(ceil(tiles, 2), 1024)), []int{tiles}, tallies, piles)
	s.launchBlocks(Recipe{Name: "radix_deal", Element: from.element, Defines: count.Defines + defines}, s.Count*tiles, block.threads, sizes,
		from.values, from.origins, tallies, piles, to.values, to.origins)
}
