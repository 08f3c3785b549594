// Package budget counts the work done on one container, with all that is nested in it, against limits.
//
// Package container has the limits on single values, which each format checks by itself. This package
// has the totals, which stop a decompression bomb however it is nested, and it reports progress.
// Exceeding a total gives an error for which [container.IsFatal] is true.
package budget

import (
	"context"
	"io"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// MaxDepth is how deep containers, or an image's indexes, may be nested.
const MaxDepth = 8

// Limits bound the work on one container.
type Limits struct {
	container.Limits
	// Retained is the most bytes of names, link texts and manifests that stay in memory.
	Retained int64
	// The contents may come to BaseSize plus Ratio times the input's size, and never to more than MaxSize.
	BaseSize, Ratio, MaxSize int64
}

// DefaultLimits returns the limits that docs/packages.md lists.
func DefaultLimits() Limits {
	return Limits{Limits: container.DefaultLimits(), Retained: 500e6, BaseSize: 20e9, Ratio: 200, MaxSize: 2e12}
}

// Budget is the running totals. It is safe for concurrent use.
type Budget struct {
	Limits Limits

	progress              func(done, total int64)
	inputDone, inputTotal atomic.Int64
	// allowance is what the input's size adds to Limits.BaseSize.
	allowance atomic.Int64
	// The sizes that members declare allow a refusal before any work. Bytes that come out of a
	// decompressor are counted apart, since they need not belong to a member.
	declared, decompressed atomic.Int64
	members, retained      atomic.Int64
}

// New returns a budget with the default limits.
// progress, if not nil, gets the bytes of input that are done, and their total or 0.
func New(progress func(done, total int64)) *Budget {
	return &Budget{Limits: DefaultLimits(), progress: progress}
}

// ExpectInput announces input of this size, or of unknown size if it is negative.
func (b *Budget) ExpectInput(size int64) {
	b.inputTotal.Add(max(size, 0))
	if size < 0 || size > b.Limits.MaxSize/b.Limits.Ratio {
		b.allowance.Store(b.Limits.MaxSize)
		return
	}
	b.allowance.Add(size * b.Limits.Ratio)
}

// Advance reports n more bytes of input as done.
func (b *Budget) Advance(n int64) {
	if b.progress != nil {
		b.progress(b.inputDone.Add(n), b.inputTotal.Load())
	}
}

// Declare counts the size that a member claims to have.
func (b *Budget) Declare(size int64) error {
	if err := b.Limits.CheckMemberSize(size); err != nil {
		return err
	}
	return b.checkTotalSize(b.declared.Add(size))
}

// CheckDeclarable returns the error that declaring so many more bytes would give, and counts nothing.
func (b *Budget) CheckDeclarable(size int64) error { return b.checkTotalSize(b.declared.Load() + size) }

// CountDecompressed counts n bytes that came out of a decompressor.
func (b *Budget) CountDecompressed(n int) error {
	return b.checkTotalSize(b.decompressed.Add(int64(n)))
}

func (b *Budget) checkTotalSize(size int64) error {
	limit := min(b.Limits.BaseSize+b.allowance.Load(), b.Limits.MaxSize)
	if size > limit {
		return container.Fatalf("refused: it unpacks to more than %s, the limit for a file of its size",
			english.Bytes(limit))
	}
	return nil
}

// CountMember counts one member, of which so many bytes stay in memory.
func (b *Budget) CountMember(retained int) error {
	if err := b.Limits.CheckMembers(b.members.Add(1)); err != nil {
		return err
	}
	return b.Retain(retained)
}

// UncountMembers takes back the count of members that are about to be counted again.
func (b *Budget) UncountMembers(count int) { b.members.Add(-int64(count)) }

// Retain counts bytes that stay in memory.
func (b *Budget) Retain(size int) error {
	if b.retained.Add(int64(size)) > b.Limits.Retained {
		return container.Fatalf("refused: its names and manifests come to more than the limit of %s",
			english.Bytes(b.Limits.Retained))
	}
	return nil
}

// Meter returns src as input: reading it shows as progress, and fails once ctx is done.
func (b *Budget) Meter(ctx context.Context, src io.Reader) io.Reader {
	return &meteredReader{ctx: ctx, budget: b, src: src}
}

// MeterAt is [Budget.Meter] for random access.
func (b *Budget) MeterAt(ctx context.Context, src io.ReaderAt) io.ReaderAt {
	return &meteredReaderAt{ctx: ctx, budget: b, src: src}
}

type meteredReader struct {
	ctx    context.Context
	budget *Budget
	src    io.Reader
}

func (m *meteredReader) Read(p []byte) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.src.Read(p)
	m.budget.Advance(int64(n))
	return n, err
}

type meteredReaderAt struct {
	ctx    context.Context
	budget *Budget
	src    io.ReaderAt
}

func (m *meteredReaderAt) ReadAt(p []byte, offset int64) (int, error) {
	if err := m.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := m.src.ReadAt(p, offset)
	m.budget.Advance(int64(n))
	return n, err
}
