package archive

import (
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/asar"
	"github.com/gfxkit/gfxkit/internal/format/cpio"
	"github.com/gfxkit/gfxkit/internal/format/deb"
	"github.com/gfxkit/gfxkit/internal/format/decompress"
	"github.com/gfxkit/gfxkit/internal/format/rpm"
	"github.com/gfxkit/gfxkit/internal/format/sevenzip"
	"github.com/gfxkit/gfxkit/internal/format/sif"
	"github.com/gfxkit/gfxkit/internal/format/squashfs"
	"github.com/gfxkit/gfxkit/internal/format/tar"
	"github.com/gfxkit/gfxkit/internal/format/unsupported"
	"github.com/gfxkit/gfxkit/internal/format/zip"
	"github.com/gfxkit/gfxkit/internal/source/datafile"
	"github.com/gfxkit/gfxkit/internal/source/memfs"
	"github.com/gfxkit/gfxkit/internal/source/oci"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// format is one kind of container file.
type format struct {
	match func(head []byte) bool
	read  func(scope, input) (*memfs.FS, error)
}

// formatOf returns the format of the file that starts with head, or nil.
// The table is inside a function because the adapters call it in turn, for nested containers.
func formatOf(head []byte) *format {
	for _, f := range [...]format{
		{zip.Match, readZip},
		{deb.Match, readDeb},
		{rpm.Match, readRPM},
		{sif.Match, readSIF},
		{squashfs.Match, readSquashFS},
		{tar.Match, readTar},
		{sevenzip.Match, readSevenZip},
		{cpio.Match, readCPIO},
		{asar.Match, readAsar},
		{decompress.Match, readTar},
		{unsupported.MayMatch, refuseUnsupported},
	} {
		if f.match(head) {
			return new(f)
		}
	}
	return nil
}

// isContainer reports whether a file is worth reading as a container.
// One that is compressed, or starts like a disk image, may then turn out to be none.
func isContainer(head []byte) bool { return formatOf(head) != nil }

// hasMagic is [isContainer] without the files that only start like a disk image.
func hasMagic(head []byte) bool { return isContainer(head) && !unsupported.IsUndecided(head) }

// StartsWithMagic reports whether a file's first bytes are those of a container or a compressed stream.
func StartsWithMagic(file io.ReaderAt) bool {
	head := make([]byte, headSize)
	n, _ := file.ReadAt(head, 0)
	return hasMagic(head[:n])
}

// extensions are those of the formats that are read. Package unsupported has the others.
var extensions = [...]string{
	".whl", ".zip", ".conda", ".deb", ".udeb", ".rpm", ".sif", ".squashfs", ".sqfs", ".sqsh",
	".tar", ".tar.gz", ".tgz", ".tar.zst", ".tzst", ".tar.xz", ".txz", ".tar.bz2", ".tbz2", ".tbz",
	".tlz", ".tar.lz", ".tar.lz4", ".7z", ".cpio", ".asar", ".appimage", ".pyz", ".pyzw",
}

// HasArchiveExt reports whether a name promises a container, so that it is an error if the file is none.
// The marker of an OCI layout counts as one.
func HasArchiveExt(name string) bool {
	return path.Base(name) == oci.LayoutMarker || hasFormatExt(name) && !isPyInstallerPart(name) || isPieceName(name)
}

// isPyInstallerPart knows the PYZ-00.pyz of PyInstaller's build directory, which is byte code and no zip file.
func isPyInstallerPart(name string) bool {
	return strings.HasSuffix(name, ".pyz") && strings.HasPrefix(path.Base(name), "PYZ-")
}

func hasFormatExt(name string) bool {
	return slices.ContainsFunc(extensions[:], func(ext string) bool { return strutil.HasSuffixFold(name, ext) }) ||
		unsupportedByName(name) != nil
}

// Sniff reports whether a file that was met in a walk, and whose name promises nothing,
// is a container by its first bytes and is not data.
func Sniff(name string, head []byte) bool {
	switch {
	case !isContainer(head):
		return false
	case zip.Match(head):
		return !datafile.IsDataZip(head)
	case tar.Match(head):
		return true
	case decompress.Match(head), unsupported.IsCompression(head):
		return !datafile.IsCompressedData(name)
	}
	return true
}
