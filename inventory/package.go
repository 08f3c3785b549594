package inventory

// Manager is a package manager, named as its command is. Later releases can add others.
type Manager string

// The package managers that a scan tells apart.
const (
	Pip        Manager = "pip"
	UV         Manager = "uv"
	Conda      Manager = "conda"
	Mamba      Manager = "mamba"
	Micromamba Manager = "micromamba"
	APT        Manager = "apt"
	DNF        Manager = "dnf"
	Zypper     Manager = "zypper"
	Pacman     Manager = "pacman"
	Nix        Manager = "nix"
	Spack      Manager = "spack"
)

// Package is a package of a package manager. Any field may be empty, and the zero Package is none.
type Package struct {
	Manager Manager `json:"manager"`
	Name    string  `json:"name,omitzero"`
	// Version is set for the managers of environments, whose commands need it to get the same build again.
	Version string `json:"version,omitzero"`
	// Provides stands in for the name of an RPM package. It is a capability such as "librocblas.so.4()(64bit)".
	Provides string `json:"provides,omitzero"`
	// Environment is the conda environment or, for pip and uv, the Python interpreter that the package goes with.
	Environment string `json:"environment,omitzero"`
	// Installed is set for the package of a missing library if its manager has it on record:
	// the library was deleted.
	Installed bool `json:"installed,omitzero"`
}

// BuildSystem says how a part's source is told which targets to compile for.
// The zero value is for any other source, whose compiler takes flags.
type BuildSystem string

// The build systems that a scan tells apart.
const (
	// CMakeBuild takes GPU_TARGETS, as llama.cpp does.
	CMakeBuild BuildSystem = "cmake"
	// TorchExtensionBuild takes PYTORCH_ROCM_ARCH.
	TorchExtensionBuild BuildSystem = "torch_extension"
	// Prebuilt is for what users do not compile themselves, such as torch and ROCm's own libraries.
	Prebuilt BuildSystem = "prebuilt"
)
