package filescan

import (
	"bytes"
	"math"
	"path"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

const (
	// neededMargin is kept on each side of an unneeded range, since small reads fetch more than they ask for.
	neededMargin = 2 << 10
	// minUnneeded is the smallest range that is worth leaving out.
	minUnneeded = 16 << 10
)

// Range is the bytes of a file from Start up to End.
type Range struct{ Start, End int64 }

// Predictor tells which parts of a file [Read] will not ask for, while the file's bytes go by in order.
// These are the inside of each code object whose kernels are not wanted, and the indexes for other GPUs.
// Together they are nearly all of a GPU library's package.
//
// It can be wrong, as for a code object among the strings of a program. The caller must then have all the bytes again.
type Predictor struct {
	opts     Options
	unneeded []Range
}

// NewPredictor takes the arguments of [IsRelevant]. It returns nil for a file that may be needed whole.
func NewPredictor(name string, head []byte, opts Options) *Predictor {
	switch {
	case binaryFormatOf(head) != nil:
		return &Predictor{opts: opts}
	case isUnwantedTensileData(path.Base(name), opts):
		return &Predictor{unneeded: []Range{{Start: neededMargin, End: math.MaxInt64}}}
	}
	return nil
}

// Needed takes the next bytes of the file, which start at offset, and returns the ranges of them to keep.
func (p *Predictor) Needed(offset int64, data []byte) []Range {
	var needed []Range
	for at, end := offset, offset+int64(len(data)); at < end; {
		skip := p.nextUnneeded(at, data[at-offset:])
		if skip.Start > at {
			needed = append(needed, Range{Start: at, End: min(skip.Start, end)})
		}
		at = skip.End
	}
	return needed
}

// Unneeded returns, in order, the ranges that [Predictor.Needed] has left out.
func (p *Predictor) Unneeded() []Range { return p.unneeded }

// nextUnneeded returns the first unneeded range that ends after offset. Without one it returns an empty range at
// the end of data. A header that data holds only in part is not found, so its code object is kept.
func (p *Predictor) nextUnneeded(offset int64, data []byte) Range {
	if count := len(p.unneeded); count > 0 && p.unneeded[count-1].End > offset {
		return p.unneeded[count-1]
	}
	end := offset + int64(len(data))
	for {
		found := bytes.Index(data, []byte(offload.HSAMagic))
		if found < 0 {
			return Range{Start: end, End: end}
		}
		data = data[found:]
		if inside, ok := p.insideOf(data, end-int64(len(data))); ok {
			p.unneeded = append(p.unneeded, inside)
			return inside
		}
		data = data[len(offload.HSAMagic):]
	}
}

// insideOf returns what lies between the header and the section table of a code object that starts at offset.
func (p *Predictor) insideOf(code []byte, offset int64) (inside Range, ok bool) {
	// firstWithTarget is the first code object version whose header states the target, which its notes did before.
	const firstWithTarget, maxSize = 3, 1 << 40
	tables, err := elf.ParseHeader(code)
	if err != nil || tables.Sections.Offset > maxSize {
		return Range{}, false
	}
	header, err := codeobject.ReadHeader(saferead.Buffer(code), maxSize)
	if err != nil || header.Version < firstWithTarget {
		return Range{}, false
	}
	if processor := header.Target.Processor; p.opts.wants(processor) && p.opts.asksForKernels(processor) {
		return Range{}, false
	}
	inside = Range{Start: offset + neededMargin, End: offset + int64(tables.Sections.Offset) - neededMargin}
	return inside, inside.End-inside.Start >= minUnneeded
}
