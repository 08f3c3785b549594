package target_test

import (
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/target"
)

func mustID(t *testing.T, text string) target.ID {
	t.Helper()
	id, err := target.ParseID(text)
	if err != nil {
		t.Fatal(err)
	}
	return id
}

func TestIDsPrintCanonically(t *testing.T) {
	for text, want := range map[string]string{
		"gfx90a:xnack-:sramecc+":                 "gfx90a:sramecc+:xnack-",
		"amdgcn-amd-amdhsa--gfx9-generic:xnack+": "gfx9-generic:xnack+",
		"fiji":                                   "gfx803",
		"gfx1250-strict":                         "gfx1250-strict",
	} {
		if got := mustID(t, text).String(); got != want {
			t.Errorf("%s prints as %s, want %s", text, got, want)
		}
	}
}

func TestBadIDs(t *testing.T) {
	for text, want := range map[string]string{
		"": "processor name", "RX 6700": "processor name", "gfx90a:": "not a feature", "gfx90a:xnack": "xnack+ or xnack-",
		"gfx90a:xnack+-": "xnack+ or xnack-", "gfx90a:xnack+:xnack-": "twice", "gfx90a:cumode+": "not a feature",
		"gfx1030:xnack-": "no xnack", "gfx900:sramecc+": "no sramecc", "gfx9999": "not a known",
	} {
		id, err := target.ParseID(text)
		if err == nil {
			err = id.Validate()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: error %v, want one with %q", text, err, want)
		}
	}
}

func TestMatches(t *testing.T) {
	for _, c := range []struct {
		code, device string
		want         bool
	}{
		{"gfx90a", "gfx90a:sramecc+:xnack-", true},
		{"gfx90a:xnack-", "gfx90a:sramecc+:xnack-", true},
		{"gfx90a:xnack+", "gfx90a:sramecc+:xnack-", false},
		{"gfx90a:sramecc-", "gfx90a:sramecc+:xnack-", false},
		{"gfx1030", "gfx1031", false},
		{"gfx1030:xnack-", "gfx1030", false},
		{"gfx10-3-generic", "gfx1031", true},
		{"gfx9-generic", "gfx90a:sramecc+:xnack-", false},
	} {
		if got := mustID(t, c.code).Matches(mustID(t, c.device)); got != c.want {
			t.Errorf("%s on %s: %v, want %v", c.code, c.device, got, c.want)
		}
	}
}

func FuzzParseID(f *testing.F) {
	f.Add("amdgcn-amd-amdhsa--gfx90a:xnack-:sramecc+")
	f.Add("gfx10-3-generic")
	f.Fuzz(func(t *testing.T, text string) {
		id, err := target.ParseID(text)
		if err != nil {
			return
		}
		if again := mustID(t, id.String()); again != id {
			t.Errorf("%q reads as %v, and that as %v", text, id, again)
		}
	})
}
