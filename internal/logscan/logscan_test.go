package logscan

import (
	"bytes"
	"math/rand/v2"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestAutomatonAgreesWithSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters string, n int) string {
		text := make([]byte, n)
		for i := range text {
			text[i] = letters[random.IntN(len(letters))]
		}
		return string(text)
	}
	var keywords [][]uint8
	for range 30 {
		keywords = append(keywords, fold(word("ab1", 1+random.IntN(5))))
	}
	a, text := newAutomaton(keywords), []byte(word("abAB1 -", 3000))
	const from = 101
	got := map[int][]int{}
	for _, h := range a.find(text, from, len(text)) {
		got[h.at] = slices.Sorted(slices.Values(a.keywordsOf(h)))
	}
	for i := from; i < len(text); i++ {
		var want []int
		for k, keyword := range keywords {
			if classOf(text[i]) != 0 && bytes.HasSuffix(fold(string(text[i-100:i+1])), keyword) {
				want = append(want, k)
			}
		}
		if !slices.Equal(got[i], want) {
			t.Fatalf("at %d: got %v, want %v", i, got[i], want)
		}
	}
}

// A pattern without a keyword would never be tried, and one with a short keyword far too often.
func TestEveryPatternHasAKeyword(t *testing.T) {
	for _, k := range newScanner().keywords {
		if len(k.pattern.keyword()) < len("gfx") || k.pattern.matches(nil) || k.search.excludes(nil) {
			t.Errorf("%s", k.pattern.source)
		}
		// A space becomes \s*, which a quantifier cannot follow.
		if strings.Contains(k.pattern.source, " ?") {
			t.Errorf("%s has an optional space, and every space is optional", k.pattern.source)
		}
	}
}

func TestGrepTakesThePatterns(t *testing.T) {
	patterns := strings.Join(rocm.ErrorPatterns(), "\n")
	grep := exec.CommandContext(t.Context(), testenv.Tool(t, "grep"), "-Ei", "-e", patterns)
	grep.Stdin = strings.NewReader("all is well\nno ROCm-capable device\n")
	if out, err := grep.CombinedOutput(); err != nil || string(out) != "no ROCm-capable device\n" {
		t.Errorf("%v: %s", err, out)
	}
}

func TestCarriageReturnsCountAsLinesOnlyWithoutLineFeeds(t *testing.T) {
	const message, many = "HIP error: invalid device function", blockSize
	bar := strings.Repeat("50%\r", many)
	for i, c := range []struct {
		text string
		want int
	}{
		{"a\rb\r" + message + "\r", 3},
		{"a\r\nb\r\n" + message, 3},
		{"a\n10%\r20%\r" + message, 2},
		{`{"error": "a\nb\n` + message + `"}`, 1},
		{bar + message, many + 1},
		{bar + "\n" + message, 2},
	} {
		log := testenv.Must(Scan(strings.NewReader(c.text)))
		if len(log.Matches) == 0 {
			t.Fatalf("text %d has no match", i)
		}
		if got := log.Matches[0].Line; got != c.want {
			t.Errorf("text %d: line %d, want %d", i, got, c.want)
		}
	}
}
