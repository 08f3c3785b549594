// Package source turns the arguments of a scan into file systems.
//
// An argument is a file or directory, a container (an archive, a package or an image), a path inside a
// container such as "outer.whl!inner/path", a URL, or a pipe. [Each] visits this machine's disk first, with
// all plain files and directories. Then it visits the containers, with packages that belong together laid
// out as one install. Each visit reports the containers that it met, and those are visited in turn.
//
// The packages below this one:
//
//	vfs        the interface of a file system, and this machine's disk
//	sysroot    resolves links as a program inside a file system would
//	archive    reads a container into a memfs
//	memfs      the in-memory file system
//	oci        puts images together from their layers
//	coinstall  lays packages out as their package manager would
//	pkgdb      reads package managers' records of what they installed
//	datafile   tells archives that are data, and stay closed
//	budget     the limits on one container, and progress
//	remote     the network; only the command imports it
//
// docs/packages.md has what users need most. The rest of the rules follow.
//
// # Packages given together
//
// Unpacked packages that are named together are laid out as one install too, with each other or with packed ones. So
// are tar and zip files that hold only usr, opt and the like, as pacman's do. A directory stays separate if one of
// its symbolic links points out of it to this machine's files, as those made by "cp -s" do.
//
// Package datafile decides which nested archives stay closed. Except for site-packages, only the directories below
// the path that the user named count. Data that is not named like an archive, such as PyTorch's checkpoints and
// compressed manual pages, is neither opened nor listed.
//
// # Variants of formats
//
//   - zip: zip64; stored, deflate, Deflate64, bzip2, LZMA, zstd and xz. Java's .class, .java and .sig members are not
//     read.
//   - tar: v7, ustar, GNU and pax; sparse files; every filter of xz; pixz's index.
//   - deb and rpm: compressed as tar is, or with lzma.
//   - 7z: LZMA, LZMA2, deflate, Deflate64, bzip2, PPMd and stored, with any branch or delta filter. Swap, Brotli,
//     LZ4, and LZMA with lc+lp above 4 are refused.
//   - cpio: newc, crc and odc. Binary archives are refused, and so are joined ones such as an initramfs.
//   - SquashFS: little-endian, with any compression but lzo. Only the blocks that are read have their checksums
//     compared.
//   - AppImage: type 2 with SquashFS.
//   - Images: OCI and Docker's schema 2, as Docker, Podman, skopeo, crane and Jib write them. Encrypted images and
//     OCI-SIF are refused.
//
// Package unsupported lists the formats that are only named. Those without a magic number are known by their file
// names, and pass for data under any other.
//
// The program before a self-extracting archive is judged as an install of its own. Package appended says what counts
// as a payload. A zip file after unknown bytes is read only if the user names it, if it is named like an archive, or
// if it starts in the first 512 bytes.
//
// # Damage
//
// Nothing is judged of a container that is truncated or fails a checksum, because what is left could give a wrong
// verdict. The exception is a zip file on disk, where a corrupt member affects only itself, although the verdict is
// never "ok".
//
// Zeros may follow a compressed stream, a deb, a SquashFS or a zip file, and line ends may follow a zip file. Any
// other data there is an error, as are joined zip files, and members that a zip file's directory does not list.
//
// Plain tar, cpio and asar files have no checksum of their contents, so package filescan has to notice zeros inside a
// member. Small members that are zeroed with their headers, in the last 10 KiB of a tar file, pass for its padding.
//
// A stream holds a file's bytes only under its first name. If those were passed over, and a hard link's name shows
// that they matter, the link gives "unknown". This happens in a pipe, a download, a deb or a layer, and never to a
// binary.
//
// # Images
//
//   - A directory of images may lie at any depth, also in an archive. No symbolic link is followed out of it to a
//     part.
//   - An image with a missing or corrupt part is "unknown". The other images of its file are still judged.
//   - Without a build for linux/amd64, the only build is judged. Other platforms' builds are listed as skipped.
//   - SBOMs, signatures and attestations are skipped. The files of other artifacts, and those beside an image, are
//     judged as plain files.
//   - The layers of an image that is no longer listed, as after its tag has moved, are skipped, as by "docker load".
//   - In an archive, a layer must be named by a hash, or its name or directory must start with "layer".
//   - An Apptainer image or sandbox gets its environment from the plain assignments in /.singularity.d/env. A path
//     that leads into a sandbox on the disk is judged without that environment.
//   - A runtime bundle, as "umoci unpack" writes it, is a plain root file system. Its config.json is not read.
//
// Several images in one file are shown under these names, each of which also selects its image:
//
//	images.tar:app:v1                        with a tag
//	images.tar:app:v1@sha256:2a9f1765e205    with a tag that another image has too
//	images.tar:sha256:2a9f1765e205           without a tag, in index.json
//	images.tar:2                             without a tag, by its place in manifest.json
//
// An image's other tags select it too, with or without "docker.io/library/", "docker.io/" or "localhost/". A name may
// also follow a URL that ends in an archive's extension.
//
// # Passes over a container
//
// A container is normally read once, and only the facts of its members are kept. One on disk is read again if a
// partial temporary copy lacked needed bytes (archive/spool_partial.go), or for a hard link as described above.
//
// # Decoders that are not from a library
//
// The packages xz, sevenzip, zip, squashfs, sif, oci and remote give their own reasons. These figures are CPU times,
// with each library linked into gfxkit (Go 1.26, linux/amd64, no cgo), and with gfxkit's LZMA decoder in Go alone:
//
//   - xz: the 25 MB tar file in Debian 12's librocrand1 takes 0.39 s. github.com/mikelolasagasti/xz 1.0.1 takes
//     0.67 s, and github.com/ulikunitz/xz 0.5.18 takes 0.96 s and reads no filtered stream.
//   - LZMA and lzip: the same file as LZMA takes 0.44 s, and 1.07 s with github.com/ulikunitz/xz.
//   - Deflate64: neither compress/flate nor github.com/klauspost/compress decodes it, and no other library was
//     measured. 20 MiB of a shared library takes 0.12 s, and 0.11 s with unzip 6.0.
//   - AOTriton's AKS2 archives do use github.com/mikelolasagasti/xz, because only their start is needed: it decodes
//     8 KiB in 0.13 ms, where package xz takes 2.9 ms.
//
// # Adding an archive format
//
//  1. Parse it in a package under internal/format, with a Match function for the first bytes, a test and a fuzz
//     target. The parser takes an io.Reader or io.ReaderAt and container.Limits, and yields members.
//  2. In package archive, write an adapter that returns a memfs.FS. rpm.go is a short example. AddFile and addMember
//     apply the limits, examineStream and examineAt take a file's bytes, and scope.decompress removes any
//     compression.
//  3. Add a row and the usual extension to formats.go there, and a row to docs/packages.md.
//  4. Add a line to TestEachFormatEqualsItsUnpackedTree that makes the format with its own tool. Add a sample to
//     internal/format/testdata/make.sh, for the tests of corrupt input and the fuzzers.
//  5. Add it to the packings in test/robust.
//
// To have a format refused by name, add a row to internal/format/unsupported/table.go.
package source
