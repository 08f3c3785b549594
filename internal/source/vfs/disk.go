package vfs

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/pathutil"
)

// Disk is this machine's file system. On Windows its names start with the drive: "/C:/Users".
type Disk struct {
	// IsContainer, if set, tells from a file's name and first bytes whether to report it as a container.
	IsContainer func(name string, head []byte) bool

	options filescan.Options

	mu sync.Mutex
	// typed holds the user's own spelling of each path that they named.
	typed  map[string]string
	byName map[string]*diskFile
	// alike groups files by size and time, as a portable way to find hard links.
	alike map[[2]int64][]*diskFile
}

type diskFile struct {
	info  fs.FileInfo
	once  sync.Once
	facts *filescan.File
}

// NewDisk returns the file system, whose files it reads with these options.
func NewDisk(options filescan.Options) *Disk {
	options.RandomAccess = true
	return &Disk{options: options, typed: map[string]string{}, byName: map[string]*diskFile{}, alike: map[[2]int64][]*diskFile{}}
}

// Name returns the name of a path that the user gave, and keeps their spelling for Display.
func (d *Disk) Name(osPath string) (string, error) {
	name, err := DiskName(osPath)
	if err != nil {
		return "", err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, ok := d.typed[name]; !ok {
		d.typed[name] = osPath
	}
	// Who writes one path from the working folder would write its neighbours so too.
	if here, err := DiskName("."); err == nil && filepath.IsLocal(osPath) && here != "/" && d.typed[here] == "" {
		d.typed[here] = "."
	}
	return name, nil
}

// DiskName returns the name that a Disk has for a path of this system.
func DiskName(osPath string) (string, error) {
	if osPath == "" {
		return "", fs.ErrNotExist
	}
	if slices.Contains(strings.Split(filepath.ToSlash(osPath), "/"), "..") {
		// After a link, ".." is not where the text says, so the system has to be asked.
		if !filepath.IsAbs(osPath) {
			if wd, err := os.Getwd(); err == nil {
				osPath = wd + string(filepath.Separator) + osPath
			}
		}
		dir, file := filepath.Split(osPath)
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			osPath = filepath.Join(resolved, file)
		}
	}
	absolute, err := filepath.Abs(osPath)
	if err != nil {
		return "", err
	}
	if volume := filepath.VolumeName(absolute); volume != "" {
		// The volume is one element, with its own backslashes if it is a network share.
		return path.Join("/", volume, filepath.ToSlash(absolute[len(volume):])), nil
	}
	return absolute, nil
}

// DiskPath is the reverse of [DiskName].
func DiskPath(name string) string {
	if filepath.Separator == '/' {
		return name
	}
	volume, rest, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	return volume + filepath.FromSlash("/"+rest)
}

// Lstat implements [FS].
func (d *Disk) Lstat(name string) (Entry, error) {
	info, err := os.Lstat(DiskPath(name))
	if err != nil {
		return Entry{}, pathutil.UnwrapPathError(err)
	}
	entry := diskEntry(path.Dir(name), path.Base(name), info.Mode())
	entry.Size = info.Size()
	return entry, nil
}

// ReadDir implements [FS]. After an error it still returns what it could list.
func (d *Disk) ReadDir(name string) ([]Entry, error) {
	listed, err := os.ReadDir(DiskPath(name))
	entries := make([]Entry, len(listed))
	for i, entry := range listed {
		entries[i] = diskEntry(name, entry.Name(), entry.Type())
	}
	return entries, pathutil.UnwrapPathError(err)
}

func diskEntry(dir, name string, mode fs.FileMode) Entry {
	switch {
	case mode.IsDir():
		return Entry{Name: name, Type: Dir}
	case mode.IsRegular():
		return Entry{Name: name}
	case mode&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a Windows junction is irregular
		link, err := os.Readlink(DiskPath(path.Join(dir, name)))
		if err == nil && filepath.VolumeName(link) != "" {
			link, err = DiskName(link)
		} else {
			link = filepath.ToSlash(link)
		}
		if err == nil {
			return Entry{Name: name, Type: Symlink, Link: link}
		}
		if mode&fs.ModeIrregular != 0 {
			return Entry{Name: name} // a file that a cloud drive or deduplication manages
		}
	}
	return Entry{Name: name, Type: Special}
}

// Content implements [FS]. It remembers only the files that matter, so that a large
// tree of ordinary ones costs no memory.
func (d *Disk) Content(name string) *filescan.File {
	d.mu.Lock()
	known := d.byName[name]
	d.mu.Unlock()
	if known != nil {
		return known.facts
	}
	head := make([]byte, filescan.HeadSize)
	n, err := readHead(DiskPath(name), head)
	if err != nil || !filescan.IsRelevant(name, head[:n]) {
		container := d.IsContainer != nil && d.IsContainer(name, head[:n])
		return &filescan.File{Err: pathutil.UnwrapPathError(err), Script: string(head[:2]) == "#!", Container: container}
	}
	file, err := os.OpenFile(DiskPath(name), os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return &filescan.File{Err: pathutil.UnwrapPathError(err)}
	}
	defer file.Close() //nolint:errcheck // opened for reading
	info, err := file.Stat()
	if err != nil {
		return &filescan.File{Err: pathutil.UnwrapPathError(err)}
	}
	known = d.identify(info)
	known.once.Do(func() { known.facts = filescan.Read(name, file, info.Size(), d.options) })
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byName[name] = known
	return known.facts
}

func (d *Disk) identify(info fs.FileInfo) *diskFile {
	key := [2]int64{info.Size(), info.ModTime().UnixNano()}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, other := range d.alike[key] {
		if os.SameFile(info, other.info) {
			return other
		}
	}
	file := &diskFile{info: info}
	d.alike[key] = append(d.alike[key], file)
	return file
}

// Display implements [FS].
func (d *Disk) Display(name string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	for dir := name; ; dir = path.Dir(dir) {
		if typed, ok := d.typed[dir]; ok {
			rest := filepath.FromSlash(strings.TrimPrefix(name[len(dir):], "/"))
			return filepath.Join(typed, rest)
		}
		if dir == path.Dir(dir) {
			return DiskPath(name)
		}
	}
}
