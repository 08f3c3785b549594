package offload

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/triple"
	"github.com/gfxkit/gfxkit/target"
)

// platform is what a piece of offloaded code runs on.
type platform uint8

const (
	platformInvalid platform = iota
	platformHost
	platformAMD
	platformNVIDIA
	platformOther // another maker's device, or a CPU that OpenMP offloads to
)

// platformOf classifies a target triple. It lists the other devices by
// name, so that a corrupt AMD triple is not taken for one of them.
func platformOf(text string) platform {
	if triple.IsAMDGCN(text) {
		return platformAMD
	}
	arch, rest, _ := strings.Cut(text, "-")
	switch arch {
	case "nvptx", "nvptx64":
		return platformNVIDIA
	case "spirv", "spirv32", "spirv64":
		if strings.HasPrefix(rest, "amd-") {
			return platformAMD
		}
		return platformOther
	case "spir", "spir64", "spir64_gen", "spir64_x86_64", "spir64_fpga", "native_cpu", "fpga_aocx",
		"x86_64", "aarch64", "powerpc64", "powerpc64le", "ppc64", "ppc64le", "s390x", "riscv64", "loongarch64", "ve":
		return platformOther
	}
	return platformInvalid
}

// entryID is the name of a bundle's entry, such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
type entryID struct {
	text     string
	platform platform
	// target is zero for another platform than AMD's, and in the oldest IDs.
	target target.ID
}

// lookUpEntryID is [parseEntryID] with a cache. It also notes code for NVIDIA's GPUs.
func (r *Reader) lookUpEntryID(text []byte) (entryID, error) {
	if id, ok := r.entryIDs[string(text)]; ok {
		return id, nil
	}
	id, ok := parseEntryID(string(text))
	if !ok {
		return entryID{}, fmt.Errorf("corrupt: %q is not an entry ID", text)
	}
	if r.entryIDs == nil {
		r.entryIDs = map[string]entryID{}
	}
	r.entryIDs[id.text] = id
	r.hasNVIDIA = r.hasNVIDIA || id.platform == platformNVIDIA
	return id, nil
}

// parseEntryID reads kind-arch-vendor-os and then the target ID, which comes
// after an empty environment, after the environment "unknown", or directly.
func parseEntryID(text string) (id entryID, ok bool) {
	isUnprintable := func(r rune) bool { return r <= ' ' || r > '~' }
	if strings.ContainsFunc(text, isUnprintable) {
		return entryID{}, false
	}
	kind, rest, _ := strings.Cut(text, "-")
	if kind == "host" {
		return entryID{text: text, platform: platformHost}, true
	}
	id = entryID{text: text, platform: platformOf(rest)}
	if id.platform != platformAMD {
		return id, id.platform != platformInvalid
	}
	const tripleFields = 3
	afterEnvironment := ""
	if fields := strings.SplitN(rest, "-", tripleFields+1); len(fields) > tripleFields {
		afterEnvironment = strings.TrimPrefix(strings.TrimPrefix(fields[tripleFields], "unknown"), "-")
	}
	var err error
	id.target, err = parseTarget(rest, afterEnvironment)
	return id, err == nil
}

// parseTarget parses the target ID that goes with a triple. Where it has no processor, the triple's version may
// give one. With neither, the ID is zero.
func parseTarget(tripleText, text string) (id target.ID, err error) {
	if text == "" || text[0] == ':' {
		text = triple.Processor(tripleText) + text
	}
	err = id.UnmarshalText([]byte(text))
	return id, err
}
