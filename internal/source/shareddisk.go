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
}

type sharedDiskKey struct{}

// WithSharedDisk returns a context for scans that follow one another, and differ at most in what they look for.
// A scan that asks the same of each file as the one before it then reads none again.
// [Cache] does not do that, since it can be kept while files change.
func WithSharedDisk(ctx context.Context) context.Context {
	return context.WithValue(ctx, sharedDiskKey{}, &sharedDisk{})
}

func diskFor(ctx context.Context, opts Options) *vfs.Disk {
	shared, ok := ctx.Value(sharedDiskKey{}).(*sharedDisk)
	if !ok {
		return newDisk(opts.diskFacts())
	}
	if shared.disk == nil || shared.kernels != opts.Kernels || !slices.Equal(shared.targets, opts.Targets) {
		*shared = sharedDisk{disk: newDisk(opts.diskFacts()), targets: opts.Targets, kernels: opts.Kernels}
	}
	return shared.disk
}
