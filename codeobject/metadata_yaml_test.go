package codeobject_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestLayoutsOfYAML(t *testing.T) {
	const item = "- Name: %s\n  CodeProps:\n\n# a comment\n    WavefrontSize: 64\n"
	twoKernels := "Kernels:\n" + fmt.Sprintf(item, "a") + fmt.Sprintf(item, "'null'")
	for name, note := range map[string]string{
		"items that are not indented": twoKernels,
		"CRLF":                        strings.ReplaceAll(twoKernels, "\n", "\r\n"),
		"no final newline":            strings.TrimSpace(twoKernels) + "\x00",
		"a list after the kernels":    twoKernels + "Printf:\n- '1:1:4:%d'\n",
	} {
		kernels, err := readKernels(withNotes("AMD", 10, []byte(note)))
		if err != nil || len(kernels) != 2 || kernels[0].Name != "a" || kernels[1].Name != "null" {
			t.Errorf("%s: got %+v, %v", name, kernels, err)
		}
	}
}

func TestOnlyEachKernelOfYAMLIsLimited(t *testing.T) {
	const count = 1100
	item := "  - Name: " + strings.Repeat("k", 1000) + "\n    CodeProps: {WavefrontSize: 64}\n"
	kernels, err := readKernels(withNotes("AMD", 10, []byte("Kernels:\n"+strings.Repeat(item, count))))
	if err != nil || len(kernels) != count {
		t.Errorf("got %d kernels, %v", len(kernels), err)
	}
}

func TestForgedYAMLIsRejected(t *testing.T) {
	for _, tt := range []struct{ name, value, want string }{
		{"aliases", "[&a [x, x], &b [*a, *a], [*b, *b]]", "has an alias"},
		{"an alias of itself", "&a [*a]", "has an alias"},
		{"merged mappings", "{<<: [{a: 1}, {a: 2}]}", "has a merge key"},
		{"deep nesting", strings.Repeat("[", 1<<19), "exceeded max depth"},
		{"many keys", "{" + strings.Repeat("a, ", 10000) + "}", "more than 32 keys"},
		{"a huge kernel", "[" + strings.Repeat("a,", 1<<22) + "]", "larger than 1048576 bytes"},
		{"a repeated key", "{a: 1, a: 1, a: 1}", "already defined"},
		{"a short size", "{ReqdWorkGroupSize: [1, 2]}", "want 3 elements"},
		{"a huge count", "{ReqdWorkGroupSize: [1, 2, 2147483648]}", "is not a count"},
	} {
		note := "Kernels:\n  - Name: k\n    CodeProps: {WavefrontSize: 64}\n    Attrs: " + tt.value + "\n"
		_, err := readKernels(withNotes("AMD", 10, []byte(note)))
		if err == nil || !strings.Contains(err.Error(), tt.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %.200v, want one line with %q", tt.name, err, tt.want)
		}
	}
}
