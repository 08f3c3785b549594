package archive

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/source/budget"
	"github.com/gfxkit/gfxkit/internal/source/datafile"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
)

// scope is the conditions under which one container is read. It is passed by value, and narrowed
// on the way into a nested container. The pointers are shared by the outermost one and all inside it.
type scope struct {
	ctx    context.Context
	opts   *Options
	budget *budget.Budget
	// depthLocks lets one container be read at each depth, as each has workers and buffers of its own.
	depthLocks *[budget.MaxDepth + 1]sync.Mutex
	heads      *memberHeads
	// readAgain, if not nil, allows partial copies of members. It is set once one has lacked bytes that were needed.
	readAgain *atomic.Bool

	depth int
	// inWheel is set in a file that is named like a wheel. Archives among its tests and examples are data.
	inWheel bool
	// sharedMemory is [decompress.Options.SharedMemory].
	sharedMemory bool
	// assurance is [tar.Compressed] for the contents of a compressed stream, but not for its members.
	assurance tar.Assurance
	// unreadLinks is set for the contents of a compressed stream that can be read again.
	unreadLinks *unreadLinks
}

func newScope(ctx context.Context, opts Options) scope {
	return scope{
		ctx:        ctx,
		opts:       &opts,
		budget:     budget.New(opts.Progress),
		depthLocks: new([budget.MaxDepth + 1]sync.Mutex),
		heads:      new(memberHeads),
	}
}

func (s scope) withContext(ctx context.Context) scope {
	s.ctx = ctx
	return s
}

// within returns the scope for the contents of a compressed stream. Of the methods, only xz takes much memory.
func (s scope) within(method decompress.Method) scope {
	s.sharedMemory = s.sharedMemory || method == decompress.XZ
	if method != decompress.None {
		s.assurance = tar.Compressed
	}
	return s
}

// descend reads a container one level deeper.
func (s scope) descend(f *format, in input) (*memfs.FS, error) {
	s.depth++
	s.assurance, s.unreadLinks = tar.Unassured, nil
	if s.depth > budget.MaxDepth {
		return nil, container.Fatalf("refused: archives are nested more than %d deep", budget.MaxDepth)
	}
	s.depthLocks[s.depth].Lock()
	defer s.depthLocks[s.depth].Unlock()
	return f.read(s, in)
}

// mayHoldSoftware reports whether a container at this name would be software, and not data.
func (s scope) mayHoldSoftware(name string) bool {
	return !datafile.InDataDir(name) && (!s.inWheel || !datafile.InExtrasDir(name))
}

func (s scope) limits() container.Limits { return s.budget.Limits.Limits }

func (s scope) decompressOptions() decompress.Options {
	return decompress.Options{Limits: s.limits(), SharedMemory: s.sharedMemory, CountOutput: s.budget.CountDecompressed}
}

// decompress is [decompress.Read] under the scope's limits.
func (s scope) decompress(src io.Reader, use func(s scope, contents io.Reader) error) error {
	return decompress.Read(s.ctx, src, s.decompressOptions(), func(contents io.Reader, method decompress.Method) error {
		return use(s.within(method), contents)
	})
}
