package listing_test

import (
	"slices"
	"testing"

	"github.com/gfxkit/gfxkit/internal/report/listing"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func id(text string) target.ID { return testenv.Must(target.ParseID(text)) }

func TestOverlap(t *testing.T) {
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"gfx90a", "gfx90a:xnack+", true},
		{"gfx90a:xnack-", "gfx90a:xnack+", false},
		{"gfx1030", "gfx10-3-generic", true},
		{"gfx1030", "gfx1031", false},
		{"gfx1100", "gfx10-3-generic", false},
	} {
		if listing.Overlap(id(c.a), id(c.b)) != c.want || listing.Overlap(id(c.b), id(c.a)) != c.want {
			t.Errorf("%s and %s: want %t either way", c.a, c.b, c.want)
		}
	}
}

func TestASharedPartCountsOnce(t *testing.T) {
	part := inventory.Part{Path: "a.so", Loading: inventory.Linked, Bundles: []inventory.Bundle{
		{Entries: []inventory.Entry{{Target: id("gfx1100"), Size: 10}, {Target: id("gfx906"), Size: 1}}},
		{Entries: []inventory.Entry{{Target: id("gfx1100"), Size: 5}}},
	}}
	install := inventory.Install{Parts: []inventory.Part{part}}
	got := listing.New(&inventory.Inventory{Installs: []inventory.Install{install, install}}).Targets
	want := []listing.Code{
		{Target: id("gfx906"), CodeObjects: 1, Bytes: 1, Incomplete: true}, // the second bundle lacks it
		{Target: id("gfx1100"), CodeObjects: 2, Bytes: 15},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
