package inventory

import (
	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/target"
)

// Container is the format that wraps a bundle's entries.
type Container string

// The containers.
const (
	Bare          Container = "bare"           // a code object on its own, or the images of an older OpenMP binary
	Plain         Container = "plain"          // a clang offload bundle
	Compressed    Container = "compressed"     // a clang offload bundle inside a CCOB
	OffloadBinary Container = "offload_binary" // records of LLVM's newer offload format
	KpackArchive  Container = "kpack"          // the entries that one key has in a kpack archive
)

// Bundle is the same code built for several targets. The runtime picks one entry of it.
type Bundle struct {
	// Offset is where the bundle starts in its file.
	Offset    int64
	Container Container
	// CompressionVersion is the version of the CCOB header, or 0.
	CompressionVersion int
	// Entries are in the order of the bundle's table, without the host's entry.
	Entries []Entry
}

// Entry is one piece of GPU code in a bundle.
type Entry struct {
	// Label is the entry's ID as written, such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
	// Runtimes differ in the spellings that they accept. It is "" outside clang's bundles.
	Label string
	// Target is what the label names or, without a label, what the code states.
	Target target.ID
	// Size is the uncompressed length of the code in bytes.
	Size int64
	// TableEnd is the offset in the uncompressed bundle at which this entry's table row ends.
	// Some runtimes read only the start of a table.
	TableEnd int64
	// Unread is set when the scan skipped the code's own header, because it lies deep in
	// a compressed bundle or a large library, and the target was not of interest.
	Unread bool
	// Header is the code's own header. It is zero if the entry is unread, empty or damaged.
	Header codeobject.Header
	// Damage says why the code's header could not be read.
	Damage string
	// Kernels is filled only on request. KernelDamage says why they could not be read.
	Kernels      []codeobject.Kernel
	KernelDamage string
}
