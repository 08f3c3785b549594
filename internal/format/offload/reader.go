// Package offload reads the containers that compilers put GPU code in: clang's offload
// bundles, plain and compressed, and LLVM's OffloadBinary records.
package offload

import (
	"fmt"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Reader collects the GPU code of one file. Call [Reader.Finish] for the result.
type Reader struct {
	// Wants says whose costly facts to read. Nil wants none.
	Wants func(target.Processor) bool
	// Kernels asks for the kernels of the wanted entries.
	Kernels bool
	// SkipUnwanted lets the headers of unwanted code go unread in a large file's plain bundles too. It needs Wants.
	SkipUnwanted bool
	// KernelsOf, if set, narrows Kernels to some of the wanted processors.
	KernelsOf func(target.Processor) bool
	// RandomAccess says that reads cost the same in any order, so that a second core can share them.
	RandomAccess bool
	// NVIDIA is set once code for NVIDIA's GPUs has been met.
	NVIDIA bool

	bundles   []inventory.Bundle
	labels    map[string]parsedLabel
	unrelated map[target.Processor]bool
	jobs      []func()
	headers   headerQueue
	// current is the code whose header is being read. A variable for each would be allocated.
	current saferead.Extent
}

// Bundles returns what has been found so far. The entries are incomplete until [Reader.Finish].
func (r *Reader) Bundles() []inventory.Bundle { return r.bundles }

// Finish does the costly reads and returns the bundles. The error names the first damaged entry.
func (r *Reader) Finish() ([]inventory.Bundle, error) {
	r.headers.finish()
	var next atomic.Int64
	work := func() {
		for i := next.Add(1); i <= int64(len(r.jobs)); i = next.Add(1) {
			r.jobs[i-1]()
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(r.jobs)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	r.jobs = nil
	for _, bundle := range r.bundles {
		for i := range bundle.Entries {
			if entry := &bundle.Entries[i]; entry.Damage != "" {
				return r.bundles, fmt.Errorf("the %s entry of the bundle at offset %d: %s", entry.Target, bundle.Offset, entry.Damage)
			}
		}
	}
	return r.bundles, nil
}

// later leaves a costly read to [Reader.Finish], which runs them on every core.
func (r *Reader) later(job func()) { r.jobs = append(r.jobs, job) }

func (r *Reader) wants(entry *inventory.Entry) bool {
	return r.Wants != nil && r.Wants(entry.Target.Processor)
}

func (r *Reader) wantsKernels(entry *inventory.Entry) bool {
	return r.Kernels && r.wants(entry) && (r.KernelsOf == nil || r.KernelsOf(entry.Target.Processor))
}

// Bare reads a code object that is in no container.
func (r *Reader) Bare(code saferead.Extent) error {
	header, err := codeobject.ReadHeader(code.Cached(), code.Size)
	if err != nil {
		return err
	}
	entries := []inventory.Entry{{Target: header.Target, Size: code.Size, Header: header}}
	r.bundles = append(r.bundles, inventory.Bundle{Offset: code.Start, Container: inventory.Bare, Entries: entries})
	r.queueKernels(&entries[0], code)
	return nil
}

// Images reads code objects in no container that are the same code for several targets.
func (r *Reader) Images(code []saferead.Extent) {
	entries := make([]inventory.Entry, len(code))
	for i := range entries {
		entries[i].Size = code[i].Size
	}
	r.addEntries(inventory.Bare, entries, code)
}

// readEntry fills in an entry whose code lies uncompressed in the file.
func (r *Reader) readEntry(entry *inventory.Entry, code saferead.Extent) {
	r.current = code
	readHeader(entry, r.current.Cached())
	r.queueKernels(entry, code)
}

func (r *Reader) queueKernels(entry *inventory.Entry, code saferead.Extent) {
	if r.wantsKernels(entry) {
		r.later(func() { readKernels(entry, code) })
	}
}

// readHeader also gives a target to an entry whose label names none.
func readHeader(entry *inventory.Entry, code io.ReaderAt) {
	if entry.Size > 0 {
		var err error
		if entry.Header, err = codeobject.ReadHeader(code, entry.Size); err != nil {
			entry.Damage = err.Error()
		}
	}
	if entry.Target.Processor == "" {
		entry.Target = entry.Header.Target
	}
	if entry.Target.Processor == "" {
		entry.Target.Processor = unnamed
	}
}

func readKernels(entry *inventory.Entry, code io.ReaderAt) {
	if format := entry.Header.Format; format != codeobject.ELF && format != codeobject.SPIRV {
		return
	}
	var err error
	if entry.Kernels, err = codeobject.ReadKernels(code, entry.Size); err != nil {
		entry.KernelDamage = err.Error()
	}
}
