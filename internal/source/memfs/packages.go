package memfs

import (
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/inventory"
)

// Record implements [vfs.FS].
func (f *FS) Record(name string) *pkgdb.Record {
	if payload := f.Lookup(name).Payload(); payload != nil {
		return payload.Record
	}
	return nil
}

// PackageOf implements [vfs.FS]. A file is shown under the path of the package that it came in.
func (f *FS) PackageOf(name string) inventory.Package {
	display := f.Display(name)
	for _, source := range f.Sources {
		if strings.HasPrefix(display, source.DisplayPrefix()) && source.Package.Manager != "" {
			return source.Package
		}
	}
	return f.Package
}
