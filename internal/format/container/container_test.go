package container

import (
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
)

func TestCleanNameStaysBelowTheTop(t *testing.T) {
	for raw, want := range map[string]string{"": "/", "./a/": "/a", "../../a": "/a", "/a//b/../c": "/a/c"} {
		if got := CleanName(raw); got != want {
			t.Errorf("%q gives %q, want %q", raw, got, want)
		}
	}
}

func TestOnlyTotalsAndCancellationAreFatal(t *testing.T) {
	limits := Limits{Members: 1, MemberSize: 1, NameLength: 1, DocumentSize: 1, Window: 1}
	_, longDocument := limits.ReadDocument(strings.NewReader("{}"))
	for i, c := range []struct {
		err   error
		fatal bool
	}{
		{limits.CheckMembers(2), true},
		{fmt.Errorf("wrapped: %w", limits.CheckMembers(-1)), true},
		{context.Canceled, true},
		{limits.CheckMemberSize(2), false},
		{limits.CheckName(2), false},
		{limits.CheckWindow(2), false},
		{longDocument, false},
		{WrapEOF(io.EOF), false},
	} {
		if c.err == nil || IsFatal(c.err) != c.fatal {
			t.Errorf("case %d: error %v, want one with IsFatal = %v", i, c.err, c.fatal)
		}
	}
}
