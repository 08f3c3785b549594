package text

import "testing"

func TestTrimCommonParameters(t *testing.T) {
	const head, tail = "(rocsparse_order_, rocsparse_index_base_, int, ", "bool, double const*, double*)"
	for _, c := range [][4]string{
		{"(float*)", "(float*, int)", "(float*)", "(float*, int)"},
		{head + "int, " + tail, head + "long, " + tail, "(..., int, int, bool, ...)", "(..., int, long, bool, ...)"},
		{head + "char, " + tail, head + tail, "(..., int, char, bool, ...)", "(..., int, bool, ...)"},
		{head + "int)", head + "int, " + tail, "(..., int, int)", "(..., int, int, " + tail},
		{"", head + tail, "", head + tail},
	} {
		if oldRest, newRest := trimCommonParameters(c[0], c[1]); oldRest != c[2] || newRest != c[3] {
			t.Errorf("%s and %s: got %s and %s", c[0], c[1], oldRest, newRest)
		}
	}
}
