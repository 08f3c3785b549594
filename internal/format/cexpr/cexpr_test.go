package cexpr_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/format/cexpr"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var (
	cPlusPlus = cexpr.Dialect{CPlusPlus: true}
	openCL    = cexpr.Dialect{OpenCL: true}
)

// evaluate parses the whole text as one expression.
func evaluate(text string, dialect cexpr.Dialect, bindings map[string]cexpr.Value) (cexpr.Value, *cexpr.Error) {
	p := cexpr.NewParser(text, dialect, bindings)
	value := p.Integer()
	if p.Token.Kind != cexpr.End {
		p.Fail(p.Token, "unexpected %s", p.Token)
	}
	return value, p.Err
}

// rejected stands for an error in the table of expressions.
const rejected = ""

// expressions has values by the rules of C++17 and OpenCL C. TestValuesAreClangs confirms them.
var expressions = []struct{ text, inCPlusPlus, inOpenCL string }{
	// Literals and their types.
	{"017 + 0x1F + 0b101", "51", "51"},
	{"1'024", "1024", rejected},
	{"sizeof(2147483647)", "4", "4"},
	{"sizeof(2147483648)", "8", "8"},
	{"sizeof(0x80000000)", "4", "4"},
	{"sizeof(1LL)", "8", "16"},
	{"'a' + '\\n' + '\\x1'", "108", "108"},
	{"'\\377'", "-1", "-1"},
	{"sizeof('a')", "1", "4"},
	{"08", rejected, rejected},
	{"1lL", rejected, rejected},
	{"0xe+1", rejected, rejected},
	{"18446744073709551616", rejected, rejected},

	// Precedence and associativity.
	{"2 + 3 * 4", "14", "14"},
	{"20 - 5 - 3", "12", "12"},
	{"1 << 2 + 1", "8", "8"},
	{"6 & 3 == 3", "0", "0"},
	{"1 | 6 ^ 3 & 5", "7", "7"},
	{"0 ? 1 : 0 ? 2 : 3", "3", "3"},
	{"5 ?: 6", "5", "5"},
	{"(1, 2)", "2", rejected},
	{"compl 0 bitand 7", "7", rejected},

	// Conversions.
	{"(1 < 2) + (2 <= 2) + (3 > 2) + (2 >= 3) + (1 != 1)", "3", "3"},
	{"-1 < 0u", "0", "0"},
	{"-1L < 0u", "1", "1"},
	{"0u - 1", "4294967295", "4294967295"},
	{"1 ? -1 : 0u", "4294967295", "4294967295"},
	{"(unsigned char)300", "44", "44"},
	{"(short unsigned int)-1", "65535", "65535"},
	{"sizeof(1 < 2)", "1", "4"},
	{"static_cast<short>(65537)", "1", rejected},
	{"int{7} + int(2.5)", "9", rejected},
	{"char{300}", rejected, rejected},

	// Division, overflow and shifts.
	{"-7 / 2", "-3", "-3"},
	{"-7 % 2", "-1", "-1"},
	{"1 / 0", rejected, rejected},
	{"0 && 1 / 0", "0", "0"},
	{"1 || 1 / 0", "1", "1"},
	{"2147483647 + 1", rejected, "-2147483648"},
	{"1 << 31", "-2147483648", "-2147483648"},
	{"1 << 33", rejected, "2"},
	{"-8 >> 1", "-4", "-4"},

	// Floating point.
	{"(int)2.9", "2", "2"},
	{"(int)(1.5 * 3)", "4", rejected},
	{"(int)1e10", rejected, rejected},
	{"1.5", rejected, rejected},
}

func TestValues(t *testing.T) {
	for _, tt := range expressions {
		for dialect, want := range map[cexpr.Dialect]string{cPlusPlus: tt.inCPlusPlus, openCL: tt.inOpenCL} {
			value, err := evaluate(tt.text, dialect, nil)
			got := value.String()
			if err != nil {
				got = rejected
			}
			if got != want {
				t.Errorf("%s in %+v = %q (%v), want %q", tt.text, dialect, got, err, want)
			}
		}
	}
}

// test/attrs compares with Clang which expressions are rejected.
func TestValuesAreClangs(t *testing.T) {
	var cppSource, clSource strings.Builder
	for i, tt := range expressions {
		const assertion = "typedef char check%d[(long)(%s) == %sL ? 1 : -1];\n"
		if tt.inCPlusPlus != rejected {
			fmt.Fprintf(&cppSource, assertion, i, tt.text, tt.inCPlusPlus)
		}
		if tt.inOpenCL != rejected {
			fmt.Fprintf(&clSource, assertion, i, tt.text, tt.inOpenCL)
		}
	}
	dir := t.TempDir()
	for name, source := range map[string]string{"values.cpp": cppSource.String(), "values.cl": clSource.String()} {
		testenv.Check(os.WriteFile(filepath.Join(dir, name), []byte(source), 0o600))
		testenv.Run(t, dir, "clang-22", "-cc1", "-triple", "amdgcn-amd-amdhsa", "-w", "-fsyntax-only", name)
	}
}

func TestErrorsHaveAnOffset(t *testing.T) {
	for _, tt := range []struct {
		text    string
		offset  int
		message string
	}{
		{"", 0, "found the end of the text"},
		{"(1 + 2", 6, `expected ")"`},
		{"4 / (2 - 2)", 2, "the divisor is zero"},
		{"1 + f(2)", 4, "is a function or macro"},
		{"1 /* 2", 2, "comment is never closed"},
		{"1 + 'a", 4, "quote is never closed"},
		{"1 @ 2", 2, "is not valid in C"},
		{"(long char)1", 1, "do not form a type"},
		{strings.Repeat("(", 1<<20), 257, "nested more than 256 deep"},
	} {
		_, err := evaluate(tt.text, cPlusPlus, nil)
		if err == nil || err.Offset != tt.offset || !strings.Contains(err.Message, tt.message) {
			t.Errorf("%.20q: got %+v, want %q at %d", tt.text, err, tt.message, tt.offset)
		}
	}
}

func TestBindings(t *testing.T) {
	size, _ := evaluate("64", cPlusPlus, nil)
	bindings := map[string]cexpr.Value{"tile::size": size}
	value, err := evaluate("2 * tile::size", cPlusPlus, bindings)
	if err != nil || value.String() != "128" || value.Name != "tile::size" {
		t.Errorf("got %s, with the name %q, and %v", value, value.Name, err)
	}
	if _, err := evaluate("2 * size", cPlusPlus, bindings); err == nil || !errors.Is(err.Reason, cexpr.ErrUnboundName) {
		t.Errorf("got %+v, want ErrUnboundName", err)
	}
}

func TestTokens(t *testing.T) {
	want := []cexpr.Token{
		{Kind: cexpr.Word, Text: "a_1", Offset: 0},
		{Kind: cexpr.Symbol, Text: "<<", Offset: 3},
		{Kind: cexpr.Number, Text: "1e+3f", Offset: 5},
		{Kind: cexpr.String, Text: `"\""`, Offset: 17},
		{Kind: cexpr.Character, Text: "'c'", Offset: 27},
	}
	p := cexpr.NewParser("a_1<<1e+3f/* x */\"\\\"\" // y\n'c' \\\n", cPlusPlus, nil)
	var got []cexpr.Token
	for p.Token.Kind != cexpr.End {
		got = append(got, p.Take())
	}
	if diff := cmp.Diff(want, got); diff != "" || p.Err != nil {
		t.Error(diff, p.Err)
	}
}

func FuzzInteger(f *testing.F) {
	for _, tt := range expressions {
		f.Add(tt.text, true, false)
		f.Add(tt.text, false, true)
	}
	f.Fuzz(func(t *testing.T, text string, isCPlusPlus, isOpenCL bool) {
		dialect := cexpr.Dialect{CPlusPlus: isCPlusPlus, OpenCL: isOpenCL}
		value, err := evaluate(text, dialect, nil)
		if err != nil {
			if err.Offset < 0 || err.Offset > len(text) {
				t.Fatalf("the error lies outside the text: %+v", err)
			}
			return
		}
		// Comments around an expression do not change its value.
		again, err := evaluate("/**/"+text+" // end", dialect, nil)
		if err != nil || again.String() != value.String() {
			t.Fatalf("got %s, but %s (%v) between comments", value, again, err)
		}
	})
}
