package csv

import "testing"

func TestTextIsNeverAFormula(t *testing.T) {
	for text, want := range map[string]string{
		"add<int>(a-b)": "add<int>(a-b)",
		"=1+1":          "'=1+1",
		`" @SUM(A1)`:    `'" @SUM(A1)`,
		"a;-1;b":        "a;'-1;b",
		"＝1":            "'＝1",
		"\t=1":          `\t=1`,
	} {
		if got := (textCells{}).of(text); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}
