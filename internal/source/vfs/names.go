package vfs

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// DiskName returns the name that a [Disk] has for a path of this operating system.
func DiskName(osPath string) (string, error) {
	if osPath == "" {
		return "", fs.ErrNotExist
	}
	absolute, err := filepath.Abs(resolveDotDot(osPath))
	if err != nil {
		return "", err
	}
	if volume := filepath.VolumeName(absolute); volume != "" {
		// The volume is one element, with its own backslashes if it is a network share.
		return path.Join("/", volume, filepath.ToSlash(absolute[len(volume):])), nil
	}
	return absolute, nil
}

// resolveDotDot asks the system for the directory of a path that holds "..".
// After a link, that is not where the text says.
func resolveDotDot(osPath string) string {
	if !slices.Contains(strings.Split(filepath.ToSlash(osPath), "/"), "..") {
		return osPath
	}
	if !filepath.IsAbs(osPath) {
		if wd, err := os.Getwd(); err == nil {
			osPath = wd + string(filepath.Separator) + osPath // filepath.Join would remove the ".."
		}
	}
	dir, file := filepath.Split(osPath)
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		return filepath.Join(resolved, file)
	}
	return osPath
}

// DiskPath is the reverse of [DiskName].
func DiskPath(name string) string {
	if filepath.Separator == '/' {
		return name
	}
	volume, rest, _ := strings.Cut(strings.TrimPrefix(name, "/"), "/")
	return volume + filepath.FromSlash("/"+rest)
}

// RealDiskName returns a [Disk]'s name with its links resolved, or as it is if that fails.
func RealDiskName(name string) string {
	resolved, err := filepath.EvalSymlinks(DiskPath(name))
	if err != nil {
		return name
	}
	name, _ = DiskName(resolved)
	return name
}
