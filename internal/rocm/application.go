package rocm

import "slices"

// Plugins are libraries that a binary opens with dlopen, and so does not list among its dependencies.
type Plugins struct {
	// Files are glob patterns, relative to the directory of the binary or of the program that loads it.
	Files []string
	// LibraryDirs are patterns like Files, for the directories in which the plugins find their dependencies.
	LibraryDirs []string
	// Keys match the plugins, where their names set them apart.
	Keys Patterns
}

// IsPlugin reports whether a [LibraryKey] is that of a known plugin.
func IsPlugin(key string) bool {
	return slices.ContainsFunc(libraries, func(l *Library) bool {
		return l.Plugins != nil && l.Plugins.Keys.Match(key)
	})
}

// Application is a program's own rules for GPUs.
type Application struct{} // HOOK(apps)

// Fallback is what an application uses in place of ROCm.
type Fallback uint8 // HOOK(apps)
