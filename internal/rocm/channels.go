package rocm

import (
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/target"
)

// This file describes public builds. The rows are in channels_*.go, and AMD's official support is in support.go.
//
// To update a row:
//
//  1. Read the targets from the build file of that very release, since a fork may have changed them,
//     or run "gfxkit inspect" on the download.
//  2. Drop those that its rocBLAS lacks. It needs a TensileLibrary_lazy_<target>.dat for each.
//  3. Pin the version in the command, and set AsOf to the date of the source.
//  4. Run "go test ./internal/channel", which checks that the row is complete and that its runtime knows
//     its targets. Then run "make golden", and update the limits in docs/builds.md.

// Software is something that has public builds, named as its makers spell it.
type Software string

// The software that the table covers.
const (
	PyTorch  Software = "PyTorch"
	LlamaCpp Software = "llama.cpp"
	Ollama   Software = "Ollama"
	// SDK stands for HIP and the maths libraries of a release.
	SDK Software = "ROCm"
	// RocBLAS is also packaged alone.
	RocBLAS Software = "rocBLAS"
)

// Channel is a place that publishes builds, named so that it can follow "from".
type Channel string

// The channels that the table covers.
const (
	PyTorchOrg         Channel = "pytorch.org"
	AMDIndex           Channel = "AMD's index"
	AMDNightlyIndex    Channel = "AMD's nightly index"
	LlamaCppReleases   Channel = "its releases"
	LemonadeReleases   Channel = "Lemonade's nightly builds"
	OllamaCom          Channel = "ollama.com"
	DebianStable       Channel = "Debian 13"
	DebianUnstable     Channel = "Debian unstable"
	DebianExperimental Channel = "Debian experimental"
)

// Maturity orders builds by how much they are to be preferred.
type Maturity uint8

// The maturities, from the most preferred.
const (
	Current Maturity = iota
	// Superseded is for a release that has a successor on its channel.
	Superseded
	Nightly
)

// PublicBuild is one build of some software that anyone can download.
type PublicBuild struct {
	Software Software
	// Version is "" where the channel keeps only its newest builds.
	Version  string
	Channel  Channel
	Maturity Maturity
	OS       target.OS
	// ROCm is the release that it is built with, or 0 if that is not known or it uses Vulkan.
	ROCm Release
	// Targets are the processors that both the software and the rocBLAS under it have code for.
	Targets []target.Processor
	// Untested are those of Targets that the makers build for and do not test.
	Untested []target.Processor
	// Vulkan is set for a build that needs no ROCm, and has no Targets.
	Vulkan bool
	// Needs is a phrase for what the commands do not install.
	Needs string

	// One of these three says how to install it. Debian names packages, and Script has lines for the system's shell.
	Wheels *Wheels
	Debian []string
	Script []string

	// Source names the files that were read, and AsOf is their date.
	Source, AsOf string
}

// Wheels are packages on a Python index.
type Wheels struct {
	Index string
	// Requirements can hold [DeviceExtras].
	Requirements []string
}

// DeviceExtras stands for one of pip's extras for each processor, as in torch[device-gfx1030,device-gfx1100].
const DeviceExtras = "{devices}"

// DeviceExtra returns the extra that selects a processor's device packages or, for "", those of all.
func DeviceExtra(p target.Processor) string {
	if p == "" {
		return "device-all"
	}
	return "device-" + string(p)
}

// PublicBuilds returns the table. Of two builds of the same maturity, the earlier is to be preferred.
// The caller must not modify them.
func PublicBuilds() []PublicBuild { return publicBuilds() }

var publicBuilds = sync.OnceValue(func() []PublicBuild {
	return slices.Concat(pyTorchOrgBuilds(), theRockBuilds(), llamaCppBuilds(), ollamaBuilds(), debianBuilds())
})

// Has reports whether the build runs on a processor.
func (b *PublicBuild) Has(p target.Processor) bool {
	if b.Vulkan {
		// Compute accelerators have no Vulkan driver.
		isAccelerator := p.Has(target.AGPRs) || p.Family() == "GFX12.5"
		return p.Arch() == target.AMDGCN && !p.IsGeneric() && !isAccelerator
	}
	return slices.Contains(b.Targets, p)
}

// IGPUSetting returns the setting without which a build would leave out one of the processors as an iGPU, or "".
func (b *PublicBuild) IGPUSetting(gpus []target.Processor) string {
	if b.Software != Ollama {
		return ""
	}
	rules := &ollama.Application.Rules[0]
	isLeftOut := func(p target.Processor) bool {
		return p.Integrated() && (b.Vulkan || !slices.Contains(rules.DefaultIGPUs, p))
	}
	if !slices.ContainsFunc(gpus, isLeftOut) {
		return ""
	}
	return rules.IGPUs.Variable + "=1"
}

// DebianUnstableHIP returns the release of HIP in Debian unstable.
func DebianUnstableHIP() Release {
	i := slices.IndexFunc(debianSuites[:], func(s DebianSuite) bool { return s.Name == string(DebianUnstable) })
	return debianSuites[i].HIP
}

// OverrideTargets returns the processors that are worth trying in an override for a GPU: those that users report on.
// For a GPU with no reports, they are those of the releases that are not split by GPU, unless one of these has it.
func OverrideTargets(gpu target.Processor) []target.Processor {
	var common processors
	for _, b := range PublicBuilds() {
		if b.Maturity != Nightly && b.Channel != AMDIndex {
			common = append(common, b.Targets...)
		}
	}
	slices.Sort(common)
	common = slices.Compact(common)
	reported := sliceutil.Filter(common, func(as target.Processor) bool {
		return OverrideExperience(gpu, as) != Unconfirmed
	})
	if len(reported) > 0 || slices.Contains(common, gpu) {
		return reported
	}
	return common
}

// Packages returns the names of the wheels, or of Debian's packages, that a build's commands ask for.
func (b *PublicBuild) Packages() []string {
	if b.Wheels == nil {
		return b.Debian
	}
	var names []string
	for _, requirement := range b.Wheels.Requirements {
		unpinned, _, _ := strings.Cut(requirement, "==")
		name, _, _ := strings.Cut(unpinned, "[")
		names = append(names, name)
	}
	return names
}
