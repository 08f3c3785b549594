package archive

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/appended"
	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/unsupported"
	"github.com/gfxkit/gfxkit/internal/format/zip"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// SniffAppended is [Sniff] for a script or program, which is a container too if a payload follows it.
func SniffAppended(name string, file io.ReaderAt, size int64, head []byte) bool {
	if !appended.MayHavePayload(name, head) || hasDataAppended(name) || rocm.InSiteDir(name) || isContainer(head) {
		return false
	}
	payload, err := appended.Find(context.Background(), name, file, size, head, hasMagic)
	return payload.Kind != appended.None || err != nil
}

// hasDataAppended knows the installer of Microsoft's C++ runtime, which comes with much software for Windows,
// and the JDK's modules, which only its linker reads.
func hasDataAppended(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, "vc_redist") || strings.HasPrefix(base, "vcredist") || path.Ext(base) == ".jmod"
}

// mayHaveAppended reports whether a member that does not start like a container is to be searched for one.
func mayHaveAppended(s scope, in input) bool {
	switch {
	case isContainer(in.head):
		return false
	case isNamedContainer(s, in.name):
		return true
	case !appended.MayHavePayload(in.name, in.head):
		return false
	}
	return isRequested(s, in.name) || s.mayHoldSoftware(in.name) && !hasDataAppended(in.name)
}

// examineWithAppended records the facts of a member, and the contents of its payload if it has one.
func examineWithAppended(s scope, file *memfs.Node, in input) error {
	return withFile(s, in, func(in input) error {
		if filescan.IsRelevant(in.name, in.factsHead()) {
			if err := readFacts(s, file, in.name, in); err != nil {
				return err
			}
		}
		nested, err := readAppended(s, in)
		switch {
		case errors.Is(err, ErrNotContainer):
			return nil
		case container.IsFatal(err):
			return err
		case file.Facts != nil:
			file.Facts.Container = true
		}
		file.SetPayload(&memfs.Payload{Nested: nested, Err: err})
		return nil
	})
}

// openAppended is [Open] for a file that does not start like a container.
func openAppended(s scope, in input) ([]*memfs.FS, error) {
	payload, err := findAppended(s, in)
	if err != nil {
		return nil, err
	}
	s.budget.ExpectInput(payload.Size)
	in.file = s.budget.MeterAt(s.ctx, in.file)
	contents, err := readPayload(s, in, payload)
	return memfs.WithPath(in.name, contents), container.WrapEOF(err)
}

// readAppended reads the payload of a file with random access. It returns [ErrNotContainer] if there is none.
func readAppended(s scope, in input) ([]*memfs.FS, error) {
	payload, err := findAppended(s, in)
	if err != nil {
		return nil, err
	}
	return readPayload(s, in, payload)
}

// findAppended returns an error unless the payload is a container.
func findAppended(s scope, in input) (appended.Payload, error) {
	if zip.IsPieceName(in.name) {
		return appended.Payload{}, zip.ErrPiece
	}
	payload, err := appended.Find(s.ctx, in.name, in.file, in.size, in.head, hasMagic)
	switch {
	case err != nil, payload.Kind == appended.Container:
	case payload.Kind == appended.None:
		err = ErrNotContainer
	default:
		err = refusePayload(string(payload.Kind))
	}
	return payload, err
}

func refusePayload(description string) error {
	return fmt.Errorf("it is %s, which is not supported; unpack or install it, and give the directory", description)
}

func readPayload(s scope, whole input, payload appended.Payload) ([]*memfs.FS, error) {
	in, err := fileInput(whole.name, io.NewSectionReader(whole.file, payload.Offset, payload.Size), payload.Size)
	if err != nil {
		return nil, err
	}
	contents, err := readContainer(s, in)
	format, isUnsupported := errors.AsType[*unsupported.Format](err)
	switch {
	case isUnsupported: // the format's own tools would stumble over the prefix
		return nil, refusePayload("a self-extracting archive in the " + format.Name() + " format")
	case errors.Is(err, ErrNotContainer) && decompress.Match(in.head):
		return nil, fmt.Errorf("its appended data: %w", whyNoContainer(err))
	case errors.Is(err, ErrNotContainer):
		return nil, container.Corruptf("the start of the archive in it is not valid")
	case err != nil:
		return nil, err
	}
	if payload.Unexplained > 0 {
		caveat := english.Bytes(payload.Unexplained) + " before its zip data are of no known format, and were not read"
		for _, fsys := range contents {
			fsys.Caveats = append(fsys.Caveats, caveat)
		}
	}
	return contents, nil
}
