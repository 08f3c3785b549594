package vfs

import (
	"os"
	"path"
	"path/filepath"
	"testing"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestDiskReadsHardLinksOnceAndKeepsTheUsersSpelling(t *testing.T) {
	t.Chdir(t.TempDir())
	hiptest.Write(t, filepath.Join("lib", "a.so"), hiptest.LibraryFor("gfx900").Bytes())
	hiptest.Write(t, filepath.Join("lib", "script"), []byte("#!/bin/sh"))
	testenv.Check(os.Link(filepath.Join("lib", "a.so"), "b.so"))

	disk := NewDisk(filescan.Options{})
	dir := testenv.Must(disk.Name("lib"))
	first, second := path.Join(dir, "a.so"), path.Join(dir, "../b.so")
	if facts := disk.Content(first); len(facts.Bundles) != 1 || facts != disk.Content(second) {
		t.Errorf("the two names give %+v and %+v", facts, disk.Content(second))
	}
	if !disk.Content(path.Join(dir, "script")).Script {
		t.Error("the script is not recognised")
	}
	if disk.Display(first) != filepath.Join("lib", "a.so") || disk.Display(second) != "b.so" {
		t.Errorf("shown as %s and %s", disk.Display(first), disk.Display(second))
	}
}

func TestDotDotAfterALinkIsWhereTheSystemSays(t *testing.T) {
	dir := testenv.Must(filepath.EvalSymlinks(t.TempDir()))
	testenv.Check(os.MkdirAll(filepath.Join(dir, "a", "b"), 0o700))
	if err := os.Symlink(filepath.Join("a", "b"), filepath.Join(dir, "link")); err != nil {
		t.Skip(err)
	}
	got := DiskPath(testenv.Must(DiskName(dir + filepath.FromSlash("/link/../file"))))
	if want := filepath.Join(dir, "a", "file"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
