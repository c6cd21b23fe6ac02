package cuda

import (
	"testing"

	"github.com/weft/weft/cudakern/inspect"
	"github.com/weft/weft/gpu/nvrtc"
	"github.com/weft/weft/gpu/toolkit"
	"github.com/weft/weft/internal/need"
	"github.com/weft/weft/tensor/internal/graph"
)

// Package tensor tests what the attention kernels compute.

func TestAttentionMachineCode(t *testing.T) {
	_, err := toolkit.Program("nvdisasm")
	need.Tool(t, err)
	if testing.Short() {
		t.Skip("it compiles and disassembles")
	}
	for _, c := range []struct{ name, defines, target, opcode string }{
		{"attention_mma", "SIZE=128 TILE=32 SLOTS=2", "sm_80", "HMMA.BF16"},
		{"attention_mma_dq", "SIZE=64 TILE=64 SLOTS=2", "sm_89", "HMMA.BF16"},
		{"attention_mma_dkv", "SIZE=64 TILE=64 SLOTS=2", "sm_120", "HMMA.BF16"},
		{"attention_mma", "SIZE=64 TILE=64 SLOTS=2 SPLIT=1", "sm_90", "HMMA.TF32"},
		{"attention_mma_dq", "SIZE=32 TILE=32 SLOTS=2 SPLIT=1", "sm_120", "HMMA.TF32"},
		{"attention_decode_mma", "SIZE=128 TILE=64 SLOTS=2", "sm_86", "HMMA.BF16"},
		{"attention_wgmma", "SIZE=128", "sm_90a", "HGMMA.BF16"},
		{"attention_wgmma_dq", "SIZE=128", "sm_90a", "HGMMA.BF16"},
		{"attention_wgmma_dkv", "SIZE=128", "sm_90a", "HGMMA.BF16"},
		{"attention_wgmma_short", "SIZE=64", "sm_90a", "HGMMA.BF16"},
		{"attention_decode", "SIZE=128 ROWS=4", "sm_70", "FFMA"},
		{"attention_join", "SIZE=128", "sm_70", "FFMA"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if err := nvrtc.Supports(c.target); err != nil && c.target == "sm_70" {
				c.target = "sm_75" // CUDA 13 has dropped sm_70
			}
			t.Parallel()
			r := Recipe{Name: c.name, Element: graph.BFloat16, Defines: c.defines}
			if c.opcode == "HMMA.TF32" {
				r.Element = graph.Float32
			}
			code := inspect.Code{Arch: c.target, Cubin: compileRung(t, r, c.target), PTX: string(compileRung(t, r, "compute"+c.target[2:]))}
			reports, err := code.Reports(inspect.Launch{})
			if err != nil {
				t.Fatal(err)
			}
			// When it is short of registers, the assembler waits after every wgmma.
			sass := reports[0].SASS
			if products := sass.Count(c.opcode); products == 0 || 2*sass.Count("WARPGROUP.DEPBAR") > products {
				t.Errorf("the instructions are %v", sass.Mix())
			}
		})
	}
}
