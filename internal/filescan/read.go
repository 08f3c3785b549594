package filescan

import (
	"io"
	"path"

	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/internal/format/tensile"
)

// HeadSize is how much of the start of a file [IsRelevant] needs.
const HeadSize = 512

// IsRelevant reports whether [Read] could learn anything from a file. The name is its
// slash-separated path, and head its first [HeadSize] bytes, or all if there are fewer.
func IsRelevant(name string, head []byte) bool {
	return binaryFormatOf(head) != nil ||
		isKernelSPIRV(head) ||
		sideFormatOf(name, head) != nil ||
		diagnoseCorrupt(name, head) != nil
}

// Read returns the facts of a file of any kind. A failure is in the result's Err.
// It may call r from several goroutines.
func Read(name string, r io.ReaderAt, size int64, opts Options) *File {
	contents := saferead.File(r, size)
	head, err := contents.Head(HeadSize)
	if err != nil {
		return &File{Err: err}
	}

	format := binaryFormatOf(head)
	if opts.purpose() == forFullListing && isKernelSPIRV(head) { // no verdict rests on other makers' SPIR-V
		format = (*binaryReader).readCodeObject
	}
	if format != nil {
		f := readBinary(name, contents, format, opts)
		if opts.purpose() == forVerdict {
			f.UsesTensile = usesTensile(f, name, r, size)
		}
		return f
	}

	if format := sideFormatOf(name, head); format != nil {
		f := &File{}
		f.Err = format(f, sideFile{name: name, contents: io.NewSectionReader(r, 0, size), opts: opts})
		return f
	}
	return &File{Err: diagnoseCorrupt(name, head)}
}

// FromName returns the facts of a file whose bytes a verdict would not use, or nil if the file has to be read.
// Such files are Tensile's for other GPUs and most AKS2 archives, which are most of a large wheel.
func FromName(name string, size int64, opts Options) *File {
	if opts.purpose() != forVerdict || opts.Wants == nil {
		return nil
	}
	base := path.Base(name)
	ext := path.Ext(base)
	if ext == aks2Ext && !IsFamilySample(name) {
		return &File{}
	}
	id, _, _, hasTarget := TargetInName(base)
	if !hasTarget || opts.Wants(id.Processor) || !tensile.IsGenerated(base) {
		return nil
	}
	if ext == ".co" || ext == ".hsaco" {
		return fileOfUnreadCode(id, size)
	}
	return &File{}
}
