package source

import (
	"context"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
)

type changesKey struct{}

// WithChanges returns a context in which scans see this machine's disk as it would be after some changes.
func WithChanges(ctx context.Context, changes vfs.Changes) context.Context {
	return context.WithValue(ctx, changesKey{}, changes)
}

func changedDisk(ctx context.Context, disk *vfs.Disk) vfs.FS {
	if changes, ok := ctx.Value(changesKey{}).(vfs.Changes); ok {
		return disk.With(changes)
	}
	return disk
}
