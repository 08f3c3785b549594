package rocm

// PackageCache is how to recognise the directory from which an installer links unpacked packages into environments.
type PackageCache struct {
	Installer string
	// Entries are names that the directory has all of.
	Entries []string
}

// PackageCaches are as micromamba 2 and uv 0.12 made them, in December 2026. conda shares the former's.
var PackageCaches = []PackageCache{
	{Installer: "conda", Entries: []string{"urls.txt", "cache"}},
	{Installer: "uv", Entries: []string{"CACHEDIR.TAG", "archive-v0"}},
}
