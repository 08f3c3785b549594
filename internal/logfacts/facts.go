// Package logfacts reads facts out of the lines of a program's log: the GPUs, the targets that the software
// holds or lacks, versions, paths and environment variables. It draws no conclusion about a fault.
//
// A [Collector] takes lines one at a time, in constant memory. Package device finds the GPUs among them.
// For everything else there is a row in rules.go, which names the program that prints the line.
//
// Paths and names are the log's own text, from another machine. Never open one, and quote it in a command.
package logfacts

import (
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Facts is what a text shows. A zero field means that it does not tell.
type Facts struct {
	// Machine has the GPUs, the operating system, and the variables that were in effect.
	// A GPU that is known only by the target of an override has no processor.
	Machine device.Machine
	// Listed counts the first GPUs of Machine, which a program described. The text only names the others,
	// and the machine may have more.
	Listed int
	// IsOrdered is set if all the GPUs are known to be in the runtime's order.
	IsOrdered bool
	// Failed is the index of the GPU on which the program stopped, or -1.
	Failed int
	// OverrideInferred is set if no line sets the override of Machine.Env, and the GPUs' targets imply it.
	OverrideInferred bool
	// IgnoredOverride is an override that the text sets, while the runtime reported other targets.
	IgnoredOverride string

	Held  []Holding
	Lacks []Lack

	// ROCm has the distinct releases that the text names, in order.
	ROCm []inventory.Version
	HIP  inventory.Version
	// Torch is the version of PyTorch, such as "2.4.1+rocm6.0", and Build what its tag says if that is not ROCm.
	Torch string
	Build inventory.BuildKind

	// Program is the name of the outermost known program, and Engine what holds its GPU code.
	Program string
	Engine  Engine
	// Library is the path of the library or kernel directory that failed, or else of the engine's library.
	Library string
	// Environment is the path of the Python environment.
	Environment string
}

// Engine is the library through which a program uses the GPU.
type Engine uint8

// The engines. The zero value is for any other.
const (
	Torch Engine = iota + 1
	GGML
)

// Holder is something that has a list of targets.
type Holder string

// The holders, named for people.
const (
	RocBLAS   = Holder(inventory.RocBLAS)
	HipBLASLt = Holder(inventory.HipBLASLt)
	// Binary is a library or program whose code HIP loads.
	Binary Holder = "binary"
	// Ollama's list is that of the rocBLAS that it ships. It leaves out any other GPU.
	Ollama Holder = "Ollama"
	// PyTorch's list is what torch.cuda.get_arch_list returns.
	PyTorch Holder = "PyTorch"
	// TensorFlow's list is of the processors that it accepts.
	TensorFlow Holder = "TensorFlow"
	// BuildCommand's list was given to a build, which may not be the one that ran.
	BuildCommand Holder = "build command"
)

// Holding is a list of the targets that something holds. It can be empty, or cut short.
type Holding struct {
	By Holder
	// Path is the library or the kernel directory, if the text gives it.
	Path    string
	Targets []target.ID
}

// Lack is a report that something has no code for a GPU.
type Lack struct {
	By   Holder
	Path string
	// Target is the GPU as the runtime saw it, after any override. Old releases of rocBLAS do not give it.
	Target target.ID
}

// Processors returns the distinct processors of the GPUs, in order.
func (f *Facts) Processors() []target.Processor {
	processors := []target.Processor{}
	for _, gpu := range f.Machine.GPUs() {
		processors = sliceutil.AppendUnique(processors, gpu.Target.Processor)
	}
	return processors
}

// Holding returns the list of a holder, or nil.
func (f *Facts) Holding(by Holder) *Holding {
	for i := range f.Held {
		if f.Held[i].By == by {
			return &f.Held[i]
		}
	}
	return nil
}
