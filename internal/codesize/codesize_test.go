package codesize_test

import (
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/codesize"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func TestTotalsAreSummedAndOrderedByTarget(t *testing.T) {
	vega, rdna2, rdna3 := target.ID{Processor: "gfx900"}, target.ID{Processor: "gfx1030"}, target.ID{Processor: "gfx1100"}
	var totals codesize.Totals
	totals.AddBundles([]inventory.Bundle{
		{Entries: []inventory.Entry{{Target: rdna3, Size: 10}, {Target: vega, Size: 1}}},
		{Entries: []inventory.Entry{{Target: rdna3, Size: 5}}},
	})
	totals.Add(codesize.Size{Target: rdna2})
	want := codesize.Totals{{Target: vega, CodeObjects: 1, Bytes: 1}, {Target: rdna2}, {Target: rdna3, CodeObjects: 2, Bytes: 15}}
	if !slices.Equal(totals, want) {
		t.Errorf("got %v, want %v", totals, want)
	}
}
