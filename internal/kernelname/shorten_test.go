package kernelname

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestShortenKeepsWhereNamesDiffer(t *testing.T) {
	const (
		prefix   = "library::implementation::(anonymous namespace)::sort_kernel<library::configuration<256u, 8u, true>, "
		suffix   = ", library::counting_iterator<unsigned int, long>, library::empty_type*, library::empty_type*>"
		settings = "_SN_LDSB1_AFC1_AFEM1_ASEM1_CLR1_CADS0_DTVA0_DTVB0_EPS0_FDSI0_GRPM1_GSUAMB_GLS0_ISA942_"
	)
	for _, c := range []struct{ prefix, a, b, suffix string }{
		{prefix, "float", "double", suffix},
		{prefix, "unsigned long", "unsigned long long", suffix},
		{prefix, "(char)78", "(char)84", suffix},
		{"Cijk_Ailk_Bljk" + settings, "MIWT3_13", "MIWT3_15", settings + "WG32_8_1"},
	} {
		short := Shorten([]string{c.prefix + c.a + c.suffix, c.prefix + c.b + c.suffix}, 60)
		for i, differs := range []string{c.a, c.b} {
			hasFunction := strings.Contains(short[i], "sort_kernel<") || strings.HasPrefix(short[i], "Cijk_")
			if !strings.Contains(short[i], differs) || !hasFunction || utf8.RuneCountInString(short[i]) > 60 {
				t.Errorf("for %s: %s", differs, short[i])
			}
		}
	}
}

func TestLabelsHaveParametersOnlyForOverloads(t *testing.T) {
	// c++filt gives generate(float*), generate(double*) and void scale<int>(int*).
	got := Labels([]string{"_Z8generatePf", "_Z8generatePd", "_Z5scaleIiEvPT_", "_Z5scaleIiEvPT_.intern.12ab", "plain"})
	if want := []string{"generate(float*)", "generate(double*)", "scale<int>", "scale<int>", "plain"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever the names, different ones stay different, and each is the original with some runs left out.
func TestShortenProperties(t *testing.T) {
	random := rand.New(rand.NewPCG(18, 1))
	pieces := []string{"a", "kernel", "true", "12", "_", "::", "<", ">", ", ", "(", ")", "é", "*", strings.Repeat("x", 30)}
	for range 300 {
		names := []string{""}
		for range 12 {
			name := names[random.IntN(len(names))] // so that names share beginnings
			for range random.IntN(15) {
				name += pieces[random.IntN(len(pieces))]
			}
			names = append(names, name)
		}
		width := 10 + random.IntN(60)
		original := map[string]string{}
		for i, short := range Shorten(names, width) {
			if other, seen := original[short]; seen && other != names[i] {
				t.Fatalf("%q and %q both became %q", other, names[i], short)
			}
			original[short] = names[i]
			pattern := "^" + strings.ReplaceAll(regexp.QuoteMeta(short), ellipsis, ".+") + "$"
			if !regexp.MustCompile(pattern).MatchString(names[i]) || len(names[i]) <= width && short != names[i] {
				t.Fatalf("%q became %q at width %d", names[i], short, width)
			}
		}
	}
}
