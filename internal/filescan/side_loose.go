package filescan

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/mikelolasagasti/xz"

	"github.com/gfxkit/gfxkit/internal/format/offload"
)

// maxInflated is the most that one compressed code file may hold. Blender's hold about 20 MB.
const maxInflated = 512 << 20

// inflating keeps the memory for whole files within bounds, however many cores there are.
var inflating = make(chan struct{}, 2)

// isLooseCode reports whether a name is that of a compressed file of GPU code. Here the name
// decides, because a system holds thousands of compressed manual pages and data files.
func isLooseCode(base string) bool {
	ext := path.Ext(base)
	if ext != ".zst" && ext != ".gz" && ext != ".xz" {
		return false
	}
	switch inner := strings.TrimSuffix(base, ext); {
	case path.Ext(inner) == ".fatbin", namedLikeBinary(inner):
		return true
	case path.Ext(inner) == ".tar":
		return false
	}
	_, _, _, named := TargetInName(base)
	return named
}

func newZstdReader(r io.Reader) (*zstd.Decoder, error) {
	return zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderLowmem(true),
		zstd.WithDecoderMaxMemory(maxInflated), zstd.WithDecoderMaxWindow(offload.MaxWindow))
}

func readLoose(f *File, file sideFile) error {
	ext := path.Ext(file.name)
	inner := strings.TrimSuffix(file.name, ext)
	var stream io.Reader
	var err error
	switch ext {
	case ".zst":
		var decoder *zstd.Decoder
		if decoder, err = newZstdReader(file); err == nil {
			defer decoder.Close()
		}
		stream = decoder
	case ".gz":
		stream, err = gzip.NewReader(file)
	default:
		stream, err = xz.NewReader(file, 0)
	}
	var data bytes.Buffer
	if err == nil {
		_, err = data.ReadFrom(io.LimitReader(stream, HeadSize))
	}
	if err != nil {
		return fmt.Errorf("cannot decompress: %w", err)
	}
	if !IsRelevant("", data.Bytes()) {
		if data.Len() == 0 && path.Ext(inner) == ".fatbin" {
			return errEmpty
		}
		return ruinedBinary(inner, data.Bytes())
	}
	isLibrary := strings.Contains(path.Base(inner)+".", ".so.") || path.Ext(inner) == ".dll"
	if id, _, _, named := TargetInName(path.Base(inner)); named && !isLibrary && !file.wants(id.Processor) && !file.opts.AllFiles {
		*f = *unreadCode(id, file.Size())
		return nil
	}
	inflating <- struct{}{}
	defer func() { <-inflating }()
	if _, err := data.ReadFrom(io.LimitReader(stream, maxInflated)); err != nil {
		return fmt.Errorf("cannot decompress: %w", err)
	}
	if data.Len() > maxInflated {
		return fmt.Errorf("holds more than %d MiB, the limit for a compressed code file", maxInflated>>20)
	}
	// With no name, nothing inside is taken for another compressed file.
	code := Read("", bytes.NewReader(data.Bytes()), int64(data.Len()), file.opts)
	f.Bundles, f.Loading, f.Host = code.Bundles, code.Loading, code.Host
	return code.Err
}
