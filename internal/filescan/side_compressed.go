package filescan

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/offload"
	"github.com/gfxkit/gfxkit/inventory"
)

// maxDecompressed is the most that one compressed code file may hold. Real ones hold about 20 MB.
const maxDecompressed = 512 << 20

// decompressSlots is a semaphore that bounds the memory for decompressed files, however many cores there are.
var decompressSlots = make(chan struct{}, 2)

func decoderLimits() decompress.DecoderLimits {
	return decompress.DecoderLimits{ZstdWindow: offload.MaxWindow, ZstdSize: maxDecompressed}
}

// isCompressedCodeName reports whether a base name is that of a compressed file of GPU code. The name
// has to decide, because a system holds thousands of compressed manual pages and data files.
func isCompressedCodeName(base string) bool {
	ext := path.Ext(base)
	if ext != ".zst" && ext != ".gz" && ext != ".xz" {
		return false
	}
	inner := strings.TrimSuffix(base, ext)
	switch {
	case path.Ext(inner) == ".fatbin", isBinaryName(inner):
		return true
	case path.Ext(inner) == ".tar":
		return false
	}
	_, _, _, hasTarget := TargetInName(base)
	return hasTarget
}

// readCompressedCode reads a file such as kernel_gfx1100.fatbin.zst. It decompresses
// only the start, unless that shows a binary and the name says that it may be wanted.
func readCompressedCode(f *File, file sideFile) error {
	ext := path.Ext(file.name)
	innerName := strings.TrimSuffix(file.name, ext)
	stream, err := decompress.NewDecoder(decompress.ForExtension(ext), file.contents, decoderLimits())
	if err != nil {
		return fmt.Errorf("cannot decompress: %w", err)
	}
	defer func() { _ = stream.Close() }() // it only frees buffers

	var data bytes.Buffer
	if _, err := data.ReadFrom(io.LimitReader(stream, HeadSize)); err != nil {
		return fmt.Errorf("cannot decompress: %w", err)
	}
	if !IsRelevant("", data.Bytes()) {
		if data.Len() == 0 && path.Ext(innerName) == ".fatbin" {
			return errEmpty
		}
		return diagnoseCorrupt(innerName, data.Bytes())
	}
	if unread := unwantedCode(innerName, file); unread != nil {
		*f = *unread
		return nil
	}

	decompressSlots <- struct{}{}
	defer func() { <-decompressSlots }()
	if _, err := data.ReadFrom(io.LimitReader(stream, maxDecompressed)); err != nil {
		return fmt.Errorf("cannot decompress: %w", err)
	}
	if data.Len() > maxDecompressed {
		return fmt.Errorf("holds more than %d MiB, the limit for a compressed code file", maxDecompressed>>20)
	}
	// With no name, the contents are never taken for another compressed file.
	inner := Read("", bytes.NewReader(data.Bytes()), int64(data.Len()), file.opts)
	f.Host, f.Bundles, f.Loading = inner.Host, inner.Bundles, inner.Loading
	return inner.Err
}

// unwantedCode returns the facts of a compressed file whose name says that it is code for another GPU, or else nil.
func unwantedCode(innerName string, file sideFile) *File {
	base := path.Base(innerName)
	isLibrary := strings.Contains(base+".", ".so.") || path.Ext(base) == ".dll"
	id, _, _, hasTarget := TargetInName(base)
	if !hasTarget || isLibrary || file.opts.wants(id.Processor) || file.opts.purpose() != forVerdict {
		return nil
	}
	return fileOfUnreadCode(id, file.contents.Size())
}

// readStreamedCode completes an entry from a stream of its code object.
// It reads only the start, unless the options ask for the kernels.
func readStreamedCode(entry *inventory.Entry, code io.Reader, opts Options) error {
	withKernels := opts.asksForKernels(entry.Target.Processor)
	limit := int64(HeadSize)
	if withKernels {
		limit = maxDecompressed
	}
	data, err := io.ReadAll(io.LimitReader(code, min(limit, entry.Size)))
	if err != nil {
		return err
	}
	entry.Header, err = codeobject.ReadHeader(bytes.NewReader(data), entry.Size)
	if err != nil || !withKernels {
		return err
	}
	entry.Kernels, err = codeobject.ReadKernels(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		entry.KernelDamage = err.Error()
	}
	return nil
}
