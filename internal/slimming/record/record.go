// Package record keeps the RECORD files of Python distributions true when their files change.
package record

import (
	"context"
	"io"

	"github.com/gfxkit/gfxkit/internal/slimming/tree"
)

// Input is the software to slim, and what becomes of it.
type Input struct {
	Entries []tree.Entry
	Changes []tree.Change
	// Slimmed names the files that an earlier run rewrote. That run may have been killed before it updated RECORD.
	Slimmed []string
	// Read calls use with the contents that an entry has before the changes.
	Read func(name string, use func(io.ReaderAt) error) error
}

// Update returns the changes of RECORD files. They are to be made last.
func Update(ctx context.Context, in Input) ([]tree.Change, error) { return nil, ctx.Err() }
