package filescan

import (
	"bytes"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/rocm"
)

const (
	// neededMargin is kept on each side of an unneeded range, since small reads fetch more than they ask for.
	neededMargin = 2 << 10
	// minUnneeded is the smallest range that is worth leaving out.
	minUnneeded = 16 << 10
	// maxFileSize keeps sums of offsets from overflowing.
	maxFileSize = 1 << 40
)

// Range is the bytes of a file from Start up to End.
type Range struct{ Start, End int64 }

// Predictor tells which parts of a file [Read] will not ask for, while the file's bytes go by in order.
// These are the machine code, for GPUs and the CPU, the descriptions of kernels that are not wanted, and the indexes
// for other GPUs. Together they are nearly all of a GPU library's package.
//
// It can be wrong, as for a code object among the strings of a program. The caller must then have all the bytes again.
type Predictor struct {
	opts     Options
	unneeded []Range
	// cpuCode is the range of the CPU's instructions, until it has been reached. It is empty if there is none.
	cpuCode Range
}

// NewPredictor takes a file's name and its first few kilobytes. It returns nil for a file that may be needed whole.
func NewPredictor(name string, start []byte, opts Options) *Predictor {
	isBinary := binaryFormatOf(start[:min(len(start), HeadSize)]) != nil
	switch {
	case isBinary && rocm.NamesTensileLibrary(strings.ToLower(path.Base(name))): // see usesTensile
		return &Predictor{opts: opts}
	case isBinary:
		return &Predictor{opts: opts, cpuCode: findCPUCode(start)}
	case isUnwantedTensileData(path.Base(name), opts):
		return &Predictor{unneeded: []Range{{Start: neededMargin, End: math.MaxInt64}}}
	}
	return nil
}

// findCPUCode returns the segment of an ELF library or program that holds only instructions, or an empty range.
// Older linkers put the constants there too, and then also the table for unwinding the stack.
func findCPUCode(start []byte) Range {
	if !hasPrefix(start, elf.Magic) || elf.IsAMDGPU(start) {
		return Range{}
	}
	file, err := elf.Open(saferead.File(saferead.Buffer(start), int64(len(start))))
	if err != nil || !file.HasSections() { // without sections, all of a file is searched
		return Range{}
	}
	segments, _ := file.ReadSegments()
	codeAt := slices.IndexFunc(segments, func(s elf.Segment) bool { return s.Type == elf.SegmentLoad && s.Executable })
	unwindAt := slices.IndexFunc(segments, func(s elf.Segment) bool { return s.Type == elf.SegmentUnwind })
	if codeAt < 0 || unwindAt < 0 {
		return Range{}
	}
	code := segments[codeAt]
	holdsConstants := code.Offset == 0 || segments[unwindAt].Offset-code.Offset < code.Size
	if holdsConstants {
		return Range{}
	}
	return withinMargins(0, code.Offset, code.Size)
}

// withinMargins returns size bytes at an offset from base, less the margins, or an empty range if little is left.
func withinMargins(base int64, offset, size uint64) Range {
	if offset > maxFileSize || size > maxFileSize || size < minUnneeded+2*neededMargin {
		return Range{}
	}
	start := base + int64(offset)
	return Range{Start: start + neededMargin, End: start + int64(size) - neededMargin}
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
	reachesCPUCode := offset <= p.cpuCode.Start && p.cpuCode.Start < end && p.cpuCode != Range{}
	if reachesCPUCode {
		data = data[:p.cpuCode.Start-offset]
	}
	next := p.findCodeObject(offset, data)
	if next == (Range{}) && reachesCPUCode {
		next, p.cpuCode = p.cpuCode, Range{}
	}
	if next == (Range{}) {
		return Range{Start: end, End: end}
	}
	p.unneeded = append(p.unneeded, next)
	return next
}

// findCodeObject returns the inside of the first code object in data that has an unneeded one, or an empty range.
func (p *Predictor) findCodeObject(offset int64, data []byte) Range {
	for at := 0; ; at += len(offload.HSAMagic) {
		found := bytes.Index(data[at:], []byte(offload.HSAMagic))
		if found < 0 {
			return Range{}
		}
		at += found
		if inside := p.insideOf(data[at:], offset+int64(at)); inside != (Range{}) {
			return inside
		}
	}
}

// insideOf returns the unneeded range of a code object that starts at offset, which may be empty.
// It is all between the header and the section table or, if the kernels are wanted, the machine code.
func (p *Predictor) insideOf(code []byte, offset int64) Range {
	// firstWithTarget is the first code object version whose header states the target, which its notes did before.
	const firstWithTarget = 3
	header, err := codeobject.ReadHeader(saferead.Buffer(code), maxFileSize)
	if err != nil || header.Version < firstWithTarget {
		return Range{}
	}
	if processor := header.Target.Processor; p.opts.wants(processor) && p.opts.asksForKernels(processor) {
		instructions, ok := offload.MachineCode(code)
		if !ok {
			return Range{}
		}
		return withinMargins(offset, instructions.Offset, instructions.Size)
	}
	tables, _ := elf.ParseHeader(code) // ReadHeader has checked it
	return withinMargins(offset, 0, tables.Sections.Offset)
}
