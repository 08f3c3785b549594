package target_test

import (
	"fmt"
	"slices"
	"strconv"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

func TestTableEqualsLLVM(t *testing.T) {
	features := map[string]target.Feature{
		"__HAS_FMAF__": target.FMA, "__HAS_LDEXPF__": target.LDEXP, "__HAS_FP64__": target.FP64,
		"fast_fma_f32": target.FastFMA, "fast_denormal_f32": target.FastDenormals,
		"wave32": target.Wave32, "wave64": target.Wave64, "wgp": target.WGP, "agprs": target.AGPRs,
		"xnack": target.XNACK, "sramecc": target.SRAMECC,
	}
	rows := testenv.Table(t, "compiler", "processors.tsv")
	for _, row := range rows {
		p, _ := target.Lookup(row["name"])
		limits := p.Limits()
		got := map[string]string{
			"canonical": string(p), "arch": string(p.Arch()), "isa": p.ISA().String(), "generic": string(p.Generic()),
			"ef_amdgpu_mach": fmt.Sprintf("0x%03x", p.ELFMachine()), "default_wave": strconv.Itoa(p.WaveSize()),
			"max_waves_per_simd": strconv.Itoa(limits.WavesPerSIMD), "max_lds": strconv.Itoa(limits.LDSBytes),
			"vgpr_total_w64": strconv.Itoa(limits.VGPRs64.Total), "vgpr_granule_w64": strconv.Itoa(limits.VGPRs64.Granule),
			"vgpr_total_w32": strconv.Itoa(limits.VGPRs32.Total), "vgpr_granule_w32": strconv.Itoa(limits.VGPRs32.Granule),
		}
		for column, value := range got {
			absent := row[column] == "-" && slices.Contains([]string{"", "0", "0.0.0"}, value)
			if value != row[column] && !absent {
				t.Errorf("%s: %s is %q, want %q", row["name"], column, value, row[column])
			}
		}
		for column, feature := range features {
			if p.Has(feature) != (row[column] == "1") {
				t.Errorf("%s: %s is %v, want %s", row["name"], column, p.Has(feature), row[column])
			}
		}
		if byMachine, _ := target.ForELFMachine(p.ELFMachine()); byMachine != p {
			t.Errorf("%s: its ELF machine value gives %q", p, byMachine)
		}
		if p.Retired() != (row["llvm"] == "19") || p.Family() == "" {
			t.Errorf("%s: retired %v, family %q; LLVM has it in %s", p, p.Retired(), p.Family(), row["llvm"])
		}
	}
	names := 0
	for _, p := range target.Processors() {
		names += 1 + len(p.Aliases())
	}
	if names != len(rows) {
		t.Errorf("the table has %d names, want %d", names, len(rows))
	}
}

func TestISAOf(t *testing.T) {
	for name, want := range map[string]string{
		"generic": "6.0.0", "generic-hsa": "7.0.0", "nonesuch": "0.0.0", "cayman": "0.0.0", "GFX900": "0.0.0",
		"gfx90a": "9.0.10", "oland": "6.0.2", "tongapro": "8.0.5", "gfx11-generic": "11.0.3",
	} {
		if got := target.ISAOf(name).String(); got != want {
			t.Errorf("ISAOf(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestMembers(t *testing.T) {
	want := []target.Processor{"gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"}
	if got := target.Processor("gfx9-generic").Members(); !slices.Equal(got, want) {
		t.Errorf("members %v, want %v", got, want)
	}
	if got := target.Processor("gfx90a").Generic().Members(); got != nil {
		t.Errorf("gfx90a has no generic target, but its members are %v", got)
	}
}
