package kernelname

import (
	"strings"
	"testing"
)

// The input is symbols, one to a line. Shortening their labels keeps different ones apart, and short ones whole.
func FuzzShortenLabels(f *testing.F) {
	f.Add("_Z4gemmIfLi16EEvPT_\n_Z4gemmIdLi16EEvPT_\n_Z4gemmIdLi16EEvi\n_ZN12_GLOBAL__N_14fillEPf.intern.1f", uint8(12))
	f.Add("Cijk_Ailk_Bljk_SB_MT128x64x8_MIWT3_13_é_WG16_16_1_WGM8\nCijk_Ailk_Bljk_SB_MT64x64x8_SN\n(", uint8(20))
	f.Fuzz(func(t *testing.T, symbols string, width uint8) {
		labels := Labels(strings.Split(symbols, "\n"))
		labelOf := map[string]string{}
		for i, short := range Shorten(labels, int(width)) {
			label := labels[i]
			if other, seen := labelOf[short]; seen && other != label && !strings.Contains(symbols, ellipsis) {
				t.Errorf("%q and %q both became %q", other, label, short)
			}
			labelOf[short] = label
			if len(short) > len(label) || len(label) <= int(width) && short != label {
				t.Errorf("%q became %q at width %d", label, short, width)
			}
		}
	})
}
