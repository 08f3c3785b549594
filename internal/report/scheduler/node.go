// Package scheduler lets Kubernetes and Slurm place work: it labels a node by its GPUs, and
// turns verdicts into rules over those labels.
//
// Labels describe hardware alone. Variables belong to a job, which does not inherit a node's.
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

// Kind is all of a node's GPUs that have one processor.
type Kind struct {
	Processor target.Processor
	ECC       ECC
}

// ECC is the state of sramecc on those GPUs, as labels spell it.
type ECC string

// The states. A processor without the feature is ECCUntold too.
const (
	ECCUntold ECC = ""
	ECCOn     ECC = ".ecc-on"
	ECCOff    ECC = ".ecc-off"
	// ECCBoth is a kind of its own, because a runtime can fail on two cards of which it serves either.
	ECCBoth ECC = ".ecc-both"
)

// unidentified stands for a processor that could not be told.
const unidentified target.Processor = "unknown"

func (k Kind) String() string { return string(k.Processor) + string(k.ECC) }

// processors returns those that a GPU can have.
func processors() []target.Processor {
	return slices.DeleteFunc(target.Processors(), func(p target.Processor) bool { return p.Arch() != target.AMDGCN || p.IsGeneric() })
}

// allKinds returns every kind of a known processor.
func allKinds() []Kind {
	var kinds []Kind
	for _, p := range processors() {
		if p.Has(target.SRAMECC) {
			kinds = append(kinds, Kind{p, ECCOn}, Kind{p, ECCOff}, Kind{p, ECCBoth})
		}
		kinds = append(kinds, Kind{p, ECCUntold})
	}
	return kinds
}

// gpus returns GPUs that make up the kind.
func (k Kind) gpus(xnack bool) []device.Device {
	id := target.ID{Processor: k.Processor}
	if xnack && k.Processor.Has(target.XNACK) {
		id.XNACK = target.On
	}
	with := func(state target.Setting) device.Device {
		id.SRAMECC = state
		return device.Device{AMD: true, Target: id}
	}
	switch k.ECC {
	case ECCOn:
		return []device.Device{with(target.On)}
	case ECCOff:
		return []device.Device{with(target.Off)}
	case ECCBoth:
		return []device.Device{with(target.On), with(target.Off)}
	}
	return []device.Device{with(target.Any)}
}

// Node is what a scheduler is told of a machine.
type Node struct {
	// Kinds are in the order of the processors. There is none on a node without an AMD GPU.
	Kinds []Kind
	// XNACK is set where programs start with xnack on.
	XNACK bool
}

// NodeOf describes all of a machine's AMD GPUs, whoever may open them and whatever the variables hide.
func NodeOf(m device.Machine) Node {
	var node Node
	for _, gpu := range m.GPUs() {
		kind := Kind{Processor: labelName(gpu.Target.Processor)}
		if kind.Processor.Has(target.SRAMECC) {
			kind.ECC = [...]ECC{target.Any: ECCUntold, target.On: ECCOn, target.Off: ECCOff}[gpu.Target.SRAMECC]
		}
		node.XNACK = node.XNACK || gpu.Target.XNACK == target.On
		switch at := slices.IndexFunc(node.Kinds, func(k Kind) bool { return k.Processor == kind.Processor }); {
		case at < 0:
			node.Kinds = append(node.Kinds, kind)
		case node.Kinds[at] != kind:
			node.Kinds[at].ECC = ECCBoth
		}
	}
	slices.SortFunc(node.Kinds, func(a, b Kind) int { return a.Processor.Compare(b.Processor) })
	return node
}

// labelName keeps a name from a machine file out of labels unless it looks like a processor's.
func labelName(p target.Processor) target.Processor {
	const longest = 16
	if number, ok := strings.CutPrefix(string(p), "gfx"); ok && len(p) <= longest && strings.Trim(number, "0123456789abcdef") == "" {
		return p
	}
	return unidentified
}

// noNode is a name that no node's GPUs have.
const noNode = "none"

// name stands for all of the node's kinds, and fits a Kubernetes label's value.
func (n Node) name() string {
	const longest, digest = 63, 6
	words := kindNames(n.Kinds)
	if n.XNACK {
		words = append(words, "xnack")
	}
	name := strings.Join(words, "_")
	if len(name) > longest {
		sum := sha256.Sum256([]byte(name))
		return fmt.Sprintf("%s_%x", name[:strings.LastIndex(name[:longest-2*digest], "_")], sum[:digest])
	}
	return cmp.Or(name, noNode)
}

func kindNames(kinds []Kind) []string {
	names := make([]string, len(kinds))
	for i, kind := range kinds {
		names[i] = kind.String()
	}
	return names
}

func (n Node) has(p target.Processor) bool {
	return slices.ContainsFunc(n.Kinds, func(k Kind) bool { return k.Processor == p })
}
