package channel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Build is a public build, worded for one request. It converts to compat.PublicBuild, which documents the fields.
type Build struct {
	Summary  string             `json:"summary"`
	Software string             `json:"software"`
	Version  string             `json:"version,omitzero"`
	Channel  string             `json:"channel"`
	Nightly  bool               `json:"nightly"`
	OS       target.OS          `json:"os"`
	ROCm     inventory.Version  `json:"rocm,omitzero"`
	Vulkan   bool               `json:"vulkan,omitzero"`
	Targets  []target.Processor `json:"targets,omitempty"`
	Commands []string           `json:"commands"`
	AsOf     string             `json:"as_of"`
	Source   string             `json:"source"`
}

func (r *Request) describe(b *rocm.PublicBuild) *Build {
	return &Build{
		Summary:  r.summary(b),
		Software: string(b.Software),
		Version:  b.Version,
		Channel:  string(b.Channel),
		Nightly:  b.Maturity == rocm.Nightly,
		OS:       b.OS,
		ROCm:     b.ROCm.Version(),
		Vulkan:   b.Vulkan,
		Targets:  b.Targets,
		Commands: r.commands(b),
		AsOf:     b.AsOf,
		Source:   b.Source,
	}
}

// summary returns a phrase such as "PyTorch 2.13.0 for ROCm 7.2 from pytorch.org (as of 2026-08-21)".
func (r *Request) summary(b *rocm.PublicBuild) string {
	name := strings.TrimSpace(string(b.Software) + " " + b.Version)
	switch {
	case b.Vulkan:
		name += " with Vulkan"
	case b.Maturity != rocm.Nightly && b.Software != rocm.SDK && b.Software != rocm.RocBLAS:
		name += " for ROCm " + b.ROCm.String()
	}

	remarks := []string{"as of " + b.AsOf}
	isUntested := func(p target.Processor) bool { return slices.Contains(b.Untested, p) }
	if untested := sliceutil.Filter(r.Processors, isUntested); len(untested) > 0 {
		remarks = append(remarks, "its makers do not test "+english.List(untested, 0))
	}
	if needs := sliceutil.AppendUnique(nil, b.Needs, b.IGPUSetting(r.Processors)); len(needs) > 0 {
		remarks = append(remarks, "it needs "+english.List(needs, 0))
	}
	return fmt.Sprintf("%s from %s (%s)", name, b.Channel, strings.Join(remarks, "; "))
}

func (r *Request) commands(b *rocm.PublicBuild) []string {
	switch {
	case b.Debian != nil:
		words := rocm.InstallCommand(inventory.Package{Manager: inventory.APT}, b.Debian...)
		return []string{shell.Join(r.OS, words...)}
	case b.Wheels == nil:
		return b.Script
	}

	extras := make([]string, max(len(r.Processors), 1))
	extras[0] = rocm.DeviceExtra("")
	for i, p := range r.Processors {
		extras[i] = rocm.DeviceExtra(p)
	}
	words := []string{"--index-url", b.Wheels.Index}
	if b.Maturity == rocm.Nightly { // its versions are not pinned
		words = append(words, "--upgrade", "--pre")
	}
	for _, requirement := range b.Wheels.Requirements {
		words = append(words, strings.Replace(requirement, rocm.DeviceExtras, strings.Join(extras, ","), 1))
	}
	return []string{shell.Join(r.OS, rocm.InstallCommand(rocm.WheelInstaller(r.Installed, r.OS), words...)...)}
}

// NoneKnown words the answer to a request for which [Best] has no build.
func NoneKnown(r Request) string {
	asOf := ""
	for _, b := range rocm.PublicBuilds() {
		if b.Software == r.Software && b.Debian == nil {
			asOf = max(asOf, b.AsOf)
		}
	}
	if asOf == "" {
		return "gfxkit knows no public one"
	}
	return fmt.Sprintf("no public build of %s is known to have %s on %s (as of %s)",
		r.Software, cmp.Or(english.List(r.Processors, 0), "ROCm"), SystemName(r.OS), asOf)
}

// SystemName returns "Linux" or "Windows".
func SystemName(system target.OS) string {
	return english.Capitalize(string(cmp.Or(system, target.Linux)))
}

// NightlyRisk says what can go wrong with a nightly build.
const NightlyRisk = "A nightly build is less tested than a release."
