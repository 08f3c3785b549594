// Package pasted finds the output of GPU tools, such as rocminfo and lspci, in text that people
// paste into bug reports. It records what each tool printed; package device decides what that means.
//
// Pasted text is rarely complete. It may be filtered by grep, quoted, mixed with prose, or hold the
// output of several tools. So it is read line by line, and lines that no tool prints are ignored:
//
//  1. [Clean] removes what terminals, logs, mail and Markdown add.
//  2. [Parse] rewrites JSON and CSV as "label: value" lines, matches each line against the tables
//     of tools and patterns, and returns one [Listing] for each run of each tool that it found.
//  3. The methods of [Entry] convert the printed values to numbers, sizes and addresses.
//
// [Read] does the first two for text that may have been wrapped or reflowed. It searches the text without
// its white space for the phrases in phrases.go, joins the lines that cut one, and checks that the parser
// then read each.
//
// [OS] and [Variables] read what the text says about the system around the GPUs.
//
// The tables are in tools.go and patterns.go for GPU tools, logs.go for programs' logs, and systems.go
// for system summaries. A line that none of them knows may still name a GPU: see mentions.go.
// A new line pattern also needs a phrase in phrases.go, to be found when it is wrapped.
package pasted

// Listing is the output of one run of a tool.
type Listing struct {
	Tool *Tool
	// Entries has one element for each device, including CPUs and other vendors' GPUs.
	Entries []*Entry
	// Count is the number of GPUs that the tool said there are, or 0.
	Count int
	// Superseded is set if the text has a later run of the same tool.
	Superseded bool
	// Recognized is set if the text has a line that only this tool prints. Without one the listing
	// may be an accident: any text can have a "Name:" line.
	Recognized bool
	// Failure is the first of the tool's lines that reports an error.
	Failure string
	// Err is set if Entries cannot be trusted: the text has lost its line breaks, lists too many
	// devices, or holds several runs of the tool that disagree.
	Err error
}

// Entry is what a tool printed about one device.
type Entry struct {
	// Fields holds the printed values, indexed by [Field]. One that was not printed is empty.
	Fields [fieldCount]string
	// Platform is the number of the OpenCL platform that lists the device.
	Platform int
	// id is the tool's own identifier for the device. It is empty if grep removed that line.
	id string
}

// Field is a property of a device that tools print.
type Field int

// The fields of an [Entry].
const (
	Product         Field = iota // the marketing name
	Name                         // the driver's name for the device; AMD's runtimes give the processor
	ISA                          // the target ID
	DeviceID                     // the PCI device ID
	Type                         // CPU, GPU, integrated GPU and so on
	ModelID                      // a PCI device ID or, in older releases, a subsystem ID
	VendorID                     // the PCI vendor ID
	Revision                     // the PCI revision
	Address                      // the whole PCI address, in one of several formats
	Bus                          // the bus of the PCI address
	Slot                         // the device number of the PCI address
	Domain                       // the domain of the PCI address
	Node                         // the number of the KFD node
	UUID                         // the identifier that ROCR_VISIBLE_DEVICES accepts
	CUs                          // the number of compute units
	Multiprocessors              // the number of CUs, or of WGPs on RDNA
	WarpSize                     // the wavefront size
	MaxThreads                   // the largest work-group
	MaxThreadsX                  // the largest extent of a work-group in x
	MaxThreadsY                  // the same in y
	MaxThreadsZ                  // the same in z
	ClockMHz                     // the highest clock rate
	Memory                       // the size of global memory, with or without a unit
	SharedMemory                 // the size of the LDS, with or without a unit
	Integrated                   // "1" or "APU" for an iGPU
	Cooperative                  // whether cooperative launch is supported, as a number
	Index                        // the number that the runtime gives the device
	Major                        // the first number of the compute capability, which on AMD's GPUs is that of the ISA
	Minor                        // the second
	Instance                     // Windows' identifier, which holds the PCI ID: PCI\VEN_1002&DEV_73DF&...
	Chip                         // Windows' name for the chip: AMD Radeon Graphics Processor (0x73DF)
	XNACKOn                      // set if the process runs with xnack on, which is not the default
	Refusal                      // the words with which the kernel's compute driver left the GPU out
	fieldCount

	// These direct the parser, and are not stored.

	noField       // the label only shows which tool printed the text
	platformStart // the devices of another OpenCL platform follow
	poolSegment   // the kind of the memory pool whose size follows
	deviceCount   // how many GPUs the tool found
	poolSize      // the size of that pool
)

// isName reports whether the field holds one of a device's names.
func (f Field) isName() bool { return f == Product || f == Name || f == ISA }

// identifiesDevice reports whether a second value of the field must belong to another device.
func (f Field) identifiesDevice() bool {
	return f.isName() || f == DeviceID || f == Type || f == Instance || f == Chip
}
