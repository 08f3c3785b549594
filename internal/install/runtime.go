package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
)

// runtimeDirs are the places of the HIP library below a folder that is said to hold one.
var runtimeDirs = [...]string{
	".", "lib", "lib64", "bin", "lib/*-linux-gnu", "usr/lib/*-linux-gnu", "usr/lib64", "usr/lib", "opt/rocm/lib", "opt/rocm-*/lib",
	"torch/lib", "_rocm_sdk_core/[lb]i[bn]", "lib/python*/site-packages/torch/lib", "lib/python*/site-packages/_rocm_sdk_core/lib",
	"Lib/site-packages/_rocm_sdk_core/bin",
}

// FindRuntime describes the HIP runtime at a path: the library itself (libamdhip64), or a
// folder that holds one, such as /opt/rocm or a Python environment.
func FindRuntime(osPath string) (inventory.Runtime, error) {
	disk := vfs.NewDisk(filescan.Options{})
	given, err := disk.Name(osPath)
	if err != nil {
		return inventory.Runtime{}, err
	}
	s := newScanner(context.Background(), Input{FS: disk, Host: true}, Options{})
	r, name := s.top.Locate(given)
	target, entry, err := r.Resolve(name)
	if err != nil {
		return inventory.Runtime{}, err
	}
	s.aliases[target] = given
	if entry.Type == vfs.Dir {
		if name = runtimeBelow(r, target); name == "" {
			return inventory.Runtime{}, errors.New("holds no HIP runtime (libamdhip64.so or amdhip64.dll)")
		}
		r, name = r.Locate(name)
	}
	it := s.open(s.scopeAround(r, name), path.Dir(name), path.Base(name), false)
	switch {
	case it != nil && it.file.Err != nil:
		return inventory.Runtime{}, fmt.Errorf("%s: %w", path.Base(it.real), it.file.Err)
	case it == nil || it.file.Host == nil || it.key() != hipKey && libraryKey(it.real) != hipKey:
		return inventory.Runtime{}, errors.New("is not a HIP runtime (libamdhip64.so or amdhip64.dll)")
	}
	return s.describeRuntime(it), nil
}

func runtimeBelow(r *sysroot.Root, top string) string {
	for _, pattern := range runtimeDirs {
		for _, dir := range r.Glob(top, pattern) {
			if name := runtimeIn(r, dir); name != "" {
				return path.Join(dir, name)
			}
		}
	}
	return ""
}

// runtimeIn returns the name of the HIP library in a folder: of several, the highest major version.
func runtimeIn(r *sysroot.Root, dir string) (best string) {
	for _, entry := range r.List(dir) {
		if name := entry.Name; strings.Contains(name, hipKey) && isLibraryName(name) && libraryKey(name) == hipKey &&
			(best == "" || hipMajor(name) > hipMajor(best)) && r.Find(dir+"/"+name, vfs.Regular) != "" {
			best = name
		}
	}
	return best
}

// runtimeOf describes the runtime that a group loads, or what is known of the one that it asks for.
func (g *grouping) runtimeOf(gr *group) inventory.Runtime {
	var runtime inventory.Runtime
	switch torch := g.torchOf(gr.scope); {
	case gr.runtime != nil:
		runtime = g.describeRuntime(gr.runtime)
	case gr.scope.kind == rocmRelease:
		runtime = g.askClues(gr.scope, gr.scope.dir+"/lib/libamdhip64.so", gr.linkedMajor)
	case !torch.rocm.IsZero() || !torch.hip.IsZero():
		if found := (clue{torch.rocm, torch.hip, ""}); found.agrees(gr.linkedMajor) {
			runtime = inventory.Runtime{ROCm: torch.rocm, HIP: torch.hip, Source: "the version that torch was built for"}
		}
	}
	runtime.LinkedMajor = cmp.Or(gr.linkedMajor, runtime.LinkedMajor)
	if gr.atLeast.Compare(runtime.AtLeast) > 0 {
		runtime.AtLeast = gr.atLeast
	}
	if gr.runtime == nil && gr.otherMajor != "" {
		runtime.OtherMajor = g.display(gr.otherMajor)
	}
	return runtime
}

func (s *scanner) describeRuntime(it *item) inventory.Runtime {
	host := cmp.Or(it.file.Host, &filescan.Host{})
	major := cmp.Or(hipMajor(host.Soname), hipMajor(it.real), hipMajor(it.name), host.DefinesHIP.Major)
	r := it.scope.root.For(it.real)
	in := it.scope
	if site, _ := in.site(it.name); site == "" {
		in = s.scopeAround(r, it.real)
	}
	// A wheel's files can be links into a store, and their neighbours are then beside the link.
	name := it.real
	if libraryKey(name) != hipKey || in == it.scope && in.kind == python && !sysroot.Within(name, in.dir) {
		name = it.name
	}
	runtime := s.askClues(in, name, major)
	runtime.Path, runtime.LinkedMajor, runtime.AtLeast = s.display(it.real), major, host.DefinesHIP
	if runtime.Source == "" {
		runtime.Source = "its symbol versions, which give only a lower bound"
	}
	markDebian(&runtime, r, it.real)
	return runtime
}

// clue is what one source says about a runtime's version.
type clue struct {
	rocm, hip inventory.Version
	source    string
}

// agrees reports whether a clue can be about a runtime of this major version.
func (c clue) agrees(major int) bool {
	const partedAt, partedHIP = 10, 7 // ROCm 10 carries HIP 7
	return major == 0 || (c.hip.IsZero() || c.hip.Major == major) &&
		(c.rocm.IsZero() || c.rocm.Major == major || c.rocm.Major >= partedAt && major >= partedHIP)
}

// askClues takes each version from the best clue that gives it.
func (s *scanner) askClues(in *scope, library string, major int) inventory.Runtime {
	r, top := in.root.For(library), path.Dir(path.Dir(library))
	version := func(text string) inventory.Version {
		v, _ := inventory.ParseVersion(text)
		return v
	}
	hipFile := func(name string) clue {
		values := assignments(r.Content(path.Join(top, name)).Text)
		return clue{hip: version(values["HIP_VERSION_MAJOR"] + "." + values["HIP_VERSION_MINOR"]), source: name}
	}
	_, inName, _ := strings.Cut(path.Base(library), ".so.")
	clues := []clue{{hip: version(inName), source: "the library's file name"}}
	switch _, pkg := in.site(library); pkg {
	case "torch":
		torch := s.torchOf(in)
		clues = append(clues, clue{torch.rocm, torch.hip, "torch's version"})
	case "_rocm_sdk_core":
		clues = append(clues, clue{rocm: version(in.distribution("rocm_sdk_core")), source: "the version of rocm-sdk-core"})
	}
	clues = append(clues,
		clue{rocm: version(r.Content(top + "/.info/version").Text), source: ".info/version"},
		hipFile("share/hip/version"), hipFile("bin/.hipVersion"),
		clue{rocm: releaseInName(top), source: "the folder's name"})

	var runtime inventory.Runtime
	var sources []string
	for _, c := range clues {
		newROCm, newHIP := runtime.ROCm.IsZero() && !c.rocm.IsZero(), runtime.HIP.IsZero() && !c.hip.IsZero()
		// Below 7 the two numbers are equal, so a release that differs describes another library.
		stale := newROCm && runtime.HIP.Major > 0 && runtime.HIP.Major < 7 && c.rocm != runtime.HIP
		if (newROCm || newHIP) && !stale && c.agrees(major) {
			runtime.ROCm, runtime.HIP = cmp.Or(runtime.ROCm, c.rocm), cmp.Or(runtime.HIP, c.hip)
			sources = append(sources, c.source)
		}
	}
	if len(sources) == 0 {
		if c := hsaClue(r, path.Dir(library)); !c.hip.IsZero() && c.agrees(major) {
			runtime.HIP, sources = c.hip, []string{c.source}
		}
	}
	runtime.Source = strings.Join(sources, " and ")
	return runtime
}

// hsaClue goes by the HSA runtime beside the HIP library, for the numbers that only one release had.
func hsaClue(r *sysroot.Root, dir string) clue {
	releases := map[string]inventory.Version{
		"5": {Major: 5, Minor: 2}, "11": {Major: 5, Minor: 7}, "12": {Major: 6}, "13": {Major: 6, Minor: 1}, "15": {Major: 6, Minor: 4},
	}
	for _, name := range r.Glob(dir, "libhsa-runtime64.so.1.*") {
		number, _, _ := strings.Cut(strings.TrimPrefix(path.Base(name), "libhsa-runtime64.so.1."), ".")
		return clue{hip: releases[number], source: "the name of libhsa-runtime64 beside it"}
	}
	return clue{}
}

// releaseInName reads the version of a folder such as /opt/rocm-6.3.3 or, on Windows, ROCm/6.2.
func releaseInName(dir string) inventory.Version {
	text, ok := strings.CutPrefix(path.Base(dir), "rocm-")
	if !ok && path.Base(path.Dir(dir)) != "ROCm" {
		return inventory.Version{}
	}
	version, _ := inventory.ParseVersion(text)
	return version
}

// markDebian notes a build from Debian's packages, and the patch that they had in HIP 5.
// The library has no marker for either, and only Debian and its offspring use this folder.
func markDebian(runtime *inventory.Runtime, r *sysroot.Root, library string) {
	dir := path.Dir(library)
	top, inLib := strings.CutSuffix(path.Dir(dir), "/usr/lib")
	runtime.Debian = inLib && strings.HasSuffix(dir, "-linux-gnu")
	if !runtime.Debian || runtime.HIP.Major != 5 {
		return
	}
	runtime.Patched = runtime.HIP.Minor > 2
	if runtime.HIP.Minor == 2 {
		const firstPatched = 11
		_, revision, _ := strings.Cut(r.Content(top+"/var/lib/dpkg/status").Text, "Version: 5.2.3-")
		digits := revision[:len(revision)-len(strings.TrimLeft(revision, "0123456789"))]
		number, _ := strconv.Atoi(digits)
		runtime.Patched = number >= firstPatched
	}
}
