package ldso

import (
	"path"

	"github.com/gfxkit/gfxkit/internal/format/ldcache"
	"github.com/gfxkit/gfxkit/internal/install/scope"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
)

// cacheOf returns a root's ld.so.cache, or nil if it has none that can be read.
func (l *Linker) cacheOf(root *sysroot.Root) *ldcache.Cache {
	cache, ok := l.caches[root]
	if !ok {
		cache = root.Content(root.Abs(rocm.LinkerCache)).LinkerCache
		l.caches[root] = cache
	}
	return cache
}

// findInCache returns the library that ld.so.cache has for a name, or nil. The cache can list
// a directory that ld.so.conf does not, because ldconfig also takes them as arguments.
func (l *Linker) findInCache(by *scope.File, name string) *scope.File {
	if isForWindows(by) {
		return nil
	}
	for root := by.Scope.Root; root != nil; root = root.Fallback {
		cache := l.cacheOf(root)
		if cache == nil {
			continue
		}
		for _, listed := range cache.Paths(name) {
			if found := l.findIn(by, []string{root.Abs(path.Dir(listed))}, path.Base(listed)); found != nil {
				return found
			}
		}
	}
	return nil
}
