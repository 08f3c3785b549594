package explain

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/install"
	"github.com/gfxkit/gfxkit/internal/logfacts"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// This file turns the facts of a text into what a scan and a probe would have found.

// machineGPUs returns the GPUs. One that is known only by an override is taken to be what that names.
func (q *inquiry) machineGPUs() []device.Device {
	gpus := slices.Clone(q.Machine.GPUs())
	for i := range gpus {
		gpus[i].Target.Processor = cmp.Or(gpus[i].Target.Processor, q.SeenAs(i))
	}
	return gpus
}

// machine returns the machine to judge. A program lists only the GPUs that the variables leave visible,
// so they go back to the places that HIP's list gives, and a fix then has the right numbers.
func (q *inquiry) machine() device.Machine {
	const mostGPUs = 64
	m := device.Machine{OS: q.Machine.OS, Devices: q.machineGPUs(), Env: q.Machine.Env.With(nil)}
	name := rocm.EnvHIPVisible
	if m.Env[name] == "" {
		name = rocm.EnvCUDAVisible
	}
	list := m.Env[name]
	for _, visibility := range [...]string{rocm.EnvROCrVisible, rocm.EnvHIPVisible, rocm.EnvCUDAVisible} {
		delete(m.Env, visibility)
	}

	var places []int
	for item := range strings.SplitSeq(list, ",") {
		place, err := strconv.Atoi(item)
		if err != nil || place < 0 || place >= mostGPUs || slices.Contains(places, place) {
			return m
		}
		places = append(places, place)
	}
	switch visible := m.Devices; {
	case len(places) == len(visible):
		// The hidden GPUs are not known. Copies of one that needs no fix stand in for them.
		needsNoFix := func(d device.Device) bool { return isUsuallyBuilt(d.Target.Processor) }
		standIn := visible[max(slices.IndexFunc(visible, needsNoFix), 0)]
		m.Devices = slices.Repeat([]device.Device{standIn}, slices.Max(places)+1)
		for i, place := range places {
			m.Devices[place] = visible[i]
		}
	case slices.Max(places) >= len(visible) || q.Engine == logfacts.GGML: // it cannot have been in effect
		return m
	}
	m.Env[name] = list
	return m
}

// statedRuntime returns the release that the text gives for the software. Of several, torch loads its own.
func (q *inquiry) statedRuntime() inventory.Runtime {
	_, torchRelease, _ := strings.Cut(q.Torch, "+rocm")
	if release, err := inventory.ParseVersion(torchRelease); err == nil && q.Engine == logfacts.Torch {
		return inventory.Runtime{ROCm: release}
	}
	switch {
	case !q.HIP.IsZero():
		return inventory.Runtime{ROCm: rocm.WithHIP(rocm.ReleaseOf(q.HIP)).Version(), HIP: q.HIP}
	case len(q.ROCm) == 1:
		return inventory.Runtime{ROCm: q.ROCm[0]}
	}
	return inventory.Runtime{}
}

// runtime returns the release to judge for. Where the text gives none, it is the newest that offers the GPUs,
// since the program got as far as loading code for them.
func (q *inquiry) runtime(m device.Machine) inventory.Runtime {
	if stated := q.statedRuntime(); !stated.ROCm.IsZero() {
		return stated
	}
	m.Env = nil
	for _, row := range slices.Backward(rocm.Releases[:]) {
		runtime := inventory.Runtime{ROCm: row.ROCm.Version()}
		isRefused := func(gpu compat.GPU) bool { return gpu.Verdict != compat.OK && gpu.Target.Processor.Known() }
		judged := compat.CheckMachines([]device.Machine{m}, compat.Options{Runtime: runtime})
		if !slices.ContainsFunc(judged.GPUs, isRefused) {
			return runtime
		}
	}
	return inventory.Runtime{}
}

// application returns the program, if its rules for GPUs are known, and those that apply.
func (q *inquiry) application() (*rocm.Library, *rocm.Rules) {
	for _, library := range rocm.Applications() {
		if rules := library.Application.Rules; library.Name == q.Program && !library.Application.Translates {
			// The oldest rules are the plainest. The text would show a GPU that newer ones leave out.
			return library, &rules[len(rules)-1]
		}
	}
	return nil, nil
}

// install returns software with code for some targets. Its paths are stand-ins, by which package compat
// recognizes the software: none of the text's own can then reach a command.
func (q *inquiry) install(held []target.ID, runtime inventory.Runtime) inventory.Install {
	found := inventory.Install{OS: q.Machine.OS, Runtime: runtime}
	part := inventory.Part{Role: inventory.Required, Loading: inventory.Linked, Bundles: bundleOf(held...)}
	part.Path = q.fileName()
	library, rules := q.application()
	switch {
	case library != nil:
		found.Application = &inventory.Application{Name: library.Name, Versions: rules.Versions}
		found.Application.Settings = install.SettingsPlace(library, q.Machine.OS)
		home, _, _ := strings.Cut(string(library.Application.Home), " ")
		part.Path = path.Join("/", home, part.Path)
	case q.isInTorch():
		part.Path = path.Join("/lib/python3", rocm.SitePackages, rocm.TorchLibraryDir, part.Path)
		part.Owner = inventory.Package{Manager: inventory.Pip, Name: rocm.TorchPackage}
		part.BuildSystem = inventory.Prebuilt
	case q.by == logfacts.TensorFlow:
		part.Owner, part.BuildSystem = inventory.Package{Name: string(q.by)}, inventory.Prebuilt
	}

	switch q.by {
	case logfacts.RocBLAS:
		part = kernelDirOf(part, inventory.RocBLAS, held)
	case logfacts.Ollama:
		part = kernelDirOf(part, inventory.RocBLAS, held)
		if found.Application != nil {
			found.Application.Checks = part.Path
		}
	case logfacts.HipBLASLt:
		caller := part
		caller.Bundles = nil
		for i := range q.Machine.Devices {
			caller.Bundles = bundleOf(append(caller.Targets(), target.ID{Processor: q.SeenAs(i)})...)
		}
		found.Parts = append(found.Parts, caller)
		part = kernelDirOf(part, inventory.HipBLASLt, nil)
		part.Role = inventory.Optional
	}
	found.Parts = append(found.Parts, part)
	return found
}

// isInTorch reports whether what lacks the code comes with torch, whose wheels hold ROCm's libraries.
func (q *inquiry) isInTorch() bool {
	isElsewhere := q.path != "" && !rocm.InSiteDir(strings.ReplaceAll(q.path, `\`, "/"))
	isExtension := q.by == logfacts.Binary && rocm.IsPythonExtension(pathutil.BaseName(q.path))
	return q.Engine == logfacts.Torch && !isElsewhere && !isExtension
}

// fileName returns the name of the binary that lacks the code.
func (q *inquiry) fileName() string {
	switch {
	case q.by == logfacts.Binary && q.path != "":
		return pathutil.BaseName(q.path)
	case q.Engine == logfacts.GGML:
		return rocm.GGMLHIPLibrary
	case q.Engine == logfacts.Torch:
		return rocm.TorchHIPLibrary
	}
	return "program"
}

// kernelDirOf returns a library's kernel directory that lies beside a binary.
func kernelDirOf(part inventory.Part, kind inventory.SideKind, held []target.ID) inventory.Part {
	part.Path = path.Join(path.Dir(part.Path), strings.ToLower(string(kind)), "library")
	part.Loading, part.Side, part.Bundles = inventory.Module, &inventory.SideFiles{Kind: kind, Files: len(held)}, nil
	for _, id := range held {
		choice := inventory.Choice{Targets: []target.ID{id}, Bundles: bundleOf(id)}
		choice.Path = path.Join(part.Path, "TensileLibrary_lazy_"+id.String()+".dat")
		part.Side.Choices = append(part.Side.Choices, choice)
	}
	return part
}

// bundleOf returns a bundle whose code objects every release loads that knows their targets.
func bundleOf(ids ...target.ID) []inventory.Bundle {
	const widelyLoaded = 4
	bundle := inventory.Bundle{Container: inventory.Plain}
	for _, id := range ids {
		header := codeobject.Header{Format: codeobject.ELF, Target: id, Version: widelyLoaded, HSA: true}
		if id.Processor.IsGeneric() {
			header.Version, header.GenericVersion = rocm.GenericCodeObject, 1
		}
		bundle.Entries = append(bundle.Entries, inventory.Entry{Target: id, Size: 1, Header: header})
	}
	return []inventory.Bundle{bundle}
}
