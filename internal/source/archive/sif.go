package archive

import (
	"io"
	"maps"
	"slices"

	"github.com/gfxkit/gfxkit/internal/format/sif"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

func readSIF(s scope, in input) (fsys *memfs.FS, err error) {
	err = withRandomAccess(s, in, func(file io.ReaderAt, size int64) error {
		image, err := sif.Open(io.NewSectionReader(file, 0, size), in.head)
		if err != nil {
			return err
		}
		if fsys, err = extractSquashFS(s, image.RootFS); err != nil {
			return err
		}
		fsys.Kind = memfs.Image
		if image.HasOverlay {
			fsys.Caveats = append(fsys.Caveats, "its overlay partition, which may replace files, was not read")
		}
		return nil
	})
	return fsys, err
}

// readSIFEnvironment makes an image of a SquashFS that has Apptainer's scripts, in a SIF file or not.
func readSIFEnvironment(fsys *memfs.FS) {
	dir := fsys.Lookup(sif.EnvDir)
	if !dir.IsDir() && !dir.IsSymlink() {
		return
	}
	env := sif.NewEnvironment()
	for _, base := range slices.Sorted(maps.Keys(dir.Children())) {
		if script := dir.Child(base).Payload(); script != nil {
			env.Apply(string(script.Document))
		}
	}
	fsys.Kind = memfs.Image
	fsys.Env = env.List()
	for _, name := range env.Unknown() {
		if rocm.IsRuntimeVariable(name) {
			caveat := "its environment sets " + name + " to a value that is known only when it runs"
			fsys.Caveats = append(fsys.Caveats, caveat)
		}
	}
}
