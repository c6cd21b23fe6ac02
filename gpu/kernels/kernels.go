// Package kernels holds the library's CUDA C++. It is compiled at run time, for the card found.
//
// A fused kernel is generated for each expression, around the skeleton in elementwise.cuh or reduce.cuh. Read
// quad.cuh first, then those two, merge_totals.cuh and tiles.cuh; elements.cuh, functions.cuh and philox.cuh are what the
// expressions call.
//
// Matrix products are a ladder. Read matmul.cuh, then the matmul_ files naive, coalesced, shared, tiled, pipelined, wmma, mma
// (with ampere.cuh) and wgmma (with hopper.cuh and wgmma.cuh); sliced, vector, gathered (with gathered.cuh), finish and pad are for
// awkward shapes. A convolution is a gathered product too: read convolution.cuh, then convolve.cu and the other convolve_ files.
//
// For attention read attention_problem.cuh, attention.cuh and attention_stream.cuh, then the attention_mma files, whose products
// of float are in attention_floats.cuh. Hopper's are attention_tile.cuh and the attention_wgmma files, and the attention_decode
// files are for generating.
//
// row.cuh is for kernels along rows: softmax_rows; norm.cuh, norm_rows and norm_rows_back; cross_entropy_rows; and for an
// embedding's gradient add_rows.cuh and add_few_rows, or sort_by_counting, sum_runs and collect_runs.
//
// Sorting starts from sort_key.cuh. By merging, it is merge.cuh, sort_tiles, merge_runs and select_least; by radix, it is
// digits.cuh, ranks.cuh, radix.cuh, the three radix_ files and select_ranks.
//
// The three rolling kernels start from rolling.cuh. The other .cu files stand alone. early.cuh lets a kernel start before
// the last has ended, in_range.cuh reports bad indices, and read_only.cuh marks an argument for a captured step.
package kernels

import (
	"embed"
	"regexp"
)

//go:embed *.cu *.cuh
var files embed.FS

// File returns the text of one of this package's files. It panics if there is none of that name.
func File(name string) string {
	text, err := files.ReadFile(name)
	if err != nil {
		panic(err)
	}
	return string(text)
}

var include = regexp.MustCompile(`(?m)^#include "(.+)"`)

// Headers returns, by name, the files of this package that source includes, directly or not.
func Headers(source string) map[string]string {
	headers := map[string]string{}
	for queue := []string{source}; len(queue) > 0; queue = queue[1:] {
		for _, m := range include.FindAllStringSubmatch(queue[0], -1) {
			if _, seen := headers[m[1]]; !seen {
				headers[m[1]] = File(m[1])
				queue = append(queue, headers[m[1]])
			}
		}
	}
	return headers
}
