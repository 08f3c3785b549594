package archive

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/english"
)

const maxDepth = 8

// limits bound the work on one file, with all that is nested in it.
type limits struct {
	depth      int
	members    int64
	nameLength int
	// kept bounds the names, link texts and manifests that stay in memory.
	kept       int64
	memberSize int64
	// The contents may come to floor plus ratio times the input's size, and never to more than ceiling.
	floor, ratio, ceiling int64
	// window bounds a decompressor's history, and document an image's manifest or a package's header.
	window, document int64
}

// stated is the table that docs/packages.md shows.
func stated() limits {
	return limits{
		depth:      maxDepth,
		members:    4_000_000,
		nameLength: 4096,
		kept:       500e6,
		memberSize: 64e9,
		floor:      20e9,
		ratio:      200,
		ceiling:    2e12,
		window:     128 << 20,
		document:   32e6,
	}
}

// limitError is the refusal of a total. It ends the reading of the outermost container.
type limitError string

func (e limitError) Error() string { return "refused: " + string(e) }

// budget counts the work done against the limits.
type budget struct {
	limits   limits
	progress func(done, total int64)

	done, total, allowed atomic.Int64
	// Sizes that members declare allow a refusal before any work. Bytes that come out of a
	// decompressor are counted apart, since they need not belong to a member.
	declared, inflated atomic.Int64
	members, kept      atomic.Int64
	// turns lets one container be read at each depth, as each has workers and buffers of its own.
	turns [maxDepth + 1]sync.Mutex
}

// expect announces input of this size, or of unknown size if it is negative.
func (b *budget) expect(size int64) {
	b.total.Add(max(size, 0))
	if size < 0 || size > b.limits.ceiling/b.limits.ratio {
		b.allowed.Store(b.limits.ceiling)
		return
	}
	b.allowed.Add(size * b.limits.ratio)
}

func (b *budget) advance(n int64) {
	if b.progress != nil {
		b.progress(b.done.Add(n), b.total.Load())
	}
}

func (b *budget) checkExpansion(size int64) error {
	if most := min(b.limits.floor+b.allowed.Load(), b.limits.ceiling); size > most {
		return limitError(fmt.Sprintf("it unpacks to more than %s, the limit for a file of its size", english.Bytes(most)))
	}
	return nil
}

func (b *budget) checkMemberSize(size int64) error {
	if size < 0 || size > b.limits.memberSize {
		return errors.New("refused: a member is larger than the limit of " + english.Bytes(b.limits.memberSize))
	}
	return nil
}

// declare counts the size that a member claims.
func (b *budget) declare(size int64) error {
	if err := b.checkMemberSize(size); err != nil {
		return err
	}
	return b.checkExpansion(b.declared.Add(size))
}

func (b *budget) checkMembers(count int64) error {
	if count < 0 || count > b.limits.members {
		return limitError("it has more than the limit of " + english.Number(b.limits.members) + " members")
	}
	return nil
}

// count counts one member, whose name takes so many bytes.
func (b *budget) count(nameSize int) error {
	if err := b.checkMembers(b.members.Add(1)); err != nil {
		return err
	}
	return b.keep(nameSize)
}

func (b *budget) keep(size int) error {
	if b.kept.Add(int64(size)) > b.limits.kept {
		return limitError("its names and manifests come to more than the limit of " + english.Bytes(b.limits.kept))
	}
	return nil
}

func (b *budget) checkName(length int) error {
	if length > b.limits.nameLength {
		return errors.New("refused: a member's name or link is longer than the limit of " + english.Number(b.limits.nameLength) + " bytes")
	}
	return nil
}

// document reads a manifest or header whole.
func (b *budget) document(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, b.limits.document+1))
	if int64(len(data)) > b.limits.document {
		return nil, errors.New("refused: a manifest or header is larger than the limit of " + english.Bytes(b.limits.document))
	}
	return data, err
}

// metered is input that shows as progress, and ends when the context does.
type metered struct {
	reader
	src io.Reader
}

func (m metered) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.src.Read(p)
	m.advance(int64(n))
	return n, err
}

type meteredAt struct {
	reader
	src io.ReaderAt
}

func (m meteredAt) ReadAt(p []byte, offset int64) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.src.ReadAt(p, offset)
	m.advance(int64(n))
	return n, err
}

// inflating is a decompressor's output. A little input can give much of it, so it watches the context too.
type inflating struct {
	reader
	src io.Reader
}

func (i inflating) Read(p []byte) (int, error) {
	if err := i.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := i.src.Read(p)
	if over := i.checkExpansion(i.inflated.Add(int64(n))); over != nil {
		return 0, over
	}
	return n, err
}
