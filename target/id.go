package target

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/triple"
)

// Setting is the state of a feature in a target ID.
type Setting uint8

// The states that a target ID can give xnack and sramecc.
const (
	// Any means that the ID leaves the feature out. Such code runs either way; such a
	// device lacks the feature, or its state is not known.
	Any Setting = iota
	// Off is written with a minus sign: "xnack-".
	Off
	// On is written with a plus sign: "xnack+".
	On
)

// ID is a target ID: a processor and the features that code needs or a device has,
// as in "gfx90a:sramecc+:xnack-". IDs compare with ==.
type ID struct {
	Processor Processor
	SRAMECC   Setting
	XNACK     Setting
}

// ParseID parses a target ID. It accepts an alias for the processor, features in either
// order, and a leading triple such as "amdgcn-amd-amdhsa--". It checks only the syntax, so that IDs
// newer than the table can be parsed; [ID.Validate] checks the rest.
func ParseID(text string) (ID, error) {
	name, features, hasFeatures := strings.Cut(triple.TrimHSA(text), ":")
	if !isProcessorName(name) {
		return ID{}, fmt.Errorf("target ID %q does not start with a processor name such as gfx90a", text)
	}
	id := ID{Processor: Processor(name)}
	if canonical, ok := Lookup(name); ok {
		id.Processor = canonical
	}
	if !hasFeatures {
		return id, nil
	}
	for feature := range strings.SplitSeq(features, ":") {
		if err := id.setFeature(feature); err != nil {
			return ID{}, fmt.Errorf("target ID %q: %w", text, err)
		}
	}
	return id, nil
}

// isProcessorName checks the syntax alone. A "--" would be the end of some other triple.
func isProcessorName(name string) bool {
	for _, c := range []byte(name) {
		isLetter, isDigit := 'a' <= c && c <= 'z', '0' <= c && c <= '9'
		if !isLetter && !isDigit && c != '-' {
			return false
		}
	}
	return name != "" && !strings.Contains(name, "--")
}

// setFeature applies text such as "xnack+".
func (id *ID) setFeature(feature string) error {
	name := strings.TrimRight(feature, "+-")
	var setting *Setting
	switch name {
	case "sramecc":
		setting = &id.SRAMECC
	case "xnack":
		setting = &id.XNACK
	default:
		return fmt.Errorf("%q is not a feature; the features are sramecc and xnack", name)
	}
	if *setting != Any {
		return fmt.Errorf("%s is given twice", name)
	}
	switch feature[len(name):] {
	case "+":
		*setting = On
	case "-":
		*setting = Off
	default:
		return fmt.Errorf("write %s+ or %s-", name, name)
	}
	return nil
}

// Validate returns an error for an unknown processor, or a feature that the processor lacks.
func (id ID) Validate() error {
	switch p := id.Processor; {
	case p == "":
		return errors.New("no processor")
	case !p.Known() && p != SPIRV:
		return fmt.Errorf("%s is not a known processor", p)
	case id.SRAMECC != Any && !p.Has(SRAMECC):
		return fmt.Errorf("%s has no sramecc feature", p)
	case id.XNACK != Any && !p.Has(XNACK):
		return fmt.Errorf("%s has no xnack feature", p)
	}
	return nil
}

// String returns the canonical form: no triple, and sramecc before xnack.
func (id ID) String() string {
	return string(id.Processor) + id.SRAMECC.suffix("sramecc") + id.XNACK.suffix("xnack")
}

func (s Setting) suffix(feature string) string {
	switch s {
	case On:
		return ":" + feature + "+"
	case Off:
		return ":" + feature + "-"
	}
	return ""
}

// MarshalText returns the canonical form.
func (id ID) MarshalText() ([]byte, error) { return []byte(id.String()), nil }

// UnmarshalText parses what [ParseID] does, and empty text as the zero ID.
func (id *ID) UnmarshalText(text []byte) (err error) {
	*id = ID{}
	if len(text) > 0 {
		*id, err = ParseID(string(text))
	}
	return err
}

// Matches reports whether code built for id runs on the device: id names the device's
// processor or that processor's generic target, and each feature that it states is
// the device's. Whether a given ROCm release loads generic code is package compat's concern.
func (id ID) Matches(device ID) bool {
	if id.Processor == "" {
		return false
	}
	processorMatches := id.Processor == device.Processor || id.Processor == device.Processor.Generic()
	return processorMatches && id.SRAMECC.matches(device.SRAMECC) && id.XNACK.matches(device.XNACK)
}

func (s Setting) matches(device Setting) bool { return s == Any || s == device }

// Compare orders IDs for display, by [Processor.Compare] and then by feature.
func (id ID) Compare(other ID) int {
	return cmp.Or(
		id.Processor.Compare(other.Processor),
		cmp.Compare(id.SRAMECC, other.SRAMECC),
		cmp.Compare(id.XNACK, other.XNACK),
	)
}
