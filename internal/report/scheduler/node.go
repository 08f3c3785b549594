// Package scheduler lets Kubernetes and Slurm send a job to the nodes that can run it.
//
// It has two halves, which must agree. [NodeOf] describes a machine by its GPUs, as labels for
// Kubernetes or features for Slurm. [ForFleet] and [ForAnyCluster] turn verdicts into a [Rule]
// over those labels, which is printed as an affinity or a constraint. [ListNodes] needs no labels: it names hosts.
//
// Labels describe hardware alone. Environment variables belong to a job, which does not inherit a node's.
// Where labels cannot tell a node that passes from one that fails, a rule leaves out both.
// So a rule for a fleet leaves out all machines with the same GPUs if one fails for its environment variables or its
// PCIe atomics. A rule for any cluster leaves out:
//
//   - every node, if the job overrides one KFD node or hides the first GPU, since labels do not tell a GPU's number;
//   - nodes whose programs start with xnack on, unless the software runs in both modes. In Kubernetes, that applies
//     only to nodes with several processors;
//   - in Kubernetes, nodes with more than eight different processors;
//   - in Slurm, nodes with several processors, if the software may fail on a mix of GPUs that each pass alone.
package scheduler

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/target"
)

// gpuKind stands for all of a node's GPUs that have one processor.
type gpuKind struct {
	processor target.Processor
	ecc       eccState
}

// eccState is the state of sramecc on the GPUs of one kind, as labels spell it.
type eccState string

const (
	// eccUnknown is also the state of a processor without the feature.
	eccUnknown eccState = ""
	eccOn      eccState = ".ecc-on"
	eccOff     eccState = ".ecc-off"
	// eccBoth is a kind of its own, because a runtime can fail on two cards of which it serves either.
	eccBoth eccState = ".ecc-both"
)

// unidentified stands for a processor that is not known.
const unidentified target.Processor = "unknown"

func (k gpuKind) String() string { return string(k.processor) + string(k.ecc) }

func (k gpuKind) withECC(ecc eccState) gpuKind { return gpuKind{processor: k.processor, ecc: ecc} }

// kindOf returns the kind of a single GPU.
func kindOf(id target.ID) gpuKind {
	kind := gpuKind{processor: processorLabel(id.Processor)}
	if !kind.processor.Has(target.SRAMECC) {
		return kind
	}
	switch id.SRAMECC {
	case target.On:
		kind.ecc = eccOn
	case target.Off:
		kind.ecc = eccOff
	}
	return kind
}

// processorLabel keeps a name from a machine file out of labels unless it looks like a processor's.
func processorLabel(p target.Processor) target.Processor {
	const maxLength = 16
	digits, hasPrefix := strings.CutPrefix(string(p), "gfx")
	isWellFormed := len(p) <= maxLength && strings.Trim(digits, "0123456789abcdef") == ""
	if hasPrefix && (p.Known() || isWellFormed) {
		return p
	}
	return unidentified
}

// gpuProcessors returns the processors that a real GPU can have.
func gpuProcessors() []target.Processor {
	return slices.DeleteFunc(target.Processors(), func(p target.Processor) bool {
		return p.Arch() != target.AMDGCN || p.IsGeneric()
	})
}

// allKinds returns every kind of a known processor.
func allKinds() []gpuKind {
	var kinds []gpuKind
	for _, p := range gpuProcessors() {
		kind := gpuKind{processor: p}
		if p.Has(target.SRAMECC) {
			kinds = append(kinds, kind.withECC(eccOn), kind.withECC(eccOff), kind.withECC(eccBoth))
		}
		kinds = append(kinds, kind)
	}
	return kinds
}

// sampleGPUs returns the fewest GPUs that make up the kind.
func (k gpuKind) sampleGPUs(xnack bool) []device.Device {
	gpu := func(sramecc target.Setting) device.Device {
		id := target.ID{Processor: k.processor, SRAMECC: sramecc}
		if xnack && k.processor.Has(target.XNACK) {
			id.XNACK = target.On
		}
		return device.Device{AMD: true, Target: id}
	}
	switch k.ecc {
	case eccOn:
		return []device.Device{gpu(target.On)}
	case eccOff:
		return []device.Device{gpu(target.Off)}
	case eccBoth:
		return []device.Device{gpu(target.On), gpu(target.Off)}
	}
	return []device.Device{gpu(target.Any)}
}

// matches reports whether a node whose GPUs have a target ID that the user gave could be labelled with the kind.
func (k gpuKind) matches(id target.ID) bool {
	if id.SRAMECC == target.Any || k.ecc == eccUnknown {
		return k.processor == id.Processor
	}
	return k == kindOf(id)
}

func kindNames(kinds []gpuKind) []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.String()
	}
	return names
}

// Node is what a scheduler is told about a machine.
type Node struct {
	// kinds are in the order of the processors. There is none on a node without an AMD GPU.
	kinds []gpuKind
	// xnack is set where programs start with xnack on.
	xnack bool
}

// NodeOf describes all of a machine's AMD GPUs, whoever may open them and whatever the environment hides.
func NodeOf(m device.Machine) Node {
	var node Node
	for _, gpu := range m.GPUs() {
		if gpu.Target.XNACK == target.On {
			node.xnack = true
		}
		kind := kindOf(gpu.Target)
		i := node.indexOf(kind.processor)
		if i < 0 {
			node.kinds = append(node.kinds, kind)
		} else if node.kinds[i] != kind {
			node.kinds[i].ecc = eccBoth
		}
	}
	slices.SortFunc(node.kinds, func(a, b gpuKind) int { return a.processor.Compare(b.processor) })
	return node
}

func (n Node) indexOf(p target.Processor) int {
	return slices.IndexFunc(n.kinds, func(k gpuKind) bool { return k.processor == p })
}

// processorsOnly returns the node without the states of its features.
func (n Node) processorsOnly() Node {
	kinds := make([]gpuKind, len(n.kinds))
	for i, kind := range n.kinds {
		kinds[i] = kind.withECC(eccUnknown)
	}
	return Node{kinds: kinds}
}

// none is a label value that no node's GPUs have.
const none = "none"

// signature stands for all of the node's kinds. It fits a Kubernetes label's value, if need be by ending in a hash.
func (n Node) signature() string {
	const maxLabelLength, hashBytes = 63, 6
	words := kindNames(n.kinds)
	if n.xnack {
		words = append(words, "xnack")
	}
	signature := strings.Join(words, "_")
	if len(signature) <= maxLabelLength {
		return cmp.Or(signature, none)
	}
	sum := sha256.Sum256([]byte(signature))
	hash := fmt.Sprintf("%x", sum[:hashBytes])
	lastBreak := strings.LastIndex(signature[:maxLabelLength-len(hash)], "_")
	return signature[:lastBreak] + "_" + hash
}
