package cpu

import (
	"math/bits"
	"slices"

	"github.com/weft/weft/evidence"
	"github.com/weft/weft/tensor/internal/graph"
)

// entry is a key and the position that it came from.
type entry struct{ key, position int64 }

const (
	shortRun  = 24      // the most entries for which comparing keys is quicker than dealing them out
	mostPiles = 1 << 11 // more would not each keep a line in the cache
	sortCost  = 24      // cycles for each entry
)

// Sort finds the positions that sort each row.
func (Backend) Sort(r *graph.Rows) error {
	evidence.Note(label())
	n, each := r.Count*r.Length, max(1, 2*block/r.Length)
	keys, positions, wanted := lying[int64](r.In, n), Slice[int64](base(r.Out), n), r.Wanted
	if wanted == nil {
		wanted = []graph.Ranks{{To: r.Length}}
	}
	few := len(wanted) == 1 && wanted[0].To <= shortRun && 4*wanted[0].To < r.Length
	share(ceil(r.Count, each), sortCost*n, func(next func() (int, bool)) {
		s := sorter{wanted: wanted, entries: scratch[entry](min(r.Length, shortRun))}
		if !few && r.Length > shortRun {
			s.entries, s.spare = scratch[entry](r.Length), scratch[entry](r.Length)
		}
		for task, ok := next(); ok; task, ok = next() {
			for start := task * each * r.Length; start < min((task+1)*each*r.Length, n); start += r.Length {
				if row := keys[start:][:r.Length]; few {
					least(s.entries[:wanted[0].To], row)
				} else {
					number(s.entries, row)
					s.sort(0, r.Length)
				}
				for _, ranks := range wanted {
					for i, e := range s.entries[ranks.From:ranks.To] {
						positions[start+ranks.From+i] = e.position
					}
				}
			}
		}
	})
	return nil
}

func number(entries []entry, keys []int64) {
	for i := range entries {
		entries[i] = entry{keys[i], int64(i)}
	}
}

// least finds the first few in order. Nearly every key is turned away by one comparison.
func least(best []entry, keys []int64) {
	if len(best) == 0 {
		return
	}
	number(best, keys)
	insertEach(best)
	worst := last(best).key
	for i, key := range keys[len(best):] {
		if key < worst {
			insert(best, entry{key, int64(len(best) + i)})
			worst = last(best).key
		}
	}
}

// insert puts an entry into a sorted run, after its equals, in place of the run's last.
func insert(run []entry, e entry) {
	i := len(run) - 1
	for ; i > 0 && run[i-1].key > e.key; i-- {
		run[i] = run[i-1]
	}
	run[i] = e
}

func insertEach(run []entry) {
	for i := 1; i < len(run); i++ {
		if run[i].key < run[i-1].key {
			insert(run[:i+1], run[i])
		}
	}
}

// sorter is a radix sort that starts from the top. It deals entries, in order, into piles that divide the range of their
// keys evenly, and then sorts those piles that hold a wanted rank. So the median costs little more than one deal.
type sorter struct {
	wanted         []graph.Ranks
	entries, spare []entry
	ends           []int // a stack, of where each deal's piles end
}

func (s *sorter) sort(from, to int) {
	run := s.entries[from:to]
	if !slices.ContainsFunc(s.wanted, func(r graph.Ranks) bool { return r.From < to && from < r.To }) {
		return
	}
	if len(run) <= shortRun {
		insertEach(run)
		return
	}
	low, high := run[0].key, run[0].key
	for _, e := range run {
		low, high = min(low, e.key), max(high, e.key)
	}
	if low == high {
		return
	}
	shift := max(0, bits.Len64(uint64(high-low))-bits.Len(uint(min(2*len(run), mostPiles-1))))
	depth, piles := len(s.ends), int(uint64(high-low)>>shift)+1
	s.ends = append(s.ends, make([]int, piles)...)
	ends := s.ends[depth:]
	deal(run, s.spare[from:to], ends, low, uint(shift))
	if len(run) > 4*taskSize {
		share(piles, sortCost*len(run), func(next func() (int, bool)) {
			own := sorter{wanted: s.wanted, entries: s.entries, spare: s.spare}
			for pile, ok := next(); ok; pile, ok = next() {
				start := 0
				if pile > 0 {
					start = ends[pile-1]
				}
				own.sort(from+start, from+ends[pile])
			}
		})
	} else {
		s.sortPiles(from, ends)
	}
	s.ends = s.ends[:depth]
}

// deal sorts a run by pile alone, and says where each ends.
func deal(run, spare []entry, ends []int, low int64, shift uint) {
	for _, e := range run {
		ends[uint64(e.key-low)>>(shift&63)]++
	}
	place := 0
	for pile, count := range ends {
		ends[pile], place = place, place+count
	}
	for _, e := range run {
		next := &ends[uint64(e.key-low)>>(shift&63)]
		spare[*next] = e
		*next++
	}
	copy(run, spare)
}

// sortPiles takes neighbouring small piles together, since most hold one entry or none.
func (s *sorter) sortPiles(from int, ends []int) {
	small, start := from, from
	for _, end := range ends {
		if end += from; end-start > shortRun {
			s.insertWanted(small, start)
			s.sort(start, end)
			small = end
		}
		start = end
	}
	s.insertWanted(small, start)
}

// insertWanted finishes a stretch in which no entry is further than shortRun from its place.
func (s *sorter) insertWanted(from, to int) {
	for _, r := range s.wanted {
		if from, to := max(from, r.From-shortRun), min(to, r.To+shortRun); from < to {
			insertEach(s.entries[from:to])
		}
	}
}
