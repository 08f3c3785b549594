package install

import (
	"encoding/json"
	"slices"
	"testing"
)

func TestStringsAt(t *testing.T) {
	for text, want := range map[string][]string{
		`{"gpu": {"targets": ["a", "b"]}}`:       {"a", "b"},
		"\uFEFF" + `{"gpu": {"targets": ["a"]}}`: {"a"},
		`{"gpu": {"framework": "Vulkan"}}`:       nil,
		`{"gpu": {"targets": ["a", 1]}}`:         nil,
		`{"gpu": {"targets": ["a"`:               nil,
		`{"gpu": null}`:                          nil,
		"":                                       nil,
	} {
		if got := stringsAt(text, []string{"gpu", "targets"}); !slices.Equal(got, want) {
			t.Errorf("%s gives %q, want %q", text, got, want)
		}
	}
}

func FuzzStringsAt(f *testing.F) {
	f.Add(`{"gpu": {"targets": ["gfx1030"]}}`)
	f.Fuzz(func(t *testing.T, text string) {
		list := stringsAt(text, []string{"gpu", "targets"})
		again, err := json.Marshal(map[string][]string{"list": list})
		if got := stringsAt(string(again), []string{"list"}); err != nil || !slices.Equal(got, list) {
			t.Errorf("%q comes back as %q (%v)", list, got, err)
		}
	})
}
