package pci_test

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/pci"
)

func TestParseAndFormat(t *testing.T) {
	want := pci.Address{Domain: 1, Bus: 0xc3, Device: 0x1f, Function: 7}
	if got := pci.ParseAddress("0001:C3:1F.7"); got == nil || *got != want {
		t.Errorf("ParseAddress = %v, want %v", got, want)
	}
	if got := want.String(); got != "0001:c3:1f.7" {
		t.Errorf("String = %q", got)
	}
	for _, text := range []string{"", "03:00.0", "platform"} {
		if got := pci.ParseAddress(text); got != nil {
			t.Errorf("ParseAddress(%q) = %v, want nil", text, got)
		}
	}
}

func TestMatches(t *testing.T) {
	a := pci.Address{Domain: 1, Bus: 5}
	for b, want := range map[pci.Address]bool{
		{Domain: 1, Bus: 5}:              true,
		{Bus: 5, NoDomain: true}:         true,
		{Domain: 2, Bus: 5}:              false,
		{Bus: 6, NoDomain: true}:         false,
		{Domain: 1, Bus: 5, Device: 1}:   false,
		{Domain: 1, Bus: 5, Function: 1}: false,
	} {
		if a.Matches(b) != want || b.Matches(a) != want {
			t.Errorf("%v and %#v: want %v", a, b, want)
		}
	}
}
