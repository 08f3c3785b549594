package slim

import (
	"context"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/internal/util/multiline"
)

// job is one call of [Run].
type job struct {
	Options
	// path is as the user spelled it.
	path string
	// disk lists the path, and input the software in it. They differ for a wheel.
	disk  *tree.Tree
	input input
	// destination is where the copy goes, if there is one.
	destination string
	store       splice.Store
	// memo has what the scans have read.
	memo vfs.Memo
}

func (j *job) open(ctx context.Context) (err error) {
	if j.disk, err = tree.Read(ctx, j.path); err != nil {
		return err
	}
	if j.Output != "" {
		if j.destination, err = j.disk.Destination(j.Output); err != nil {
			return err
		}
	}
	j.input, err = j.openInput(ctx)
	return err
}

func (j *job) write(ctx context.Context, changes []tree.Change) error {
	var copied []tree.Entry
	if !j.InPlace {
		copied = j.disk.Entries
	}
	advance := j.startStage(Writing, sizeAfter(copied, changes))
	progress := func(_ string, size int64) { advance(size) }
	if !j.InPlace {
		return j.disk.CopyTo(ctx, j.destination, changes, progress)
	}
	made, err := j.disk.Apply(ctx, changes, progress)
	switch {
	case err == nil:
		return nil
	case made == 0:
		return multiline.Add(err, "Nothing was changed")
	}
	return multiline.Add(err, "The software is partly slimmed, and works on the kept GPUs. "+
		"Run the command again to finish")
}
