package vfs

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/format/appended"
	"github.com/gfxkit/gfxkit/internal/source/pkgdb"
	"github.com/gfxkit/gfxkit/internal/util/pathutil"
	"github.com/gfxkit/gfxkit/inventory"
)

// Disk is this machine's file system. On Windows its names start with the drive: "/C:/Users".
type Disk struct {
	// IsContainer, if set, tells from a file's name and first bytes whether to report it as a container.
	IsContainer func(name string, head []byte) bool
	// HasPayload, if set, tells the same of a script or binary, after which a container may follow.
	HasPayload func(name string, file io.ReaderAt, size int64, head []byte) bool
	// Memo, if set, is shared with the disks of other scans.
	Memo *Memo

	options   filescan.Options
	shortcuts shortcuts

	mu sync.Mutex
	// spellings holds the user's own spelling of each path that they named.
	spellings TreeMap[string]
	// byName and byIdentity hold the files that have been read. By the second, hard links are read once.
	byName     map[string]*diskFile
	byIdentity FileMap[*diskFile]
}

type diskFile struct {
	once  sync.Once
	facts *filescan.File
}

// NewDisk returns the file system, whose files it reads with these options.
func NewDisk(options filescan.Options) *Disk {
	options.RandomAccess = true
	options.Reopen = func(name string) (filescan.ReadAtCloser, error) {
		file, _, err := OpenFile(DiskPath(name))
		return file, err
	}
	return &Disk{options: options, byName: map[string]*diskFile{}}
}

// Name returns the name of a path that the user gave, and keeps their spelling for Display.
func (d *Disk) Name(osPath string) (string, error) {
	name, err := DiskName(osPath)
	if err != nil {
		return "", err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.spellings.Add(name, osPath)
	// A user who writes one path from the working directory would write its neighbours so too.
	if workDir, err := DiskName("."); err == nil && filepath.IsLocal(osPath) && workDir != "/" {
		d.spellings.Add(workDir, ".")
	}
	return name, nil
}

// Display implements [FS].
func (d *Disk) Display(name string) string {
	d.mu.Lock()
	defer d.mu.Unlock()
	dir, spelling := d.spellings.Innermost(name)
	if dir == "" || spelling == dir {
		return DiskPath(name)
	}
	return filepath.Join(spelling, filepath.FromSlash(strings.TrimPrefix(name[len(dir):], "/")))
}

// Lstat implements [FS].
func (d *Disk) Lstat(name string) (Entry, error) { return d.Memo.lstat(name, d.lstat) }

func (d *Disk) lstat(name string) (Entry, error) {
	info, err := atPath(d, name, os.Lstat)
	if err != nil {
		return Entry{}, pathutil.UnwrapPathError(err)
	}
	entry := d.entry(Parent(name), path.Base(name), info.Mode())
	entry.Size = info.Size()
	return entry, nil
}

// ErrVirtual is the error of [Disk.ReadDir] for a procfs, a sysfs or the like, where a read can hang.
var ErrVirtual = errors.New("is in one of the kernel's virtual file systems")

// ReadDir implements [FS]. After an error it still returns what it could list.
func (d *Disk) ReadDir(name string) ([]Entry, error) { return d.Memo.readDir(name, d.readDir) }

func (d *Disk) readDir(name string) ([]Entry, error) {
	listed, err := atPath(d, name, listDir)
	entries := make([]Entry, len(listed))
	for i, entry := range listed {
		entries[i] = d.entry(name, entry.Name(), entry.Type())
	}
	return entries, pathutil.UnwrapPathError(err)
}

func (d *Disk) entry(dir, base string, mode fs.FileMode) Entry {
	switch {
	case mode.IsDir():
		return Entry{Name: base, Type: Dir}
	case mode.IsRegular():
		return Entry{Name: base, Type: Regular}
	case mode&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a Windows junction is irregular
		if link, err := atPath(d, Child(dir, base), readLink); err == nil {
			return Entry{Name: base, Type: Symlink, Link: link}
		}
		if mode&fs.ModeIrregular != 0 { // a file that a cloud drive or deduplication manages
			return Entry{Name: base, Type: Regular}
		}
	}
	return Entry{Name: base, Type: Special}
}

// readLink returns the text of a link in the form of a Disk's names.
func readLink(osPath string) (string, error) {
	link, err := os.Readlink(osPath)
	if err == nil && filepath.VolumeName(link) != "" {
		return DiskName(link)
	}
	return filepath.ToSlash(link), err
}

// Content implements [FS]. Without a memo it remembers only the files that matter, so that a large
// directory of ordinary ones costs no memory.
func (d *Disk) Content(name string) *filescan.File { return d.Memo.content(name, d.content) }

func (d *Disk) content(name string) (facts *filescan.File, isOrdinary bool) {
	d.mu.Lock()
	known := d.byName[name]
	d.mu.Unlock()
	if known != nil {
		return known.facts, false
	}
	head := make([]byte, filescan.HeadSize)
	n, err := atPath(d, name, func(osPath string) (int, error) { return readHead(osPath, head) })
	head = head[:n]
	if err == nil && filescan.IsRelevant(name, head) {
		return d.readFacts(name, head), false
	}
	if err == nil && filescan.MayHaveLostStart(head) {
		err = d.checkLostStart(name)
	}
	facts = &filescan.File{
		Err:       pathutil.UnwrapPathError(err),
		Script:    bytes.HasPrefix(head, []byte("#!")),
		Container: d.IsContainer != nil && d.IsContainer(name, head),
	}
	if err == nil && !facts.Container && d.HasPayload != nil && appended.MayHavePayload(name, head) {
		facts.Container, facts.Err = d.hasPayload(name, head)
	}
	return facts, facts.Err == nil && !facts.Script && !facts.Container
}

func (d *Disk) checkLostStart(name string) error {
	file, info, err := d.open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return filescan.CheckLostStart(file, info.Size())
}

func (d *Disk) hasPayload(name string, head []byte) (bool, error) {
	if len(head) < filescan.HeadSize {
		return d.HasPayload(name, bytes.NewReader(head), int64(len(head)), head), nil
	}
	file, info, err := d.open(name)
	if err != nil {
		return false, err
	}
	defer file.Close()
	return d.HasPayload(name, file, info.Size(), head), nil
}

func (d *Disk) open(name string) (file File, info fs.FileInfo, err error) {
	file, err = atPath(d, name, func(osPath string) (opened File, err error) {
		opened, info, err = OpenFile(osPath)
		return opened, err
	})
	return file, info, err
}

// Record implements [FS].
func (d *Disk) Record(name string) *pkgdb.Record {
	if !pkgdb.IsRecord(name) {
		return nil
	}
	file, info, err := d.open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	return pkgdb.Read(name, io.NewSectionReader(file, 0, info.Size()))
}

// PackageOf implements [FS].
func (d *Disk) PackageOf(string) inventory.Package { return inventory.Package{} }

func (d *Disk) readFacts(name string, head []byte) *filescan.File {
	file, info, err := d.open(name)
	if err != nil {
		return &filescan.File{Err: err}
	}
	defer file.Close()
	known := d.identify(info)
	known.once.Do(func() {
		known.facts = filescan.Read(name, file, info.Size(), d.options)
		known.facts.Container = d.HasPayload != nil && d.HasPayload(name, file, info.Size(), head)
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	d.byName[name] = known
	return known.facts
}

// identify returns the same value for every name of one file.
func (d *Disk) identify(info fs.FileInfo) *diskFile {
	d.mu.Lock()
	defer d.mu.Unlock()
	file, ok := d.byIdentity.Get(info)
	if !ok {
		file = &diskFile{}
		d.byIdentity.Add(info, file)
	}
	return file
}
