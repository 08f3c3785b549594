package inventory

import (
	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/target"
)

// Container is the format that wraps a bundle's entries.
type Container string

// The formats in which GPU code is found.
const (
	Bare          Container = "bare"           // a code object on its own, or the images of an older OpenMP binary
	Plain         Container = "plain"          // a clang offload bundle
	Compressed    Container = "compressed"     // a clang offload bundle with a CCOB (compressed) header
	OffloadBinary Container = "offload_binary" // records of LLVM's newer offload format
	KpackArchive  Container = "kpack"          // the entries that one key has in a kpack archive
)

// Bundle is an offload bundle, or its like in another [Container]: the same kernels compiled for
// several targets. The runtime picks one entry of it for each GPU.
type Bundle struct {
	// File is the file that holds the bundle, if its part stands for several. It is written like [Part.Path].
	// It is "" for a part that is one file, and in a [Choice].
	File string
	// Offset is where the bundle starts in its file.
	Offset    int64
	Container Container
	// CompressionVersion is the version of the CCOB header, or 0.
	CompressionVersion int
	// Entries are in the order of the bundle's table, without the host's entry.
	Entries []Entry
	// Slimmed is set if gfxkit removed entries.
	Slimmed *Slimmed
}

// Entry is the code for one target in a bundle. That is usually a code object, but can be SPIR-V or bitcode.
type Entry struct {
	// Label is the bundle entry ID as written, such as "hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-".
	// Runtimes differ in the spellings that they accept. It is "" outside clang's bundles.
	Label string
	// Target is what the label names or, without a label, what the code states.
	Target target.ID
	// Size is the uncompressed length of the code in bytes.
	Size int64
	// TableEnd is the offset in the uncompressed bundle at which this entry's table row ends.
	// Some runtimes read only the start of a table.
	TableEnd int64
	// Unread is set if the scan did not read Header, because the target was not among those asked for
	// and reading it is slow, as in a compressed bundle or a large library.
	Unread bool
	// Header is the code object's header. It is zero if the entry is unread, empty or corrupt.
	Header codeobject.Header
	// Damage is the error from reading a corrupt or truncated header, or "".
	Damage string
	// Kernels is nil unless the scan was asked for them.
	Kernels []codeobject.Kernel
	// KernelDamage is the error from reading the kernels' metadata, or "".
	KernelDamage string
}
