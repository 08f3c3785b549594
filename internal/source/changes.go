package source

import (
	"context"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

type changesKey struct{}

// WithChanges returns a context in which scans see this machine's disk as it would be after some changes.
func WithChanges(ctx context.Context, changes vfs.Changes) context.Context {
	return context.WithValue(ctx, changesKey{}, changes)
}

// changedContents returns the new contents of the file at a real path, or nil.
func changedContents(ctx context.Context, osPath string) *splice.List {
	changes, ok := ctx.Value(changesKey{}).(vfs.Changes)
	if !ok {
		return nil
	}
	name, _ := vfs.DiskName(osPath) // no change has the empty name
	return changes[name]
}

func changedDisk(ctx context.Context, disk *vfs.Disk) vfs.FS {
	if changes, ok := ctx.Value(changesKey{}).(vfs.Changes); ok {
		return disk.With(changes)
	}
	return disk
}
