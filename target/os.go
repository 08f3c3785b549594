package target

// OS is the system that software runs on. ROCm's rules differ between them.
type OS string

// The systems. WSL counts as Linux.
const (
	Linux   OS = "linux"
	Windows OS = "windows"
	MacOS   OS = "macos"
)
