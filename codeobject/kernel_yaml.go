package codeobject

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// addYAML reads the metadata of code object v2. It knows only the layout that LLVM and
// Tensile write, with one key a line: a full YAML parser would slow every start.
func (l *kernelList) addYAML(note []byte) error {
	first := len(l.kernels)
	inKernels, itemIndent, number := false, -1, 0
	for line := range strings.Lines(strings.TrimRight(string(note), "\x00")) {
		number++
		text := strings.TrimLeft(line, " ")
		indent := len(line) - len(text)
		text, isItem := strings.CutPrefix(text, "- ")
		key, value, isPair := strings.Cut(strings.TrimSpace(text), ":")
		value = strings.TrimSpace(value)
		switch {
		case !isPair:
			continue
		case indent == 0 && !isItem:
			inKernels = key == "Kernels"
			continue
		case !inKernels:
			continue
		case isItem && (itemIndent < 0 || indent == itemIndent):
			if len(l.kernels) > first && !describedInYAML(l.kernels[len(l.kernels)-1]) {
				return errYAMLKernel
			}
			itemIndent = indent
			l.add(Kernel{}, "")
		case itemIndent < 0:
			return fmt.Errorf("line %d of the note: expected a list of kernels", number)
		}
		last := len(l.kernels) - 1
		// Arguments have a Name too, further in.
		if key == "Name" && (isItem && indent == itemIndent || !isItem && indent == itemIndent+len("- ")) {
			name := strings.Clone(strings.Trim(value, `'"`))
			l.kernels[last].Name, l.symbols[last] = name, name
		} else if !l.kernels[last].setFromYAML(key, value) {
			return fmt.Errorf("line %d of the note: %s has a bad value", number, key)
		}
	}
	if len(l.kernels) > first && !describedInYAML(l.kernels[len(l.kernels)-1]) {
		return errYAMLKernel
	}
	return nil
}

var errYAMLKernel = errors.New("a kernel lacks its name or its CodeProps")

// describedInYAML asks for no register count, as LLVM leaves out those that are 0.
func describedInYAML(k Kernel) bool { return k.Name != "" && k.WaveSize != 0 }

// setFromYAML reports false for a bad value, and ignores keys of no interest.
func (k *Kernel) setFromYAML(key, value string) bool {
	set := func(field *int, text string) bool {
		n, err := strconv.ParseUint(strings.TrimSpace(text), 10, 31)
		*field = int(n)
		return err == nil
	}
	switch key {
	case "NumVGPRs":
		return set(&k.VGPRs, value)
	case "NumSGPRs":
		return set(&k.SGPRs, value)
	case "GroupSegmentFixedSize":
		return set(&k.LDSBytes, value)
	case "PrivateSegmentFixedSize":
		return set(&k.ScratchBytes, value)
	case "WavefrontSize":
		return set(&k.WaveSize, value)
	case "MaxFlatWorkGroupSize":
		return set(&k.MaxBlock, value)
	case "NumSpilledVGPRs":
		return set(&k.VGPRSpills, value)
	case "NumSpilledSGPRs":
		return set(&k.SGPRSpills, value)
	case "IsDynamicCallStack":
		k.DynamicStack = value == "true"
	case "ReqdWorkGroupSize":
		sizes := strings.SplitN(strings.Trim(value, "[]"), ",", 3)
		return len(sizes) == 3 && set(&k.RequiredBlock[0], sizes[0]) && set(&k.RequiredBlock[1], sizes[1]) && set(&k.RequiredBlock[2], sizes[2])
	}
	return true
}
