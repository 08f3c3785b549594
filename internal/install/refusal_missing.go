package install

import (
	"cmp"
	"path"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/sif"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/owners"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// librariesNotFound returns the binaries that lack libraries on a system that is complete:
// this machine, or an image. A package or an archive gets its libraries where it is installed.
func (d describer) librariesNotFound(loads []*load) []inventory.Refusal {
	found := make([][]inventory.Refusal, len(loads))
	var programWorks, libraryWorks bool
	for i, l := range loads {
		if d.isOnCompleteSystem(l) {
			found[i] = d.lackingLibraries(l)
		}
		if len(found[i]) == 0 {
			programWorks = programWorks || l.isProgram() || l.opener != nil
			libraryWorks = libraryWorks || l.file().Scope.Kind != scope.Default
		}
	}
	for i, l := range loads {
		if len(found[i]) == 0 || l.isAskedFor() || d.assigner.ByRule(l.file().Name) != "" {
			continue
		}
		pythonWorks := l.file().Scope.Kind == scope.Python && libraryWorks
		isLeftOver := !l.isProgram() && (programWorks || pythonWorks)
		for r := range found[i] {
			switch refusal := &found[i][r]; {
			case isLeftOver: // nothing loads it, as when an image keeps only a part of ROCm
				refusal.Unsure = true
			case (programWorks || libraryWorks) && !slices.ContainsFunc(refusal.Libraries, leadsToGPU):
				refusal.Role = inventory.Optional // it is a tool that the rest does without
			}
		}
	}
	return slices.Concat(found...)
}

// isAskedFor reports whether a load is more than a binary that a walk happened to meet.
func (l *load) isAskedFor() bool { return l.file().IsArg() || l.opener != nil || l.isImported() }

func leadsToGPU(library inventory.MissingLibrary) bool {
	key := rocm.LibraryKey(library.Name)
	return key == rocm.HIPKey || rocm.IsGPULibrary(key)
}

func (d describer) isOnCompleteSystem(l *load) bool {
	root := l.file().Scope.Root
	if root.Host && !d.opts.SameHost || root.Fallback != nil {
		return false
	}
	return l.linker().IsExact(l.file())
}

// lackingLibraries returns a refusal for each binary of a load that lacks libraries.
func (d describer) lackingLibraries(l *load) []inventory.Refusal {
	onHost := l.file().Scope.Root.Host
	opts := l.traceOptions()
	opts.Alone = l.isProgram()
	var trace *ldso.Trace
	if opts.Alone {
		trace = l.linker().Trace(l.object, opts)
	} else {
		trace = l.trace()
	}
	if !slices.ContainsFunc(trace.Nodes, func(node *ldso.Node) bool { return len(node.Lacks) > 0 }) {
		return nil
	}
	unsure := d.mayHaveLauncher(l.process.Objects[0].File)
	if opts.Alone && (unsure || !onHost) { // the launcher would point to the software's own files
		opts.Alone = false
		trace = l.trace()
	}
	if !l.isProgram() && d.reliesOnItsHost(l, trace) {
		return nil
	}

	places := d.libraryPlaces(l.file())
	dirs, stillLacking := findLibraryDirs(l, trace, opts, places)
	if !onHost {
		// An image's entry point or its shell's profile can add any directory, and others can be mounted.
		unsure = unsure || len(dirs) > 0 || d.fsys.ArgOf(l.file().Scope.Root.Dir) == "" || expectsMounts(l)
	}
	setting, _ := d.env.Lookup(l.file().Scope.Root, rocm.EnvLibraryPath)
	absent := d.librariesOf(l, stillLacking.Nodes, places)

	var refusals []inventory.Refusal
	for _, node := range trace.Nodes {
		libraries := d.librariesOf(l, []*ldso.Node{node}, places)
		if len(libraries) == 0 {
			continue
		}
		refusal := d.refuse(inventory.LibraryNotFound, l, node)
		i := slices.IndexFunc(refusals, func(other inventory.Refusal) bool { return other.Path == refusal.Path })
		if i < 0 {
			refusal.Local, refusal.Unsure, refusal.Setting, refusal.LibraryDirs = onHost, unsure, setting, dirs
			i, refusals = len(refusals), append(refusals, refusal)
		}
		refusals[i].Libraries = addLibraries(refusals[i].Libraries, libraries...)
	}
	markAbsent(refusals, absent)
	return refusals
}

// markAbsent records the libraries that no directory supplies. Those that only
// come to light with the directories added go to the first refusal.
func markAbsent(refusals []inventory.Refusal, absent []inventory.MissingLibrary) {
	for _, library := range absent {
		isListed := false
		for i := range refusals {
			if refusal := &refusals[i]; hasLibrary(refusal.Libraries, library.Name) {
				refusal.Absent, isListed = append(refusal.Absent, library.Name), true
			}
		}
		if !isListed && len(refusals) > 0 {
			refusals[0].Libraries = append(refusals[0].Libraries, library)
			refusals[0].Absent = append(refusals[0].Absent, library.Name)
		}
	}
}

func hasLibrary(libraries []inventory.MissingLibrary, name string) bool {
	return slices.ContainsFunc(libraries, func(library inventory.MissingLibrary) bool { return library.Name == name })
}

func addLibraries(to []inventory.MissingLibrary, libraries ...inventory.MissingLibrary) []inventory.MissingLibrary {
	for _, library := range libraries {
		if !hasLibrary(to, library.Name) {
			to = append(to, library)
		}
	}
	return to
}

// librariesOf describes what some nodes lack, as far as that surely keeps the software from the GPU.
func (d describer) librariesOf(l *load, nodes []*ldso.Node, places []string) []inventory.MissingLibrary {
	var libraries []inventory.MissingLibrary
	finder := owners.New(d.fsys)
	for _, node := range nodes {
		for _, name := range node.Lacks {
			role := cmp.Or(d.assigner.ByRule(path.Join(path.Dir(node.File.Name), name)), l.object.Role)
			if role == inventory.Ignored || !l.failsWithout(node, rocm.LibraryKey(name)) {
				continue
			}
			neededBy := d.fsys.Display(node.File.ReportName())
			library := inventory.MissingLibrary{Name: name, NeededBy: neededBy, Role: role}
			other := l.linker().OtherMajor(node, name, places)
			if other != "" {
				library.Found = d.fsys.Display(other)
			}
			if d.opts.Owners {
				missing := ldso.Missing{Name: name, NeededBy: &ldso.Object{File: node.File}, OtherMajor: other}
				library.Package = finder.Supplier(missing)
			}
			libraries = addLibraries(libraries, library)
		}
	}
	return libraries
}

// failsWithout reports whether the lack of a library, given by its key, is sure to matter to a load.
func (l *load) failsWithout(node *ldso.Node, key string) bool {
	switch {
	case rocm.CUDAKeys.Match(key) && !l.file().Scope.Root.Host: // a container runtime adds NVIDIA's driver
		return false
	case l.isProgram(), rocm.IsROCmLibrary(key):
		return true
	case !rocm.IsSystemLibrary(key):
		return false
	}
	// Packages have optional extensions, such as one for each version of FFmpeg, and the
	// program that links a library may bring the rest. So only what leads to the GPU counts.
	isOpened := l.opener != nil || l.isImported()
	for ; node != nil; node = node.Parent {
		if rocm.IsROCmLibrary(node.File.Key()) || isOpened && usesGPU(node.File) {
			return true
		}
	}
	return false
}

// reliesOnItsHost reports whether a library is made for a program or an environment that the scan did not see.
// That one would have loaded libraries of its own, and may bring ROCm too.
func (d describer) reliesOnItsHost(l *load, trace *ldso.Trace) bool {
	file := l.file()
	site, _ := file.Scope.Packages.Locate(file.Name)
	isInstalled := rocm.IsSiteDir(site)
	isForPython := site != "" || rocm.IsPythonExtension(file.Name)
	if l.opener == nil && !isInstalled && isForPython {
		return true
	}
	isOfItsHost := func(name string) bool {
		key := rocm.LibraryKey(name)
		if rocm.IsSystemLibrary(key) {
			return isInstalled && d.fsys.ArgOf(site) == "" // a package that was not read may load it first
		}
		return !rocm.IsROCmLibrary(key)
	}
	return slices.ContainsFunc(trace.Nodes, func(node *ldso.Node) bool {
		return slices.ContainsFunc(node.Lacks, isOfItsHost)
	})
}

// findLibraryDirs returns the directories to add to the library path, and the trace with them added.
func findLibraryDirs(l *load, trace *ldso.Trace, opts ldso.TraceOptions, places []string) ([]string, *ldso.Trace) {
	for {
		dir := nextLibraryDir(l, trace, places)
		if dir == "" || slices.Contains(opts.LibraryDirs, dir) {
			return opts.LibraryDirs, trace
		}
		opts.LibraryDirs = append(opts.LibraryDirs, dir)
		trace = l.linker().Trace(l.object, opts)
	}
}

func nextLibraryDir(l *load, trace *ldso.Trace, places []string) string {
	for _, node := range trace.Nodes {
		for _, name := range node.Lacks {
			if !l.failsWithout(node, rocm.LibraryKey(name)) {
				continue
			}
			if dir := l.linker().Locate(node.File, name, places); dir != "" {
				return dir
			}
		}
	}
	return ""
}

// libraryPlaces returns the directories in which a binary's libraries usually lie, in the order to try them.
func (d describer) libraryPlaces(binary *scope.File) []string {
	root, own := binary.Scope.Root, path.Dir(binary.RealName)
	prefixes := sliceutil.AppendUnique(nil, own, path.Dir(own), binary.Scope.Dir)
	for _, variable := range rocm.PrefixVariables() {
		prefixes = append(prefixes, d.env.Paths(root, variable)...)
	}
	for _, pattern := range rocm.LibraryPlaces() {
		matches := root.Glob(root.Dir, pattern)
		slices.Reverse(matches) // the newest release first
		prefixes = append(prefixes, matches...)
	}
	places := []string{own}
	for _, prefix := range prefixes {
		for _, pattern := range rocm.LibraryDirsOfPrefix() {
			places = sliceutil.AppendUnique(places, root.Glob(prefix, pattern)...)
		}
	}
	return places
}

// expectsMounts reports whether an image shows that it gets libraries from the machine that runs it.
func expectsMounts(l *load) bool {
	root := l.file().Scope.Root
	isApptainer := root.Exists(root.Abs(sif.MetadataDir)) // apptainer --rocm mounts the machine's ROCm
	isEmpty := func(dir string) bool { return len(root.List(dir)) == 0 }
	return isApptainer || slices.ContainsFunc(l.linker().LibraryPath(l.file()), isEmpty)
}
