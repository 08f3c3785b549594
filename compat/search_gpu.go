package compat

import (
	"reflect"
	"slices"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/target"
)

// searchedGPU is the GPU that a search is for. A search judges the whole machine many times, so one for each GPU
// would take quadratic time. Instead, its answer also serves the GPUs that were judged the same every time.
// A search must read its GPU's judgements through [searchedGPU.outlineIn] and [searchedGPU.detailsIn],
// which drop the peers that differ.
type searchedGPU struct {
	index int
	// peers are the other GPUs that the search could not yet tell from this one.
	peers []int
}

// searchOnce returns the answer of a search for a GPU. It adds it to known for that GPU and for its peers.
func searchOnce[T any](known map[int]T, o *outcome, gpu int, search func(*searchedGPU) T) T {
	if answer, ok := known[gpu]; ok {
		return answer
	}
	s := &searchedGPU{index: gpu}
	for other := range o.GPUs {
		if _, isKnown := known[other]; !isKnown && other != gpu && isSameModel(&o.GPUs[gpu], &o.GPUs[other]) {
			s.peers = append(s.peers, other)
		}
	}
	s.detailsIn(o.result) // drops the peers that differ from the start
	answer := search(s)
	known[gpu] = answer
	for _, peer := range s.peers {
		known[peer] = answer
	}
	return answer
}

// isSameModel compares all that a search reads of a GPU itself.
func isSameModel(a, b *device.Device) bool {
	return a.Target == b.Target && a.Integrated == b.Integrated && (a.Node == nil) == (b.Node == nil)
}

// outline is a GPU's judgement without its causes. It is all that a search needs of most judgements.
type outline struct {
	verdict            loader.Verdict
	category           loader.Category
	fallsBack          bool
	isBlamedOnSlimming bool
	state              device.Visibility
	seenAs             target.ID
}

func outlineOf(gpu *loader.GPUResult) outline {
	return outline{gpu.Verdict, gpu.Category, gpu.Fallback != 0, gpu.Slimmed != nil, gpu.Seen.State, gpu.Seen.Target}
}

// outlineIn returns the GPU's judgement in a result, for a caller that reads only its [outline].
func (s *searchedGPU) outlineIn(result loader.Result) *loader.GPUResult {
	own := outlineOf(&result.GPUs[s.index])
	s.peers = slices.DeleteFunc(s.peers, func(peer int) bool { return outlineOf(&result.GPUs[peer]) != own })
	return &result.GPUs[s.index]
}

// detailsIn is [searchedGPU.outlineIn] for a caller that also reads the causes, the variables and the parts.
func (s *searchedGPU) detailsIn(result loader.Result) *loader.GPUResult {
	own := s.outlineIn(result)
	s.peers = slices.DeleteFunc(s.peers, func(peer int) bool {
		other := &result.GPUs[peer]
		sameVariables := own.Seen.OverriddenBy == other.Seen.OverriddenBy && own.Seen.HiddenBy == other.Seen.HiddenBy
		return !sameVariables || !own.Equal(&other.Cause) || !reflect.DeepEqual(own.Parts, other.Parts)
	})
	return own
}
