package filescan

import (
	"maps"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/kpack"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func readKpack(f *File, file sideFile) error {
	archive, err := kpack.Open(file.contents, file.contents.Size(), decoderLimits())
	if err != nil {
		return err
	}
	defer archive.Close()

	bundles := map[string]inventory.Bundle{}
	targets := map[target.ID]bool{}
	for _, stored := range archive.Entries {
		bundle := bundles[stored.Key]
		bundle.Container = inventory.KpackArchive
		bundle.Offset = stored.Offset
		bundle.Entries = append(bundle.Entries, readKpackEntry(archive, stored, file.opts))
		bundles[stored.Key] = bundle
		targets[stored.Target] = true
	}
	f.Kpack = &Kpack{Bundles: bundles, Targets: slices.SortedFunc(maps.Keys(targets), target.ID.Compare)}
	return nil
}

// readKpackEntry reads the code only if it is wanted. Corrupt code is recorded in the entry.
func readKpackEntry(archive *kpack.Archive, stored kpack.Entry, opts Options) inventory.Entry {
	entry := inventory.Entry{Target: stored.Target, Size: stored.Size}
	if !opts.wants(stored.Target.Processor) {
		entry.Unread = true
		return entry
	}
	code, size, err := archive.Code(stored)
	if err == nil {
		entry.Size = size
		err = readStreamedCode(&entry, code, opts)
	}
	if err != nil {
		entry.Damage = err.Error()
	}
	return entry
}
