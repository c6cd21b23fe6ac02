package bench

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

func (c *Case) small() bool { return c.Size.Name == tiny || c.Size.Name == middling }

// ratio is above 1 where weft is faster than PyTorch.
func (c *Case) ratio() float64 { return c.Eager / c.Time }

func promptsOf(cases []*Case) []string {
	names := map[string]float64{}
	for _, c := range cases {
		maps.Copy(names, c.Prompts)
	}
	return slices.Sorted(maps.Keys(names))
}

// Ranking lays out cases, from the one furthest behind PyTorch.
func Ranking(cases []*Case) (header []string, rows [][]string) {
	prompts := promptsOf(cases)
	header = []string{"op", "pass", "size", "layout", "kernels", "weft µs", "eager µs", "eager / weft"}
	for _, name := range prompts {
		header = append(header, name+" µs")
	}
	for _, c := range slices.SortedStableFunc(slices.Values(cases), func(a, b *Case) int { return cmp.Compare(a.ratio(), b.ratio()) }) {
		row := []string{c.Op.Name, c.pass(), c.Size.Name, c.Layout, cell("%.0f", float64(c.Kernels)), micros(c.Time), micros(c.Eager), cell("%.2f", c.ratio())}
		for _, name := range prompts {
			row = append(row, micros(c.Prompts[name]))
		}
		rows = append(rows, row)
	}
	return trimmed(header, rows)
}

// Summary gives, for groups of cases, the geometric mean of PyTorch's time over weft's.
func Summary(cases []*Case) (header []string, rows [][]string) {
	group := func(name string, timeOf func(*Case) float64) {
		var logs, count, behind float64
		for _, c := range cases {
			if took := timeOf(c); took > 0 && c.Eager > 0 {
				if logs, count = logs+math.Log(c.Eager/took), count+1; c.Eager < took/2 {
					behind++
				}
			}
		}
		if count > 0 {
			rows = append(rows, []string{name, fmt.Sprint(count), fmt.Sprintf("%.2f", math.Exp(logs/count)), fmt.Sprint(behind)})
		}
	}
	where := func(name string, has func(*Case) bool) {
		group(name, func(c *Case) float64 {
			if !has(c) {
				return 0
			}
			return c.Time
		})
	}
	where("single ops of up to 64K elements", func(c *Case) bool { return !c.Op.Has('c') && c.small() })
	where("the same, forward only", func(c *Case) bool { return !c.Op.Has('c') && c.small() && !c.Backward })
	where("larger single ops", func(c *Case) bool { return !c.Op.Has('c') && !c.small() })
	for _, size := range []string{tiny, middling, large, huge} {
		where("chains, "+size, func(c *Case) bool { return c.Op.Has('c') && c.Size.Name == size })
	}
	for _, size := range []string{tiny, huge} {
		where("forward, contiguous, "+size+": compiled", func(c *Case) bool { return c.Size.Name == size && c.Prompts != nil })
		for _, name := range promptsOf(cases) {
			group("the same in the "+name, func(c *Case) float64 {
				if c.Size.Name != size {
					return 0
				}
				return c.Prompts[name]
			})
		}
	}
	return []string{"group", "cases", "eager / weft", "below half"}, rows
}

// Growth lists the cases whose time or memory grew over half as much again as their operands did, from large to huge.
func Growth(cases []*Case) (header []string, rows [][]string) {
	const allowed = 15
	for _, c := range cases {
		i := slices.IndexFunc(cases, func(o *Case) bool { return o.Size.Name == large && o.Op == c.Op && o.Backward == c.Backward })
		if i < 0 || c.Size.Name != huge || c.Layout != contiguous || c.Op.Has('q') {
			continue
		}
		tenth := cases[i]
		if took, memory := c.Time/tenth.Time, float64(c.Memory)/float64(max(1, tenth.Memory)); took > allowed || memory > allowed {
			rows = append(rows, []string{c.Op.Name, c.pass(), cell("%.1f", took), cell("%.1f", memory), cell("%.1f", c.Eager/cmp.Or(tenth.Eager, 1))})
		}
	}
	return trimmed([]string{"at ten times the size", "pass", "time ×", "memory ×", "eager's time ×"}, rows)
}
