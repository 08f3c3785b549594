package inventory

import "github.com/gfxkit/gfxkit/target"

// Install is the software that loads one HIP runtime, such as a Python environment or a release of ROCm.
// It gets one verdict for each GPU.
type Install struct {
	// Root is the name of the install: a file or directory that tells it from the others of the same scan.
	Root string
	// OS is the system that the binaries are for. It is "" if none of them says.
	OS      target.OS
	Runtime Runtime
	// Env holds the environment variables that ship with the software, such as an image's or a systemd service's.
	Env map[string]string
	// Parts are sorted by path.
	Parts []Part
	// Missing lists the libraries that would hold GPU code and that the dynamic linker
	// would not find. The HIP runtime is among them only if another major version of it is there.
	Missing []MissingLibrary
	// Refused lists the binaries that cannot be loaded, whatever the GPU.
	Refused []Refusal
	// Components are the packages, programs and libraries that can be used apart, sorted by name.
	Components []Component
	// Application is set if the install is a program whose own rules are known.
	Application *Application
	// Builds lists the software here that holds no AMD GPU code, and why not.
	Builds []Build
	// Skipped lists the files with GPU code that the software never loads, and the archives that were not opened.
	Skipped []Skipped
}

// Component is something in an install that works or fails on its own: a Python package,
// a program, or a library of a ROCm release.
type Component struct {
	Name string
	// Role is [Optional] if the rest of the software can do without it, and otherwise [Required].
	Role Role
	// Own has the paths of the parts and refused binaries that it consists of, and Loads those of the others
	// that it loads.
	Own, Loads []string
	// Missing names the missing libraries that it needs.
	Missing []string
}

// MissingLibrary is a library that is needed and was not found.
type MissingLibrary struct {
	// Name is what the dynamic linker looks for, such as "librocblas.so.4".
	Name string `json:"name"`
	// NeededBy is the path of the first binary that asks for it.
	NeededBy string `json:"needed_by"`
	// Role is the role that the library would have.
	Role Role `json:"role"`
	// Found is the path of the same library in another major version, if there is one.
	Found string `json:"found,omitzero"`
	// Package is the package that supplies it, if that is known.
	Package Package `json:"package,omitzero"`
}

// BuildKind says why software holds no AMD GPU code.
type BuildKind string

// The reasons why software can have no AMD GPU code.
const (
	// NVIDIABuild software was built for CUDA.
	NVIDIABuild BuildKind = "nvidia"
	// CPUBuild software uses no GPU. If the scan left out dependencies, that is known only of the files that it read.
	CPUBuild BuildKind = "cpu"
	// RunTimeBuild software compiles or loads its kernels when it runs (JIT), so its files do not
	// tell which GPUs it works on. A script or an interpreter counts as such.
	RunTimeBuild BuildKind = "run_time"
)

// Build is software that holds no AMD GPU code.
type Build struct {
	Path string    `json:"path"`
	Kind BuildKind `json:"kind"`
	// Reason is a clause for people, such as "torch 2.5.1+cu124 is built for NVIDIA GPUs (CUDA)".
	Reason string `json:"reason"`
	// Advice says what to do about it, if anything is known.
	Advice string `json:"advice,omitzero"`
	// Uninstall is the shell command that Advice quotes, if it has one.
	Uninstall string `json:"uninstall,omitzero"`
	// Package is the package to replace, if there is Advice and the package is known.
	Package Package `json:"package,omitzero"`
}

// Skipped is a file or directory that takes no part in the verdict, such as a test or a dangling symbolic link.
type Skipped struct {
	Path string `json:"path"`
	// Reason is a phrase for people, such as "a benchmark".
	Reason string `json:"reason"`
	// Archive is set for an archive that was taken for data, and so was not opened.
	Archive bool `json:"-"`
}
