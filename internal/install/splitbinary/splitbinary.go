// Package splitbinary finds the GPU code of split binaries.
//
// A split binary has had its offload bundles moved into kpack archives, one for each GPU, so that
// a user can install only the GPUs that they have. It keeps its own name in those archives, and
// search paths such as "../.kpack/blas_lib_@GFXARCH@.kpack". This package follows the search paths
// as the runtime would, and looks up each of the binary's bundles in each archive that it finds.
package splitbinary

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strconv"

	"github.com/gfxkit/gfxkit/internal/format/kpack"
	"github.com/gfxkit/gfxkit/internal/format/msgpack"
	"github.com/gfxkit/gfxkit/internal/install/ldso"
	"github.com/gfxkit/gfxkit/internal/install/scanfs"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/install/slimmed"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Options says which archives to read.
type Options struct {
	// Wants reports whether to read the archive whose name has this processor.
	Wants func(target.Processor) bool
	// ListAll reads every archive, whether the runtime would open it or not.
	ListAll bool
}

// Reader describes the split binaries and the kpack archives of one install.
type Reader struct {
	fsys *scanfs.FS
	env  scanfs.Env
	opts Options
	// referenced has the real names of the archives that the binaries so far would open.
	referenced map[string]bool
	// lostArchives is set if slimming deleted some that they would open.
	lostArchives bool
}

// NewReader returns a reader that records problems and skipped archives in fsys.
func NewReader(fsys *scanfs.FS, env scanfs.Env, opts Options) *Reader {
	return &Reader{fsys: fsys, env: env, opts: opts, referenced: map[string]bool{}}
}

// BinaryPart describes a split binary as a part, with one choice for each archive.
func (r *Reader) BinaryPart(binary *scope.File, role inventory.Role) inventory.Part {
	part := binary.Part(r.fsys, role)
	part.Loading = inventory.Linked
	ref, err := kpack.ParseRef(binary.Host().KpackRef)
	if err != nil {
		part.Damage = err.Error()
		r.fsys.AddPartProblem(binary.ReportName(), err)
		return part
	}

	search := r.searchPathOf(binary, ref)
	side := &inventory.SideFiles{
		Kind:     inventory.Kpack,
		Absent:   search.disabled,
		Variable: search.variable,
		Package:  binary.Scope.Packages.DeviceWheelForBinary(binary.Name),
	}
	side.Installed = binary.Scope.Packages.InstalledDeviceWheels(side.Package)
	if len(search.patterns) > 0 {
		side.Sought = r.fsys.Display(path.Clean(search.patterns[0]))
	}
	keys := bundleKeys(ref.KernelName, binary.Host().KpackBundles)
	for _, archive := range findArchives(binary.Scope.Root, search.patterns) {
		r.referenced[archive.realName] = true
		choice := r.choiceOf(archive, keys)
		side.Choices = append(side.Choices, choice)
		part.Bundles = scope.AppendBundles(part.Bundles, choice.Path, choice.Bundles)
	}
	for _, set := range slimmedSets(binary.Scope.Root, search.patterns) {
		set.Apply(side)
	}
	r.lostArchives = r.lostArchives || side.Slimmed != nil
	side.Files = len(side.Choices)
	part.Side = side
	return part
}

// bundleKeys returns the keys under which an archive holds a binary's bundles. There is at least one.
func bundleKeys(binaryName string, indexes []int) []string {
	if len(indexes) == 0 {
		indexes = []int{0}
	}
	var keys []string
	for _, index := range slices.Compact(slices.Sorted(slices.Values(indexes))) {
		keys = append(keys, binaryName+"#"+strconv.Itoa(index))
	}
	return keys
}

// choiceOf looks up the keys in an archive, unless its name shows that it is for a GPU that is not wanted.
func (r *Reader) choiceOf(archive archive, keys []string) inventory.Choice {
	choice := inventory.Choice{Path: r.fsys.Display(archive.realName)}
	if p := archive.target.Processor; p != "" {
		choice.Targets = []target.ID{archive.target}
		if !r.opts.ListAll && !r.opts.Wants(p) {
			choice.Unread = true
			return choice
		}
	}

	content := r.fsys.Read(archive.realName)
	if content.Kpack == nil {
		err := cmp.Or(content.Err, scanfs.ErrNoCode)
		choice.Damage = path.Base(archive.realName) + ": " + err.Error()
		r.fsys.AddPartProblem(archive.realName, err)
		// The runtime cannot open a truncated archive either. Any other error may be gfxkit's alone.
		if errors.Is(err, msgpack.ErrTruncated) {
			choice.Missing = keys
		}
		return choice
	}
	if choice.Targets == nil {
		choice.Targets = content.Kpack.Targets
	}
	for _, key := range keys {
		if bundle, ok := content.Kpack.Bundles[key]; ok {
			choice.Bundles = append(choice.Bundles, bundle)
		} else {
			choice.Missing = append(choice.Missing, key)
		}
	}
	return choice
}

// UnreferencedParts describes those of an install's archives that none of its binaries would open.
// Call it after [Reader.BinaryPart]. Consecutive archives in one directory form one part.
func (r *Reader) UnreferencedParts(archives []*ldso.Object) []inventory.Part {
	var parts []inventory.Part
	var firstOfPart []*scope.File
	for _, archive := range archives {
		file := archive.File
		if r.referenced[file.RealName] {
			continue
		}
		// Beside a split binary, it belongs to another library, which is not installed or not needed.
		if (len(r.referenced) > 0 || r.lostArchives) && !file.IsArg() && !r.opts.ListAll {
			r.fsys.Skip(file.Name, scanfs.SkipReason{Cause: scanfs.UnreferencedKpack})
			continue
		}
		if file.Content.Kpack == nil {
			r.fsys.AddProblem(file.RealName, file.Content.Err)
			continue
		}
		partPath := r.fsys.Display(path.Dir(file.Name))
		if file.IsArg() {
			partPath = r.fsys.Display(file.ReportName())
		}
		if len(parts) == 0 || parts[len(parts)-1].Path != partPath {
			firstOfPart = append(firstOfPart, file)
			parts = append(parts, inventory.Part{
				Path:    partPath,
				Role:    archive.Role,
				Loading: inventory.Module,
				Side:    &inventory.SideFiles{Kind: inventory.Kpack},
			})
		}
		r.addWholeArchive(&parts[len(parts)-1], file)
	}
	for i, file := range firstOfPart {
		for _, set := range slimmed.In(file.Scope.Root, path.Dir(file.Name)) {
			if set.Kind == inventory.Kpack && !file.IsArg() {
				set.Apply(parts[i].Side)
			}
		}
	}
	return parts
}

// addWholeArchive adds a choice with every bundle of an archive to a part.
func (r *Reader) addWholeArchive(part *inventory.Part, archive *scope.File) {
	contents := archive.Content.Kpack
	choice := inventory.Choice{Path: r.fsys.Display(archive.ReportName()), Targets: contents.Targets}
	for _, key := range slices.Sorted(maps.Keys(contents.Bundles)) {
		choice.Bundles = append(choice.Bundles, contents.Bundles[key])
	}
	part.Size += r.fsys.Size(archive.RealName)
	part.Bundles = scope.AppendBundles(part.Bundles, choice.Path, choice.Bundles)
	part.Side.Files++
	part.Side.Choices = append(part.Side.Choices, choice)
}
