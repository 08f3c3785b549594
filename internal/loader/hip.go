package loader

import (
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/target"
)

// hip is one release of the runtime in one environment, with an answer to every open question.
//
// Asking about an unsure behavior doubles the number of simulations. So callers test
// the conditions that are cheap and sure first.
type hip struct {
	runtime *Runtime
	release rocm.Release
	env     device.Env
	assumed assumptions
}

func newHIP(s *Scenario, assumed assumptions) *hip {
	h := &hip{runtime: &s.Runtime, env: s.Env, assumed: assumed}
	candidates := s.Runtime.Candidates
	h.release = candidates[h.assumed.pick(Question{Topic: WhichRelease}, len(candidates))]
	return h
}

// has reports whether the runtime has a behavior.
func (h *hip) has(b *rocm.Behavior) bool {
	holds := b.At(h.release, h.runtime.Debian)
	return h.assumeIfUnsure(holds, Question{Topic: HasBehavior, Release: h.release, Behavior: b})
}

func (h *hip) assumeIfUnsure(holds rocm.Certainty, question Question) bool {
	if holds == rocm.Unsure {
		return h.assumed.assume(question)
	}
	return holds == rocm.Yes
}

// unsupported returns the cause for something that needs a behavior which the runtime lacks.
func (h *hip) unsupported(reason Reason, needed *rocm.Behavior) Cause {
	return Cause{Reason: reason, Release: h.release, Needs: needed.History.FirstAfter(h.release)}
}

// flag reads one of HIP's switches, which are on for "true" or a number other than 0.
func (h *hip) flag(name string, byDefault bool) bool {
	value := h.env[name]
	if value == "" {
		return byDefault
	}
	n, _ := strconv.Atoi(strings.TrimSpace(value))
	return n != 0 || value == "true"
}

// loadsEagerly reports whether every kernel is loaded at start-up, which makes any failure fatal.
func (h *hip) loadsEagerly() bool { return !h.flag(rocm.EnvDeferredLoading, true) }

// usesComgr reports whether HIP has comgr unpack plain bundles, and not its own unbundler.
func (h *hip) usesComgr() bool {
	if !h.has(&rocm.HasOwnUnbundler) {
		return true
	}
	return h.has(&rocm.HasComgrUnbundler) && !h.flag(rocm.EnvRuntimeUnbundler, !h.has(&rocm.PrefersComgrUnbundler))
}

// fallsBack reports whether Debian's patch lets a GPU load a related processor's code.
func (h *hip) fallsBack(code, gpu target.ID) bool {
	if !h.runtime.Patched || !rocm.DebianFallsBack(code.Processor, gpu.Processor) {
		return false
	}
	code.Processor = gpu.Processor
	return code.Matches(gpu)
}

func (h *hip) errors() *rocm.LaunchErrors { return rocm.LaunchErrorsOf(h.release) }

// seen returns what the user sees of a launch's error. With eager loading, the process ends before any launch.
func (h *hip) seen(err *rocm.Error) *rocm.Error {
	if h.loadsEagerly() && err != rocm.NoBinaryForGPU {
		return rocm.StaticFunction
	}
	return err
}

// noEntryError returns what the user sees when a bundle has no entry for the GPU.
func (h *hip) noEntryError() *rocm.Error {
	err := h.errors().NoEntry
	if err == rocm.SharedObjectInit && !h.usesComgr() {
		err = rocm.InvalidDeviceFunction
	}
	return h.seen(err)
}

// noEntryErrorAt is noEntryError for the first GPU without an entry, at a position in HIP's order.
func (h *hip) noEntryErrorAt(position int) *rocm.Error {
	if later := h.errors().LaterGPU; later != nil && position > 0 {
		return h.seen(later)
	}
	return h.noEntryError()
}

// rejectedError returns what the user sees when the selected code object is rejected.
func (h *hip) rejectedError() *rocm.Error { return h.seen(h.errors().Rejected) }
