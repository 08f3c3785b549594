package rewrite

import (
	"context"

	"github.com/gfxkit/gfxkit/internal/format/splice"
)

// rewriteELF returns the new contents of an ELF library or program.
func (r *rewriter) rewriteELF(_ context.Context) (*splice.List, error) {
	return nil, unsafef("it is an ELF file")
}
