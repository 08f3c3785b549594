package target

// OS is the operating system that software runs on. ROCm's rules differ between them.
type OS string

// The operating systems that gfxkit distinguishes. WSL counts as Linux.
const (
	Linux   OS = "linux"
	Windows OS = "windows"
	MacOS   OS = "macos"
)
