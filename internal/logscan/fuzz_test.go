package logscan

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gfxkit/gfxkit/internal/rocm"
)

// Each message is found once, on a line that the log has, however the log's reads are split.
func FuzzScan(f *testing.F) {
	for _, row := range rocm.Errors()[:5] {
		f.Add("starting\n\x1b[31m" + textOf(row) + "\x1b[0m\r\n")
	}
	f.Add(`{"log":"fatal error:\n\u001b[0m\xe9"}`)
	f.Fuzz(func(t *testing.T, text string) {
		text = " " + text // never UTF-16, whose lines cannot be counted as bytes
		log, err := Scan(strings.NewReader(text))
		if errors.Is(err, ErrBinary) {
			return
		}
		split, splitErr := Scan(iotest.OneByteReader(strings.NewReader(text)))
		if err != nil || splitErr != nil {
			t.Fatal(err, splitErr)
		}
		if !reflect.DeepEqual(log.Matches, split.Matches) || !reflect.DeepEqual(log.Unknown, split.Unknown) {
			t.Errorf("got %+v in one read, and %+v byte by byte", log, split)
		}
		// An escape such as \x0a also starts a line.
		mostLines := 1 + strings.Count(text, "\n") + strings.Count(text, `\`)
		seen := map[*rocm.Error]bool{}
		for _, match := range log.Matches {
			if seen[match.Row] || match.Line < 1 || match.Line > mostLines {
				t.Errorf("got %+v, in at most %d lines", match, mostLines)
			}
			seen[match.Row] = true
		}
	})
}
