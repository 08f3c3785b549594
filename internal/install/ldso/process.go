package ldso

import (
	"cmp"
	"slices"

	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
)

// Process is one binary with all that it would load.
type Process struct {
	// Objects are in the order of loading, so the binary itself is first. HIP's runtime is in HIP instead.
	Objects []*Object
	HIP     HIP
	// Missing lists the libraries that were not found and that could hold GPU code.
	Missing []Missing

	linker *Linker
}

// Object is a file as loaded into one process.
type Object struct {
	File *scope.File
	// Loads are the objects that it depends on, and its plugins.
	Loads []*Object
	// Role says how much the process depends on it. It is left for package roles to set.
	Role inventory.Role
	// IsPlugin is set if dlopen is what brings it into the process.
	IsPlugin bool

	// inherited are the search directories that it got from the objects that led to it.
	inherited []string
}

// Missing is a library that an object needs and that was not found.
type Missing struct {
	Name     string
	NeededBy *Object
	// OtherMajor is the name of the same library in another major version, if there is one.
	OtherMajor string
	// Framework is set if only that framework's CUDA build has the library, and its ROCm build is installed.
	Framework *rocm.Framework
}

// HIP is what some binaries ask of HIP's runtime, and the one that they get.
type HIP struct {
	// Library is nil if no runtime was found.
	Library *scope.File
	// LinkedMajor is the major version in the name that they ask for, or 0.
	LinkedMajor int
	// AtLeast is the highest symbol version that they need.
	AtLeast inventory.Version
	// OtherMajor is the name of a runtime of another major version, if the right one was not found.
	OtherMajor string
}

// Merge adds what other binaries ask for. Where both have an answer, h keeps its own.
func (h *HIP) Merge(other HIP) {
	h.Library = cmp.Or(h.Library, other.Library)
	h.LinkedMajor = cmp.Or(h.LinkedMajor, other.LinkedMajor)
	h.OtherMajor = cmp.Or(h.OtherMajor, other.OtherMajor)
	h.require(other.AtLeast)
}

func (h *HIP) require(version inventory.Version) {
	if version.Compare(h.AtLeast) > 0 {
		h.AtLeast = version
	}
}

// Load follows a binary's dependencies breadth first, as the dynamic linker does.
func (l *Linker) Load(main *scope.File) *Process {
	first := &Object{File: main}
	process := &Process{Objects: []*Object{first}, linker: l}
	state := loading{
		linker:  l,
		main:    main,
		process: process,
		byName:  map[string]*Object{},
		byFile:  map[*scope.File]*Object{main: first},
	}
	for i := 0; i < len(process.Objects) && !l.fsys.Cancelled(); i++ {
		state.link(process.Objects[i])
	}
	return process
}

// loading is the state of one call of [Linker.Load].
type loading struct {
	linker  *Linker
	main    *scope.File
	process *Process
	// byName has the names that were found: all who need one get what the first got.
	// The value is nil for HIP's runtime.
	byName map[string]*Object
	byFile map[*scope.File]*Object
}

// link adds the direct dependencies and the plugins of an object to the process.
func (s *loading) link(object *Object) {
	host := object.File.Host()
	if host == nil || object.File.IsHIP() {
		return
	}
	s.process.HIP.require(host.NeedsHIP)
	if host.Soname != "" {
		s.byName[host.Soname] = object
	}
	search := s.linker.searchPathOf(object.File, object.inherited)
	for _, name := range host.Needed {
		s.linkNeeded(object, name, search)
	}
	if s.linker.opts.NoDeps {
		return
	}
	plugins, dirs := s.linker.pluginsOf(object.File, s.main)
	for _, plugin := range plugins {
		isNew := s.byFile[plugin] == nil
		if added := s.add(object, plugin, slices.Concat(dirs, search.inherited)); isNew {
			added.IsPlugin = true
		}
	}
}

func (s *loading) linkNeeded(by *Object, name string, search searchPath) {
	if loaded, ok := s.byName[name]; ok {
		if loaded != nil {
			by.Loads = append(by.Loads, loaded)
		}
		return
	}
	switch key := rocm.LibraryKey(name); {
	case key == rocm.HIPKey:
		s.byName[name] = nil
		s.linkHIP(by, name, search)
	case s.linker.opts.NoDeps:
		if file := s.linker.nearestKnown(by.File, name); file != nil {
			s.byName[name] = s.add(by, file, search.inherited)
		}
	case !rocm.IsBasicLibrary(key):
		if file := s.linker.find(by.File, name, search); file != nil {
			s.byName[name] = s.add(by, file, search.inherited)
		} else if framework := s.linker.otherBuildOf(by.File, key); framework != nil {
			s.process.Missing = append(s.process.Missing, Missing{Name: name, NeededBy: by, Framework: framework})
		} else if s.couldHoldCode(key, by.File) {
			other, _ := s.linker.findOtherMajor(by.File, name, search)
			s.process.Missing = append(s.process.Missing, Missing{Name: name, NeededBy: by, OtherMajor: other})
		}
	}
}

// add records that an object loads a file, and returns the file's object.
func (s *loading) add(by *Object, file *scope.File, inherited []string) *Object {
	object := s.byFile[file]
	if object == nil {
		object = &Object{File: file, inherited: inherited}
		s.byFile[file] = object
		s.process.Objects = append(s.process.Objects, object)
	}
	by.Loads = append(by.Loads, object)
	return object
}

func (s *loading) linkHIP(by *Object, name string, search searchPath) {
	hip := &s.process.HIP
	hip.LinkedMajor = cmp.Or(hip.LinkedMajor, rocm.HIPMajor(name))
	if s.linker.opts.NoRuntime {
		return
	}
	if library := s.linker.find(by.File, name, search); library != nil {
		hip.Library = cmp.Or(hip.Library, library)
		return
	}
	other, onHost := s.linker.findOtherMajor(by.File, name, search)
	hip.OtherMajor = other
	// What this machine happens to have says nothing about the one that the software is meant for.
	if other != "" && !onHost && !s.linker.opts.NoDeps {
		s.process.Missing = append(s.process.Missing, Missing{Name: name, NeededBy: by, OtherMajor: other})
	}
}

// couldHoldCode decides whether a library that was not found bears on the verdict. One that is not
// known does, unless the binary that needs it has nothing to do with GPUs and was only met in a walk.
func (s *loading) couldHoldCode(key string, by *scope.File) bool {
	if rocm.IsHostLibrary(key) {
		return false
	}
	if rocm.IsGPULibrary(key) || by.HasCode() || by.Needs(rocm.HIPKey) || s.main.IsArg() {
		return true
	}
	// A program with a search path of its own is meant to come with its libraries.
	host := s.main.Host()
	hasOwnPath := len(host.RPath) > 0 || len(host.RunPath) > 0
	return by == s.main && host.Program && hasOwnPath && s.main.Scope.Kind != scope.Python
}
