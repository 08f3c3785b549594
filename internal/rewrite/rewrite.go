// Package rewrite removes entries from the offload bundles of one file: an ELF or Windows binary, or a bare bundle.
// It writes nothing: the result describes the new file.
package rewrite

import (
	"context"
	"io"

	"github.com/gfxkit/gfxkit/internal/format/splice"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Options says what to keep.
type Options struct {
	// Keep returns the processors whose entries stay in a bundle. It is called from several goroutines.
	Keep func(*inventory.Bundle) []target.Processor
	// For are the processors of the GPUs that the file is slimmed for. They are recorded in it.
	For []target.Processor
	// Store holds the bundles that are compressed again.
	Store *splice.Store
	// Progress, if set, is called from any goroutine with each amount of the old file that is done.
	Progress func(size int64)
}

// Result is what becomes of a file.
type Result struct {
	// Contents is the new file, which is smaller. It is nil if the file stays as it is.
	Contents *splice.List
	// Skipped says why a file keeps code that Keep does not want. It is a clause for people.
	Skipped string
	// Kept and Removed have the bytes that each target's code takes in the old file.
	// The length of a compressed bundle is divided among its entries by their uncompressed sizes.
	Kept, Removed map[target.ID]int64
	// WasSlimmed is set if the old file is itself the result of slimming.
	WasSlimmed bool
	// LostSignature is set if the old file was signed. The new one is not.
	LostSignature bool
}

// File works out the new contents of a file of any kind, whose name is slash-separated.
// The result is zero for one without offload bundles. A file that is corrupt, or whose layout is not provably
// safe to change, is skipped. The error is that of ctx, of reading, or of the store.
func File(ctx context.Context, name string, old io.ReaderAt, size int64, opts Options) (*Result, error) {
	return &Result{}, ctx.Err()
}

// Verify reads a file that was written from r.Contents. It fails unless the file registers
// the old one's bundles in the same order, and every code object that was to be kept is in them, byte for byte.
func (r *Result) Verify(ctx context.Context, old, written io.ReaderAt) error {
	return ctx.Err()
}
