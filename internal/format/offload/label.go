package offload

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// unnamed stands for the processor of code that states none, such as bitcode under a bare triple.
const unnamed target.Processor = "unknown"

// platform is what a piece of offloaded code runs on.
type platform uint8

const (
	unrecognised platform = iota
	host
	amd
	nvidia
	otherDevice
)

// platformOf recognises other devices by name, so that a garbled AMD triple is not taken for one.
func platformOf(triple string) platform {
	arch, rest, _ := strings.Cut(triple, "-")
	switch arch {
	case "amdgcn", "amdgpu":
		return amd
	case "nvptx", "nvptx64":
		return nvidia
	case "spirv", "spirv32", "spirv64":
		if strings.HasPrefix(rest, "amd-") {
			return amd
		}
		return otherDevice
	case "spir", "spir64", "spir64_gen", "spir64_x86_64", "spir64_fpga", "native_cpu", "fpga_aocx",
		"x86_64", "aarch64", "powerpc64", "powerpc64le", "ppc64", "ppc64le", "s390x", "riscv64", "loongarch64", "ve":
		return otherDevice
	}
	return unrecognised
}

// parseLabel reads an entry ID: kind-arch-vendor-os, then the target ID, which comes after an
// empty environment, after "unknown", or directly. The oldest IDs have none, and give a zero target.
func parseLabel(label string) (platform, target.ID, error) {
	garbled := func() (platform, target.ID, error) {
		return unrecognised, target.ID{}, fmt.Errorf("%q is not an entry ID", label)
	}
	kind, triple, _ := strings.Cut(label, "-")
	on := platformOf(triple)
	switch {
	case strings.ContainsFunc(label, func(r rune) bool { return r <= ' ' || r > '~' }):
		return garbled()
	case kind == "host":
		return host, target.ID{}, nil
	case on == unrecognised:
		return garbled()
	case on != amd:
		return on, target.ID{}, nil
	}
	fields := strings.SplitN(triple, "-", 4)
	if len(fields) < 4 {
		return amd, target.ID{}, nil
	}
	id, err := parseTarget(strings.TrimPrefix(strings.TrimPrefix(fields[3], "unknown"), "-"))
	if err != nil {
		return garbled()
	}
	return amd, id, nil
}

// parseTarget gives the zero ID for empty text.
func parseTarget(text string) (id target.ID, err error) {
	err = id.UnmarshalText([]byte(text))
	return id, err
}
