package filescan

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/aks2"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

const aks2Ext = ".aks2"

// IsFamilySample reports whether a file is an AKS2 archive of the main kernel in a family's pack, such as
// amd-gfx11xx. Those archives show which members of the family were built. See [File.FamilyMembers].
func IsFamilySample(name string) bool {
	if path.Ext(name) != aks2Ext {
		return false
	}
	kernelDir := path.Dir(name)
	packDir := path.Dir(path.Dir(kernelDir))
	return path.Base(kernelDir) == rocm.PackSampleKernel && strings.HasSuffix(packDir, rocm.PackWildcard)
}

// readAKS2 reads an archive's images only for a listing: they are costly to decompress, and no verdict needs them.
func readAKS2(f *File, file sideFile) error {
	if file.opts.purpose() == forVerdict {
		if IsFamilySample(file.name) {
			f.FamilyMembers = readFamilyMembers(file)
		}
		return nil
	}
	if err := readAKS2Images(f, file); err != nil {
		return fmt.Errorf("corrupt AKS2 archive: %w", err)
	}
	return nil
}

// readFamilyMembers returns nil for a corrupt archive. The verdict then says that the members are not known.
func readFamilyMembers(file sideFile) []target.Processor {
	archive, err := aks2.ReadDirectory(file.contents)
	if err != nil {
		return nil
	}
	var members []target.Processor
	for image, err := range archive.Images() {
		if err != nil {
			return nil
		}
		if image.Compiled() {
			members = appendProcessor(members, processorOfImage(image.Name))
		}
	}
	return members
}

func readAKS2Images(f *File, file sideFile) error {
	archive, err := aks2.ReadAll(file.contents)
	if err != nil {
		return err
	}
	for image, err := range archive.Images() {
		if err != nil {
			return err
		}
		if !image.Compiled() {
			continue
		}
		f.FamilyMembers = appendProcessor(f.FamilyMembers, processorOfImage(image.Name))
		code, err := archive.Code(image)
		if err != nil {
			return err
		}
		entry := inventory.Entry{Size: image.Size}
		if err := readStreamedCode(&entry, bytes.NewReader(code), file.opts); err != nil {
			return err
		}
		entry.Target = entry.Header.Target
		f.Bundles = append(f.Bundles, bareBundle(entry))
		f.Loading = inventory.Module
	}
	return nil
}

// processorOfImage returns the processor that an image's name ends in, or "".
func processorOfImage(name string) target.Processor {
	if p := rocm.ProcessorOfOldImage(name); p != "" {
		return p
	}
	id, _, after, ok := TargetInName(name)
	if !ok || after != "" {
		return ""
	}
	return id.Processor
}

// appendProcessor appends p, unless it is empty or in the list already.
func appendProcessor(list []target.Processor, p target.Processor) []target.Processor {
	if p == "" || slices.Contains(list, p) {
		return list
	}
	return append(list, p)
}
