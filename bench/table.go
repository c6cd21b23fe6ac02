package bench

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Table lays out results. A workload bound by memory is also given as a share of the fastest copy, weft's or a peer's.
func Table(results []Result) (header []string, rows [][]string) {
	header = []string{"work", "size", "weft µs", "rate", "of copy", "kernels", "first run ms", "peers µs (first run ms)", "best peer / weft"}
	var copyRate float64
	if i := slices.IndexFunc(results, func(r Result) bool { return r.Name == "copy" }); i >= 0 {
		r := results[i]
		copyRate = float64(r.Bytes) / min(r.Timing.Median.Seconds(), cmp.Or(r.bestPeer(), math.Inf(1)))
	}
	for _, r := range results {
		took := r.Timing.Median.Seconds()
		rate, share := cell("%.0f GB/s", float64(r.Bytes)/took/1e9), ""
		if r.Operations > 0 {
			rate = cell("%.0f GFLOP/s", float64(r.Operations)/took/1e9)
		}
		if copyRate > 0 {
			share = cell("%.0f%%", 100*float64(r.Bytes)/took/copyRate)
		}
		rows = append(rows, []string{
			r.Name, fmt.Sprint(r.Size), micros(took), rate, share, cell("%.0f", float64(r.Kernels)), cell("%.0f", r.First.Seconds()*1e3),
			r.peers(), cell("%.2f", r.bestPeer()/took),
		})
	}
	return trimmed(header, rows)
}

// trimmed leaves out columns with nothing in them, such as the peer's when there is none.
func trimmed(header []string, rows [][]string) ([]string, [][]string) {
	for column := len(header) - 1; column >= 0; column-- {
		if !slices.ContainsFunc(rows, func(row []string) bool { return row[column] != "" }) {
			header = slices.Delete(header, column, column+1)
			for i := range rows {
				rows[i] = slices.Delete(rows[i], column, column+1)
			}
		}
	}
	return header, rows
}

// bestPeer returns the least of the peers' times, or 0 if there are none.
func (r Result) bestPeer() (best float64) {
	for _, p := range r.Peers {
		if p.Failure == "" {
			best = min(cmp.Or(best, p.Time), p.Time)
		}
	}
	return best
}

func (r Result) peers() string {
	var each []string
	for _, p := range r.Peers {
		each = append(each, p.Mode+" "+p.Failure+micros(p.Time)+cell(" (%.0f)", p.First*1e3))
	}
	return strings.Join(each, ", ")
}

func micros(seconds float64) string {
	if seconds < 10e-6 {
		return cell("%.2f", seconds*1e6)
	}
	return cell("%.1f", seconds*1e6)
}

func cell(format string, v float64) string {
	if v == 0 {
		return ""
	}
	return fmt.Sprintf(format, v)
}
