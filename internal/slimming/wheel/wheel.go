// Package wheel lists a Python wheel, extracts one member at a time, and describes the wheel with changes.
//
// A wheel of torch unpacks to 13 GB, so it is never unpacked whole. Package [zip] of klauspost/compress is used
// because the standard library's omits the zip64 field from the local header of a member that it copies.
package wheel

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/gfxkit/gfxkit/internal/format/container"
	"github.com/gfxkit/gfxkit/internal/slimming/record"
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
)

// Wheel is an open wheel. It is safe for concurrent use.
type Wheel struct {
	// Entries are the members in their order, and before each the directories that it implies.
	Entries []tree.Entry
	// TempDir, if set, is where large members are extracted.
	TempDir string

	archive *zip.Reader
	size    int64
	members map[string]*zip.File
	// record is the name of its RECORD file.
	record string
}

// Open reads the directory of a wheel. It fails for one that an installer would refuse, or might unpack in two ways.
func Open(ctx context.Context, file io.ReaderAt, size int64) (*Wheel, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) { // add tells which name it is
		return nil, describe(err)
	}
	if err := container.DefaultLimits().CheckMembers(int64(len(archive.File))); err != nil {
		return nil, err
	}
	registerMethods(archive)
	w := &Wheel{archive: archive, size: size, members: make(map[string]*zip.File, len(archive.File))}
	isDir := map[string]bool{".": true}
	for _, member := range archive.File {
		if err := w.add(ctx, member, isDir); err != nil {
			return nil, err
		}
	}
	if w.record == "" {
		return nil, errors.New("not a valid wheel: it has no .dist-info/RECORD")
	}
	return w, nil
}

// nameOf returns the name of a member's entry. Some Windows tools write backslashes.
func nameOf(member *zip.File) string { return path.Clean(strings.ReplaceAll(member.Name, `\`, "/")) }

// add lists a member. isDir has every name so far.
func (w *Wheel) add(ctx context.Context, member *zip.File, isDir map[string]bool) error {
	entry, err := entryOf(ctx, member)
	if err != nil {
		return err
	}
	name := entry.Name
	if err := w.addDirectory(path.Dir(name), isDir); err != nil {
		return err
	}
	if entry.Mode.IsDir() {
		return w.addDirectory(name, isDir)
	}
	if _, isTaken := isDir[name]; isTaken {
		return duplicateError(name)
	}
	if record.IsRecord(name) && strings.Count(name, "/") == 1 {
		if w.record != "" {
			return fmt.Errorf("not a valid wheel: it has both %q and %q", w.record, name)
		}
		w.record = name
	}
	isDir[name] = false
	w.members[name] = member
	w.Entries = append(w.Entries, entry)
	return nil
}

func (w *Wheel) addDirectory(name string, isDir map[string]bool) error {
	if wasDir, isTaken := isDir[name]; wasDir {
		return nil
	} else if isTaken {
		return duplicateError(name)
	}
	if err := w.addDirectory(path.Dir(name), isDir); err != nil {
		return err
	}
	isDir[name] = true
	w.Entries = append(w.Entries, tree.Entry{Name: name, Mode: fs.ModeDir | 0o755})
	return nil
}

func duplicateError(name string) error {
	return fmt.Errorf("not a valid wheel: it has two members named %q", name)
}

func entryOf(ctx context.Context, member *zip.File) (tree.Entry, error) {
	limits := container.DefaultLimits()
	entry := tree.Entry{Name: nameOf(member), Mode: member.Mode().Perm()}
	size := int64(member.UncompressedSize64)
	if err := errors.Join(limits.CheckName(len(member.Name)), limits.CheckMemberSize(size)); err != nil {
		return entry, err
	}
	top, _, _ := strings.Cut(entry.Name, "/")
	if top == "" || top == ".." || isDrive(top) {
		return entry, fmt.Errorf("not a valid wheel: the member %q would be installed outside it", member.Name)
	}
	switch {
	case strings.HasSuffix(member.Name, "/") || strings.HasSuffix(member.Name, `\`):
		entry.Mode |= fs.ModeDir
	case member.Mode()&fs.ModeSymlink != 0:
		entry.Mode |= fs.ModeSymlink
		if err := limits.CheckName(int(size)); err != nil {
			return entry, err
		}
		err := inflate(ctx, member, func(contents io.Reader) error {
			text, err := io.ReadAll(contents)
			entry.Link = string(text)
			return err
		})
		return entry, memberError(member, err)
	default:
		entry.Size = size
	}
	return entry, nil
}

func isDrive(element string) bool { return len(element) >= len("C:") && element[1] == ':' }

// Signatures returns the names of the members that sign RECORD. They cannot survive a change of it.
func (w *Wheel) Signatures() []string {
	names := []string{w.record + ".jws", w.record + ".p7s"}
	return slices.DeleteFunc(names, func(name string) bool { return w.members[name] == nil })
}
