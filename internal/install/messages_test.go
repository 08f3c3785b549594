package install

import (
	"testing"

	"github.com/gfxkit/gfxkit/internal/install/hipruntime"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

// The public API promises that reasons and sources are never empty.
func TestEveryCauseHasItsOwnMessage(t *testing.T) {
	seen := map[string]bool{"": true}
	check := func(what string, value any, message string) {
		if seen[message] {
			t.Errorf("%s %d has the message %q", what, value, message)
		}
		seen[message] = true
	}
	for cause := noCause + 1; cause <= isCompressed; cause++ {
		check("build cause", cause, buildMessage(build{cause: cause, displayName: "app"}))
	}
	for cause := scanfs.NotSkipped + 1; cause <= scanfs.OldVersion; cause++ {
		if cause != scanfs.AuxiliaryFile {
			check("skip cause", cause, skipMessage(scanfs.SkipReason{Cause: cause, Framework: &rocm.Framework{}}))
		}
	}
	for kind := rocm.DebugFile; kind <= rocm.ScratchFile; kind++ {
		check("auxiliary kind", kind, skipMessage(scanfs.SkipReason{Cause: scanfs.AuxiliaryFile, Auxiliary: kind}))
	}
	for kind := hipruntime.FileName; kind <= hipruntime.FrameworkTarget; kind++ {
		check("source kind", kind, sourceMessage(hipruntime.Source{Kind: kind, Name: "name"}))
	}
}
