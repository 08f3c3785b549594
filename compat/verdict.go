package compat

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/internal/loader"
)

// Verdict says whether software runs on a GPU.
type Verdict string

// The verdicts, from the best to the worst. A known failure outranks an unknown.
const (
	// OK means that every part has code that the runtime loads on the GPU. Nothing was run.
	OK Verdict = "ok"
	// Limited means that the required parts have such code, and an optional one does not or cannot be read.
	Limited Verdict = "limited"
	// Unknown means that the files and the known rules do not tell.
	Unknown Verdict = "unknown"
	// NoCode means that the software holds no AMD GPU code at all.
	NoCode Verdict = "no_code"
	// Fails means that a required part has no such code, or that the program would not find the GPU.
	Fails Verdict = "fails"
)

// verdicts is indexed by the loader's verdicts, which are in the same order.
var verdicts = [...]Verdict{
	loader.OK: OK, loader.Limited: Limited, loader.Unknown: Unknown, loader.NoCode: NoCode, loader.Fails: Fails,
}

func verdictOf(v loader.Verdict) Verdict { return verdicts[v] }

// Runs reports whether v is [OK] or [Limited].
func (v Verdict) Runs() bool { return v == OK || v == Limited }

// Compare orders verdicts from the best to the worst: it is positive if v is worse than w.
func (v Verdict) Compare(w Verdict) int {
	ordered := verdicts[loader.OK:]
	return cmp.Compare(slices.Index(ordered, v), slices.Index(ordered, w))
}

func worse(a, b Verdict) Verdict {
	if b.Compare(a) > 0 {
		return b
	}
	return a
}
