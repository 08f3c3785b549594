package rewrite

import (
	"context"
	"fmt"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/format/splice"
)

// rewriter works on one file.
type rewriter struct {
	Options
	file   saferead.Extent
	result Result
}

// unsafeError says why a file's layout is not provably safe to change.
type unsafeError string

func (e unsafeError) Error() string { return string(e) }

func unsafef(format string, args ...any) error { return unsafeError(fmt.Sprintf(format, args...)) }

// packedSection is a section of offload bundles, rebuilt with the kept entries.
type packedSection struct {
	contents *splice.List
	// moved gives the new offset of each bundle for its old one. Both are relative to the section.
	moved map[uint64]uint64
}

// repack rebuilds the bundles of a range of the file, and packs them from its start.
func (r *rewriter) repack(ctx context.Context, section saferead.Extent) (*packedSection, error) {
	return nil, ctx.Err()
}
