package rewrite

import (
	"context"

	"github.com/gfxkit/gfxkit/internal/format/splice"
)

// rewritePE returns the new contents of a Windows DLL or program.
func (r *rewriter) rewritePE(_ context.Context) (*splice.List, error) {
	return nil, unsafef("it is a Windows file")
}
