package scan

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/archive"
	"github.com/gfxkit/gfxkit/target"
)

// Cache lets several scans of the same paths share one reading of each archive, image and download.
// That reading also takes in what a search for fixes can ask about the first scan's targets, with
// kernels' names only if that scan asked for kernels. What a later scan wants beyond that stays unread.
// The zero Cache is empty. It serves one scan at a time.
type Cache struct {
	readings map[readingKey][]reading
}

// readingKey has an address, or narrows the search for a file.
type readingKey struct {
	address        string
	size, modified int64
}

type reading struct {
	file  fs.FileInfo
	trees []*archive.Tree
	err   error
}

// once returns what read gave for the address, or for the file under any of its names.
func (c *Cache) once(ctx context.Context, address string, file fs.FileInfo, read func() ([]*archive.Tree, error)) ([]*archive.Tree, error) {
	key := readingKey{address: address}
	if file != nil {
		key.size, key.modified = file.Size(), file.ModTime().UnixNano()
	}
	for _, earlier := range c.readings[key] {
		if file == nil || os.SameFile(file, earlier.file) {
			return earlier.trees, earlier.err
		}
	}
	trees, err := read()
	if ctx.Err() == nil && (file == nil || !errors.Is(err, archive.ErrNotContainer)) {
		if c.readings == nil {
			c.readings = map[readingKey][]reading{}
		}
		c.readings[key] = append(c.readings[key], reading{file, trees, err})
	}
	return trees, err
}

// facts says what to read of each file.
func (o Options) facts() filescan.Options {
	return filescan.Options{Wants: o.wants, Kernels: o.Kernels, AllFiles: o.AllFiles, SkipUnwanted: len(o.Targets) > 0 && !o.AllFiles}
}

// packedFacts says what to read of each member of a container. An override may run the code of any
// relative, and its risk counts the kernels of one that has more registers.
func (o Options) packedFacts() filescan.Options {
	facts := o.facts()
	if o.Cache == nil {
		return facts
	}
	var larger []target.Processor
	for _, gpu := range o.Targets {
		larger = append(larger, slices.DeleteFunc(gpu.Generic().Members(), func(p target.Processor) bool {
			return p.Limits().VGPRs32.Total <= gpu.Limits().VGPRs32.Total
		})...)
	}
	facts.Wants = func(p target.Processor) bool { return o.wants(p) || p.Generic() != "" && o.wants(p.Generic()) }
	facts.Kernels = o.Kernels || len(larger) > 0
	facts.KernelsOf = func(p target.Processor) bool { return o.Kernels && o.wants(p) || slices.Contains(larger, p) }
	return facts
}
