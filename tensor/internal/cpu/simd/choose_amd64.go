package simd

import "golang.org/x/sys/cpu"

// Usable returns the sets that this processor can run, slowest first. GODEBUG=cpu.avx512f=off or cpu.avx2=off hides them.
func Usable() []*Set {
	x, sets := &cpu.X86, []*Set{Plain}
	if x.HasAVX2 && x.HasFMA { // no processor has these without F16C
		sets = append(sets, avx2())
		if x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512BW && x.HasAVX512VL {
			sets = append(sets, avx512())
		}
	}
	return sets
}
