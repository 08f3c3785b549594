//go:build !linux

package tree

import (
	"io/fs"
	"time"
)

func accessTime(info fs.FileInfo) time.Time { return info.ModTime() }

func isKernelFileSystem(string) bool { return false }

func checkAttributes(string) error { return nil }

func renameNoReplace(from, to string) error { return renameIfAbsent(from, to) }
