package explain

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/logfacts"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Facts is what a text shows of the machine and the software. A zero field means that it does not tell.
// Its lists are never nil.
type Facts struct {
	GPUs []GPU     `json:"gpus"`
	Held []Holding `json:"held"`
	// ROCm has each release that the text names. Several can mean a mixed install.
	ROCm    []inventory.Version `json:"rocm"`
	HIP     inventory.Version   `json:"hip,omitzero"`
	Torch   string              `json:"torch,omitzero"`
	Program string              `json:"program,omitzero"`
	OS      target.OS           `json:"os,omitzero"`
	// Env holds the runtime's environment variables that were in effect.
	Env device.Env `json:"env,omitempty"`
	// Paths are those of the library that failed and of the Python environment, on the machine that wrote the text.
	Paths []string `json:"paths"`
}

// GPU is a GPU that a text shows.
type GPU struct {
	Name string `json:"name,omitzero"`
	// Target is the hardware's. It is zero if the text shows only what an override made of it.
	Target target.ID `json:"target,omitzero"`
	// Failed is set if the program says that it stopped on this GPU.
	Failed bool `json:"failed,omitzero"`
}

// Holding is a list of the targets that some software was built for, or accepts.
type Holding struct {
	// By names the software, such as "rocBLAS". Path is its file or directory.
	By      string      `json:"by"`
	Path    string      `json:"path,omitzero"`
	Targets []target.ID `json:"targets"`
}

func describeFacts(f *logfacts.Facts) Facts {
	described := Facts{
		GPUs: []GPU{}, Held: []Holding{}, ROCm: sliceutil.NonNil(f.ROCm), HIP: f.HIP, Torch: f.Torch,
		Program: f.Program, OS: f.Machine.OS, Env: f.Machine.Env,
		Paths: sliceutil.AppendUnique([]string{}, f.Library, f.Environment),
	}
	for i, gpu := range f.Machine.GPUs() {
		described.GPUs = append(described.GPUs, GPU{Name: gpu.Name, Target: gpu.Target, Failed: i == f.Failed})
	}
	for _, held := range f.Held {
		targets := sliceutil.NonNil(slices.SortedFunc(slices.Values(held.Targets), target.ID.Compare))
		described.Held = append(described.Held, Holding{By: string(held.By), Path: held.Path, Targets: targets})
	}
	return described
}

// checkCommand returns the command line that judges the software of a text, or "" if the text names none.
func checkCommand(f *logfacts.Facts) string {
	// These hold far more than one Python environment.
	isSystemPrefix := f.Environment == "/usr" || f.Environment == "/usr/local" ||
		strings.HasSuffix(f.Environment, "/.local")
	var operand string
	switch library, _ := (&inquiry{Facts: f}).application(); {
	case library != nil && library.Application.Service != "":
		operand = library.Application.Service
	case f.Environment != "" && !isSystemPrefix:
		operand = f.Environment
	case f.Engine == logfacts.Torch:
		operand = rocm.TorchPackage
	case f.Library != "":
		operand = f.Library
	case library != nil && library.Application.Home == "":
		operand = "llama-server"
	default:
		return ""
	}
	return shell.Join(f.Machine.OS, "gfxkit", "check", operand)
}
