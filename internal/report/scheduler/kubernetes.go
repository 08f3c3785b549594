package scheduler

import (
	"fmt"
	"strings"
)

// labelPrefix is in the namespace that Node Feature Discovery always allows.
const labelPrefix = "feature.node.kubernetes.io/gfxkit-"

// slots is the most processors that a node can have and still be admitted without a machine file.
//
// An affinity has no "all of the node's GPUs", and a list of what a node must lack would let
// through the processors that a newer gfxkit labels. So a mixed node puts a kind in each slot.
const slots = 8

// FeatureFile returns the node's labels as Node Feature Discovery reads them.
func (n Node) FeatureFile() string {
	var text strings.Builder
	label := func(name, value string) { fmt.Fprintf(&text, "%s%s=%s\n", labelPrefix, name, value) }
	text.WriteString("# This node's AMD GPUs, from gfxkit detect --format nfd\n")
	if len(n.Kinds) == 0 {
		return text.String()
	}
	label("gpus", n.name())
	for _, kind := range n.Kinds {
		label(string(kind.Processor), "true")
	}
	if n.XNACK {
		label("xnack", "true")
	}
	if len(n.Kinds) > 1 && len(n.Kinds) <= slots {
		for slot := range slots {
			value := noNode
			if slot < len(n.Kinds) {
				value = n.Kinds[slot].String()
			}
			label(slotName(slot), value)
		}
	}
	return text.String()
}

func slotName(slot int) string { return fmt.Sprintf("mixed-%d", slot+1) }

// Affinity returns the "affinity" field of a pod's spec, in YAML.
func (r Rule) Affinity() string {
	var text strings.Builder
	term := func(comment string) { fmt.Fprintf(&text, "      # %s\n      - matchExpressions:\n", comment) }
	in := func(name string, values []string) {
		fmt.Fprintf(&text, "        - {key: %s%s, operator: In, values: [%s]}\n", labelPrefix, name, strings.Join(values, ", "))
	}
	text.WriteString("affinity:\n  nodeAffinity:\n    requiredDuringSchedulingIgnoredDuringExecution:\n      nodeSelectorTerms:\n")
	switch {
	case r.Empty():
		term("No node has this label: the software is not known to run anywhere.")
		in("gpus", []string{noNode})
	case !r.anyCluster:
		term("The node has the GPUs of a machine that passed.")
		in("gpus", r.names)
	default:
		term("The node has one processor, and the software runs on it.")
		in("gpus", r.names)
	}
	for _, mix := range r.mixes {
		term("Or it has several of these, on which the software runs together.")
		for slot := range slots {
			if r.pairsOnly && slot == 2 {
				mix = nil
			}
			in(slotName(slot), append(kindNames(mix), noNode))
		}
		if !r.xnack {
			fmt.Fprintf(&text, "        - {key: %sxnack, operator: DoesNotExist}\n", labelPrefix)
		}
	}
	return text.String()
}
