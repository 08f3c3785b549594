// Package channel picks a public build of some software for some GPUs, and words it with the commands that install it.
// The table of builds is in package rocm.
package channel

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Request says what a build is wanted for. Only Software is needed.
type Request struct {
	Software rocm.Software
	// Processors must all be in the build. With none, any build for the system will do.
	Processors []target.Processor
	// OS is Linux unless it is set.
	OS target.OS
	// Vulkan asks for a build that uses Vulkan in place of ROCm.
	Vulkan bool
	// Oldest and Newest limit the build's release of ROCm, unless they are 0.
	Oldest, Newest rocm.Release
	// Installed is the package to replace. The commands use its manager and its environment,
	// its channel is preferred, and it is not offered again.
	Installed inventory.Package
	// DebianHIP is the release of the system's HIP, if that is Debian's. Only then are Debian's packages offered:
	// those of the same suite, and of experimental beside unstable.
	DebianHIP rocm.Release
}

// Best returns the build to recommend, or nil if none is known.
func Best(r Request) *Build {
	if row := r.best(); row != nil {
		return r.describe(row)
	}
	return nil
}

// Installs reports whether the commands of the [Best] build name a package.
func Installs(r Request, pkg string) bool {
	row := r.best()
	return row != nil && slices.Contains(row.Packages(), pkg)
}

// best returns the row of the table to recommend, or nil. It fills in the request's system.
func (r *Request) best() *rocm.PublicBuild {
	r.OS = cmp.Or(r.OS, target.Linux)
	rows := sliceutil.Filter(rocm.PublicBuilds(), func(b rocm.PublicBuild) bool { return r.suits(&b) && r.mayTake(&b) })
	if len(rows) == 0 {
		return nil
	}
	best := slices.MinFunc(rows, func(a, b rocm.PublicBuild) int {
		return cmp.Or(cmp.Compare(a.Maturity, b.Maturity), sliceutil.FalseFirst(!r.cameFrom(&a), !r.cameFrom(&b)))
	})
	return &best
}

// Programs returns the software in the table that is not ROCm itself.
func Programs() []rocm.Software { return []rocm.Software{rocm.PyTorch, rocm.LlamaCpp, rocm.Ollama} }

// For returns the builds that run on a processor: the best of each program, or else its Vulkan build,
// then ROCm's libraries, and then the packages of the most stable suite of Debian that has it.
func For(p target.Processor, system target.OS) []Build {
	var builds []Build
	r := Request{Processors: []target.Processor{p}, OS: system}
	for _, software := range append(Programs(), rocm.SDK) {
		r.Software = software
		vulkan := r
		vulkan.Vulkan = true
		if best := cmp.Or(Best(r), Best(vulkan)); best != nil {
			builds = append(builds, *best)
		}
	}
	rows := rocm.PublicBuilds()
	for _, software := range []rocm.Software{rocm.LlamaCpp, rocm.RocBLAS} {
		r.Software = software
		isDebians := func(b rocm.PublicBuild) bool { return b.Debian != nil && r.suits(&b) }
		if i := slices.IndexFunc(rows, isDebians); i >= 0 {
			builds = append(builds, *r.describe(&rows[i]))
		}
	}
	return builds
}

// suits reports whether a build is of the software, and runs where it is wanted.
func (r *Request) suits(b *rocm.PublicBuild) bool {
	isSoftware := b.Software == r.Software || (r.Software == rocm.RocBLAS && b.Software == rocm.SDK)
	mayBeTooNew := r.Newest != 0 && (b.ROCm == 0 || b.ROCm > r.Newest)
	inRange := b.ROCm >= r.Oldest && !mayBeTooNew
	lacks := func(p target.Processor) bool { return !b.Has(p) }
	return isSoftware && inRange && b.OS == r.OS && b.Vulkan == r.Vulkan && !slices.ContainsFunc(r.Processors, lacks)
}

// mayTake reports whether the system can install a build, and does not have it already.
func (r *Request) mayTake(b *rocm.PublicBuild) bool {
	switch {
	case b.Debian != nil:
		isReachable := r.DebianHIP == b.ROCm ||
			(b.Channel == rocm.DebianExperimental && r.DebianHIP == rocm.DebianUnstableHIP())
		return isReachable && !slices.Contains(b.Debian, r.Installed.Name)
	case b.Wheels != nil && r.Installed.Version != "":
		return !strings.HasSuffix(b.Wheels.Requirements[0], "=="+r.Installed.Version)
	}
	return true
}

// cameFrom reports whether the installed software is from a build's channel.
func (r *Request) cameFrom(b *rocm.PublicBuild) bool {
	if b.Channel == rocm.AMDIndex {
		return rocm.IsTheRockVersion(r.Installed.Version)
	}
	return b.Debian != nil
}

// Named returns the software that a program, a Python package or a library belongs to, given its name in any case.
// It is "" for software that the table does not cover.
func Named(name string) rocm.Software {
	if strings.EqualFold(name, rocm.TorchPackage) {
		return rocm.PyTorch
	}
	for _, software := range append(Programs(), rocm.RocBLAS, rocm.SDK) {
		if strings.EqualFold(name, string(software)) {
			return software
		}
	}
	return ""
}
