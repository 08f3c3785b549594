package source

import (
	"context"
	"slices"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/target"
)

// sharedDisk is the disk of the last scan, and what that scan read of its files.
type sharedDisk struct {
	disk    *vfs.Disk
	targets []target.Processor
	kernels bool
	memo    *vfs.Memo
}

type sharedDiskKey struct{}

// WithSharedDisk returns a context for scans that follow one another, and differ at most in what they look for.
// A scan that asks no more of each file than the one before it then reads none again.
// [Cache] does not do that, since it can be kept while files change.
func WithSharedDisk(ctx context.Context) context.Context {
	if ctx.Value(sharedDiskKey{}) != nil {
		return ctx
	}
	// This takes about 30 MB when full, and is enough for the largest Python environments.
	const maxNames = 250_000
	return WithMemo(ctx, &vfs.Memo{Limit: maxNames})
}

// WithMemo is [WithSharedDisk] with the caller's own memo.
func WithMemo(ctx context.Context, memo *vfs.Memo) context.Context {
	return context.WithValue(ctx, sharedDiskKey{}, &sharedDisk{memo: memo})
}

func diskFor(ctx context.Context, opts Options) *vfs.Disk {
	shared, ok := ctx.Value(sharedDiskKey{}).(*sharedDisk)
	if !ok {
		return newDisk(opts.diskFacts())
	}
	isNew := func(p target.Processor) bool { return !slices.Contains(shared.targets, p) }
	if shared.disk == nil || (opts.Kernels && !shared.kernels) || slices.ContainsFunc(opts.Targets, isNew) {
		shared.disk, shared.targets, shared.kernels = newDisk(opts.diskFacts()), opts.Targets, opts.Kernels
		shared.disk.Memo = shared.memo
	}
	return shared.disk
}
