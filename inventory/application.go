package inventory

import "github.com/gfxkit/gfxkit/target"

// Application is a program whose own rules for GPUs are known, as it is installed.
type Application struct {
	// Name is the program's name as its makers spell it, such as "Ollama".
	Name string
	// Versions names the range of versions that its files point to, such as "0.30 or later".
	// It is "" if all versions have the same rules.
	Versions string
	// HasVulkan is set if its Vulkan back end is installed.
	HasVulkan bool
	// HasSource is set if it ships the source of its kernels, to compile for a GPU that it has no code for.
	HasSource bool
	// Backend is the name by which its settings refer to its ROCm back end.
	Backend string
	// Targets are the only processors that it accepts, if a file of its own lists them.
	Targets []target.Processor
	// Checks is the path of the part in which it looks for a GPU's kernels before it uses the GPU, or "".
	Checks string
	// Settings says where to set its environment variables, if a shell's do not reach it.
	// It is a phrase for people.
	Settings string
	// SettingsCommands are the shell commands that Settings quotes.
	SettingsCommands []string `json:"-"`
}
