package codeobject

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"strconv"

	"go.yaml.in/yaml/v3"

	"github.com/gfxkit/gfxkit/launch"
)

// Limits on the YAML of one kernel, which bound the time and memory that a forged note can take.
const (
	// maxYAMLKernelBytes is enough for thousands of arguments.
	maxYAMLKernelBytes = 1 << 20
	// maxYAMLKeys limits one mapping, as the decoder compares every key with every other.
	maxYAMLKeys = 32
)

// yamlKernel is an item of the list Kernels in the metadata of code object v2.
type yamlKernel struct {
	Name  string `yaml:"Name"`
	Attrs struct {
		ReqdWorkGroupSize [3]yamlCount `yaml:"ReqdWorkGroupSize"`
	} `yaml:"Attrs"`
	Args []struct {
		ValueKind string `yaml:"ValueKind"`
	} `yaml:"Args"`
	CodeProps struct {
		GroupSegmentFixedSize   yamlCount `yaml:"GroupSegmentFixedSize"`
		PrivateSegmentFixedSize yamlCount `yaml:"PrivateSegmentFixedSize"`
		WavefrontSize           yamlCount `yaml:"WavefrontSize"`
		NumSGPRs                yamlCount `yaml:"NumSGPRs"`
		NumVGPRs                yamlCount `yaml:"NumVGPRs"`
		MaxFlatWorkGroupSize    yamlCount `yaml:"MaxFlatWorkGroupSize"`
		IsDynamicCallStack      bool      `yaml:"IsDynamicCallStack"`
		NumSpilledSGPRs         yamlCount `yaml:"NumSpilledSGPRs"`
		NumSpilledVGPRs         yamlCount `yaml:"NumSpilledVGPRs"`
	} `yaml:"CodeProps"`
}

// yamlCount is a decimal number that is not negative and fits in an int on every system.
type yamlCount int

func (c *yamlCount) UnmarshalYAML(node *yaml.Node) error {
	n, err := strconv.ParseUint(node.Value, 10, 31)
	if err != nil {
		return fmt.Errorf("%.40q is not a count", node.Value)
	}
	*c = yamlCount(n)
	return nil
}

func (y *yamlKernel) kernel() Kernel {
	props := &y.CodeProps
	k := Kernel{
		Name:         y.Name,
		ScratchBytes: int(props.PrivateSegmentFixedSize),
		VGPRSpills:   int(props.NumSpilledVGPRs),
		SGPRSpills:   int(props.NumSpilledSGPRs),
		DynamicStack: props.IsDynamicCallStack,
		Resources: launch.Resources{
			WaveSize: int(props.WavefrontSize),
			VGPRs:    int(props.NumVGPRs),
			SGPRs:    int(props.NumSGPRs),
			LDSBytes: int(props.GroupSegmentFixedSize),
			MaxBlock: int(props.MaxFlatWorkGroupSize),
		},
	}
	for _, arg := range y.Args {
		k.HostCall = k.HostCall || arg.ValueKind == "HiddenHostcallBuffer"
	}
	for axis, n := range y.Attrs.ReqdWorkGroupSize {
		k.RequiredBlock[axis] = int(n)
	}
	return k
}

// addYAML adds the kernels in the metadata of code object v2. It decodes them one at a time,
// because a parsed document can take a hundred times the memory of its text.
func (l *kernelList) addYAML(note []byte) error {
	number := 0
	for item := range yamlKernelItems(bytes.TrimRight(note, "\x00")) {
		number++
		y, err := decodeYAMLKernel(item)
		if err != nil {
			return fmt.Errorf("kernel %d of the note: %w", number, err)
		}
		// No register count is required, as LLVM leaves out those that are 0.
		if y.Name == "" || y.CodeProps.WavefrontSize == 0 {
			return errors.New("a kernel lacks its name or its CodeProps")
		}
		l.add(y.kernel(), y.Name)
	}
	return nil
}

// yamlKernelItems yields the text of each item of the top-level list Kernels. LLVM writes that
// list in block style, so an item ends at the next line that is indented no further than its "- ".
func yamlKernelItems(note []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var item []byte // the lines so far, as a slice of note
		itemIndent, inKernels := 0, false
		for rest := note; len(rest) > 0; {
			line, after, _ := bytes.Cut(rest, []byte("\n"))
			text := bytes.TrimLeft(line, " \r")
			indent := len(line) - len(text)
			hasContent := len(text) > 0 && text[0] != '#'
			if hasContent && item != nil && indent <= itemIndent {
				if !yield(item) {
					return
				}
				item = nil
			}
			lineLength := len(rest) - len(after)
			switch {
			case item != nil:
				item = item[:len(item)+lineLength]
			case hasContent && indent == 0 && !bytes.HasPrefix(text, []byte("- ")):
				inKernels = bytes.HasPrefix(text, []byte("Kernels:"))
			case hasContent && inKernels:
				item, itemIndent = rest[:lineLength], indent
			}
			rest = after
		}
		if item != nil {
			yield(item)
		}
	}
}

// decodeYAMLKernel decodes a list that has one kernel.
func decodeYAMLKernel(item []byte) (yamlKernel, error) {
	if len(item) > maxYAMLKernelBytes {
		return yamlKernel{}, fmt.Errorf("its YAML is larger than %d bytes", maxYAMLKernelBytes)
	}
	var document yaml.Node
	if err := yaml.Unmarshal(item, &document); err != nil {
		return yamlKernel{}, err
	}
	if err := checkYAMLLimits(&document); err != nil {
		return yamlKernel{}, err
	}
	var list [1]yamlKernel
	err := document.Decode(&list)
	if typeErr, ok := errors.AsType[*yaml.TypeError](err); ok {
		return yamlKernel{}, errors.New("yaml: " + typeErr.Errors[0]) // the whole has a line for each
	}
	return list[0], err
}

// checkYAMLLimits rejects what LLVM never writes and what would be slow to decode. The parser
// has already limited the depth.
func checkYAMLLimits(node *yaml.Node) error {
	switch {
	case node.Kind == yaml.AliasNode:
		return errors.New("its YAML has an alias")
	case node.Value == "<<":
		return errors.New("its YAML has a merge key")
	case node.Kind == yaml.MappingNode && len(node.Content) > 2*maxYAMLKeys: // keys and values alternate
		return fmt.Errorf("its YAML has a mapping of more than %d keys", maxYAMLKeys)
	}
	for _, child := range node.Content {
		if err := checkYAMLLimits(child); err != nil {
			return err
		}
	}
	return nil
}
