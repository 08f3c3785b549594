package install

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

const archPlaceholder = "@GFXARCH@"

// kpackArchive is an archive that a split binary would open. Its target is zero unless its name gives one.
type kpackArchive struct {
	name   string
	target target.ID
}

// splitPart describes a binary whose code lives in kpack archives, and notes those in used.
func (s *scanner) splitPart(m *member, used map[string]bool) inventory.Part {
	part := s.filePart(m.item, m.role)
	part.Loading = inventory.Linked
	ref, err := filescan.ParseKpackRef(m.file.Host.KpackRef)
	if err != nil {
		part.Damage = err.Error()
		s.addProblem(s.nameOf(m.item), err, true)
		return part
	}
	side := &inventory.SideFiles{Kind: inventory.Kpack, Package: devicePackage(m.scope, m.name, true)}
	part.Side = side
	places := s.kpackPlaces(m.item, ref, side)
	if len(places) > 0 {
		side.Sought = s.display(path.Clean(places[0]))
	}
	for _, archive := range findArchives(m.scope.root, places) {
		used[archive.name] = true
		side.Files++
		choice := inventory.Choice{Path: s.display(archive.name)}
		if archive.target.Processor != "" {
			choice.Targets = []target.ID{archive.target}
			choice.Unread = !s.opts.Wants(archive.target.Processor) && !s.opts.AllFiles
		}
		if !choice.Unread {
			s.readArchive(&choice, archive.name, ref.KernelName, m.file.Host.KpackBundles)
			part.Bundles = append(part.Bundles, choice.Bundles...)
		}
		side.Choices = append(side.Choices, choice)
	}
	return part
}

// kpackPlaces returns the patterns of the archives that the runtime would try, in order.
func (s *scanner) kpackPlaces(it *item, ref filescan.KpackRef, side *inventory.SideFiles) []string {
	r := it.scope.root
	if value, _ := s.getenv(r, "ROCM_KPACK_DISABLE"); value != "" && value[0] != '0' && !s.opts.AllFiles {
		side.Variable, side.Absent = "ROCM_KPACK_DISABLE", true
		return nil
	}
	if places := s.pathVariable(r, "ROCM_KPACK_PATH"); len(places) > 0 {
		side.Variable = "ROCM_KPACK_PATH"
		return places
	}
	places := s.pathVariable(r, "ROCM_KPACK_PATH_PREFIX")
	for _, place := range ref.SearchPaths {
		place = strings.ReplaceAll(place, `\`, "/")
		// Early builds name a manifest, whose archives lie beside it under its own stem.
		if stem, ok := strings.CutSuffix(place, ".kpm"); ok {
			place = stem + "_" + archPlaceholder + ".kpack"
		}
		if path.IsAbs(place) {
			places = append(places, s.nameIn(r, place)...)
			continue
		}
		for _, from := range slices.Compact([]string{path.Dir(it.real), path.Dir(it.name)}) {
			places = append(places, strings.TrimSuffix(from, "/")+"/"+place)
		}
	}
	return places
}

func findArchives(from *sysroot.Root, places []string) (archives []kpackArchive) {
	for _, place := range places {
		r := from.For(place)
		add := func(name string, id target.ID) {
			if name = r.Find(name, vfs.Regular); name != "" && !slices.ContainsFunc(archives, func(a kpackArchive) bool { return a.name == name }) {
				archives = append(archives, kpackArchive{name, id})
			}
		}
		before, after, expands := strings.Cut(place, archPlaceholder)
		if !expands {
			add(place, target.ID{})
			continue
		}
		dir, prefix := path.Split(before)
		suffix, _, _ := strings.Cut(after, "/")
		for _, entry := range r.List(strings.TrimSuffix(dir, "/")) {
			text, hasPrefix := strings.CutPrefix(entry.Name, prefix)
			text, hasSuffix := strings.CutSuffix(text, suffix)
			if id, err := target.ParseID(text); hasPrefix && hasSuffix && err == nil && strings.HasPrefix(text, "gfx") {
				add(strings.ReplaceAll(place, archPlaceholder, text), id)
			} else if hasPrefix && hasSuffix && strings.HasPrefix(text, "gfx") { // a family, such as gfx110X
				add(strings.ReplaceAll(place, archPlaceholder, text), target.ID{})
			}
		}
	}
	return archives
}

// readArchive looks up each of a binary's bundles in an archive.
func (s *scanner) readArchive(choice *inventory.Choice, name, binary string, indexes []int) {
	file := s.read(name)
	if file.Kpack == nil {
		err := cmp.Or(file.Err, errNoCode)
		choice.Damage = path.Base(name) + ": " + err.Error()
		s.addProblem(name, err, true)
		return
	}
	if choice.Targets == nil {
		choice.Targets = file.Kpack.Targets
	}
	if len(indexes) == 0 {
		indexes = []int{0}
	}
	for _, index := range slices.Compact(slices.Sorted(slices.Values(indexes))) {
		key := binary + "#" + strconv.Itoa(index)
		if bundle, ok := file.Kpack.Bundles[key]; ok {
			choice.Bundles = append(choice.Bundles, bundle)
		} else {
			choice.Missing = append(choice.Missing, key)
		}
	}
}

// archiveParts describes the archives that no binary of the install refers to, one part a folder.
// Beside a split binary they are another library's, which is not installed or not needed.
func (s *scanner) archiveParts(archives []*member, used map[string]bool) (parts []inventory.Part) {
	for _, m := range archives {
		if used[m.real] {
			continue
		}
		if len(used) > 0 && !m.named && !s.opts.AllFiles {
			s.addSkipped(m.name, "a kpack archive that no binary here refers to")
			continue
		}
		name := s.display(path.Dir(m.name))
		if m.named {
			name = s.pathOf(m.item)
		}
		if len(parts) == 0 || parts[len(parts)-1].Path != name {
			parts = append(parts, inventory.Part{Path: name, Role: m.role, Loading: inventory.Module, Side: &inventory.SideFiles{Kind: inventory.Kpack}})
		}
		part := &parts[len(parts)-1]
		choice := inventory.Choice{Path: s.pathOf(m.item), Targets: m.file.Kpack.Targets}
		for _, key := range slices.Sorted(maps.Keys(m.file.Kpack.Bundles)) {
			choice.Bundles = append(choice.Bundles, m.file.Kpack.Bundles[key])
		}
		part.Size += s.size(m.real)
		part.Bundles = append(part.Bundles, choice.Bundles...)
		part.Side.Files, part.Side.Choices = part.Side.Files+1, append(part.Side.Choices, choice)
	}
	return parts
}

// devicePackages maps the folder of a host wheel to the wheels that hold each GPU's share of it.
var devicePackages = [...]struct {
	folder            patterns
	host, device      string
	onlySplitBinaries bool
}{
	{"_rocm_sdk_*", "rocm_sdk_libraries", "rocm-sdk-device-", false},
	{"torch", "torch", "amd-torch-device-", true},
	{"torchvision", "torchvision", "amd-torchvision-device-", true},
}

// devicePackage returns the package, with its version if that is known, that adds a GPU to a file or folder.
func devicePackage(in *scope, name string, split bool) string {
	elements := strings.Split(name, "/")
	for _, element := range slices.Backward(elements) {
		for _, row := range devicePackages {
			// Before wheels were split, the libraries' folder had a family of GPUs in its name.
			if !row.folder.match(element) || !split && (row.onlySplitBinaries || strings.Contains(element, "gfx")) {
				continue
			}
			if version := in.distribution(row.host); version != "" {
				return row.device + archPlaceholder + "==" + version
			}
			return row.device + archPlaceholder
		}
	}
	return ""
}
