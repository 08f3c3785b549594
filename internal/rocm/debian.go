package rocm

import (
	"slices"

	"github.com/gfxkit/gfxkit/target"
)

// This file holds the ways in which Debian's builds differ from AMD's.
//
// Source: measured with Debian 13's libamdhip64-5; that package's changelog.

// DebianROCr returns the release whose ROCr Debian pairs with a release's HIP.
// Debian 13 has HIP 5.7 and the ROCr of 6.1.
func DebianROCr(r Release) Release {
	if r == 5_07 {
		return 6_01
	}
	return r
}

var gfx103x = processors{"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036"}

var debianFallbacks = [...]struct{ code, gpus processors }{
	{processors{"gfx900", "gfx902", "gfx909", "gfx90c"}, processors{"gfx900", "gfx902", "gfx906", "gfx90c"}},
	{processors{"gfx1010"}, processors{"gfx1011", "gfx1012", "gfx1013"}},
	{gfx103x, gfx103x},
}

// DebianFallsBack reports whether Debian's patched HIP 5 loads one processor's code on a related GPU.
func DebianFallsBack(code, gpu target.Processor) bool {
	for _, row := range debianFallbacks {
		if slices.Contains(row.code, code) && slices.Contains(row.gpus, gpu) {
			return true
		}
	}
	return false
}
