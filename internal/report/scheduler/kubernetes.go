package scheduler

import (
	"fmt"
	"strings"
)

// labelPrefix is in the namespace that Node Feature Discovery always allows.
const labelPrefix = "feature.node.kubernetes.io/gfxkit-"

// The names of the labels, after the prefix.
const (
	signatureLabel = "gpus"
	xnackLabel     = "xnack"
)

// slots is the most processors that a node can have and still be admitted without a machine file.
//
// An affinity has no "all of the node's GPUs", and a list of what a node must lack would let
// through the processors that a newer gfxkit labels. So a mixed node has a fixed number of
// labels, the slots, and puts one kind in each.
const slots = 8

func slotLabel(slot int) string { return fmt.Sprintf("mixed-%d", slot+1) }

// FeatureFile returns the node's labels as Node Feature Discovery reads them.
func (n Node) FeatureFile() string {
	var text strings.Builder
	addLabel := func(name, value string) { fmt.Fprintf(&text, "%s%s=%s\n", labelPrefix, name, value) }
	text.WriteString("# This node's AMD GPUs, from gfxkit detect --format nfd\n")
	if len(n.kinds) == 0 {
		return text.String()
	}
	addLabel(signatureLabel, n.signature())
	for _, kind := range n.kinds {
		addLabel(string(kind.processor), "true")
	}
	if n.xnack {
		addLabel(xnackLabel, "true")
	}
	if len(n.kinds) > 1 && len(n.kinds) <= slots {
		for slot := range slots {
			value := none
			if slot < len(n.kinds) {
				value = n.kinds[slot].String()
			}
			addLabel(slotLabel(slot), value)
		}
	}
	return text.String()
}

// Affinity returns the "affinity" field of a pod's spec, in YAML.
func (r Rule) Affinity() string {
	var w affinityWriter
	w.text.WriteString(`affinity:
  nodeAffinity:
    requiredDuringSchedulingIgnoredDuringExecution:
      nodeSelectorTerms:
`)
	switch {
	case r.Empty():
		w.startTerm("No node has this label: the software is not known to run anywhere.")
		w.requireIn(signatureLabel, []string{none})
	case r.cluster == nil:
		w.startTerm("The node has the GPUs of a machine that passed.")
		w.requireIn(signatureLabel, r.signatures)
	default:
		w.startTerm("The node has one kind of GPU, and the software runs on it.")
		w.requireIn(signatureLabel, r.signatures)
		w.mixedNodeTerms(r.cluster)
	}
	return w.text.String()
}

// affinityWriter writes node selector terms. A node must meet all the requirements of any one term.
type affinityWriter struct{ text strings.Builder }

func (w *affinityWriter) startTerm(comment string) {
	fmt.Fprintf(&w.text, "      # %s\n      - matchExpressions:\n", comment)
}

func (w *affinityWriter) requireIn(label string, values []string) {
	list := strings.Join(values, ", ")
	fmt.Fprintf(&w.text, "        - {key: %s%s, operator: In, values: [%s]}\n", labelPrefix, label, list)
}

func (w *affinityWriter) requireAbsent(label string) {
	fmt.Fprintf(&w.text, "        - {key: %s%s, operator: DoesNotExist}\n", labelPrefix, label)
}

func (w *affinityWriter) mixedNodeTerms(c *clusterRule) {
	usableSlots := slots
	if c.pairsOnly {
		usableSlots = 2
	}
	for _, mix := range c.mixes {
		w.startTerm("Or it has several of these, on which the software runs together.")
		for slot := range slots {
			var allowed []string
			if slot < usableSlots {
				allowed = kindNames(mix)
			}
			w.requireIn(slotLabel(slot), append(allowed, none))
		}
		if !c.passesWithXNACK {
			w.requireAbsent(xnackLabel)
		}
	}
}
