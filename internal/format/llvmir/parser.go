package llvmir

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/triple"
)

// parser collects the top-level entities of a module. Attribute groups and metadata nodes
// usually follow the functions that use them, so references are resolved at the end.
type parser struct {
	*lexer
	triple      string
	definitions []definition
	// groups holds the attribute groups by name, such as "#0".
	groups map[string]map[string]string
	// sizes holds the metadata nodes that consist of three integers by name, such as "!1".
	sizes map[string][]uint32
}

// definition is a kernel whose references are not resolved yet.
type definition struct {
	name string
	// attributes and metadata are those written in the function's header itself.
	attributes map[string]string
	metadata   map[string][]uint32

	groupRefs    []reference
	metadataRefs map[string]reference
}

// reference is a use of an attribute group or a metadata node, with its offset for errors.
type reference struct {
	name   string
	offset int
}

func (p *parser) parseModule() {
	for p.token != "" {
		switch {
		case p.accept("define"):
			p.parseFunction()
		case p.accept("attributes"):
			p.parseAttributeGroup()
		case p.accept("triple"):
			p.expect("=")
			p.triple = unquote(p.take())
		case strings.HasPrefix(p.token, "!"):
			p.parseMetadataNode()
		default:
			p.skip()
		}
	}
}

// parseFunction parses what follows "define", and records the function if it is a kernel.
func (p *parser) parseFunction() {
	isKernel := false
	for !strings.HasPrefix(p.token, "@") {
		if p.token == "" || p.token == "define" {
			p.unexpected("a function's name")
			return
		}
		word := p.token
		p.skip()
		if word == "cc" { // a convention by number, as in "cc 91"
			word += p.token
		}
		isKernel = isKernel || isKernelConvention(word)
	}
	def := definition{
		name:         unquote(strings.TrimPrefix(p.take(), "@")),
		attributes:   map[string]string{},
		metadata:     map[string][]uint32{},
		metadataRefs: map[string]reference{},
	}
	if p.token != "(" {
		p.unexpected("the function's parameters")
	}
	for p.token != "{" {
		switch {
		case p.token == "", p.token == "define":
			p.unexpected("the function's body")
			return
		case strings.HasPrefix(p.token, "#"):
			def.groupRefs = append(def.groupRefs, reference{name: p.token, offset: p.offset})
			p.take()
		case strings.HasPrefix(p.token, "!"):
			p.parseAttachment(&def)
		default:
			p.parseAttribute(def.attributes)
		}
	}
	p.skip() // the body
	if isKernel {
		p.definitions = append(p.definitions, def)
	}
}

// parseAttribute parses "name"="value", and skips anything else. It stores only what a
// [Kernel] has: every kernel copies its groups, so keeping all could take quadratic memory.
func (p *parser) parseAttribute(into map[string]string) {
	token := p.token
	p.skip()
	if !strings.HasPrefix(token, `"`) {
		return
	}
	if !p.accept("=") {
		if unquote(token) == UniformWorkGroupSize { // after LLVM 22 it is present or absent, and has no value
			into[UniformWorkGroupSize] = "true"
		}
		return
	}
	if !strings.HasPrefix(p.token, `"`) {
		p.unexpected("the attribute's value")
	}
	name, value := unquote(token), unquote(p.take())
	if IsLaunchAttribute(name) || name == targetCPU || name == targetFeatures {
		into[name] = value
	}
}

// parseAttachment parses metadata in a function's header: "!name !7" or "!name !{…}".
func (p *parser) parseAttachment(def *definition) {
	name := strings.TrimPrefix(p.take(), "!")
	node := reference{name: p.token, offset: p.offset}
	isInline := node.name == "!"
	if !isInline {
		p.take()
		if IsLaunchMetadata(name) {
			def.metadataRefs[name] = node
		}
		return
	}
	size := p.parseSize()
	if !IsLaunchMetadata(name) {
		return
	}
	if size == nil {
		p.fail(node.offset, "!%s is not three integers", name)
		return
	}
	def.metadata[name] = size
}

// parseMetadataNode parses "!7 = …", and records the node if it is three integers.
func (p *parser) parseMetadataNode() {
	name := p.take()
	if !p.accept("=") {
		return
	}
	p.accept("distinct")
	if size := p.parseSize(); size != nil {
		p.sizes[name] = size
	}
}

// parseSize parses a tuple such as !{i32 1, i32 2, i32 3}. It skips any other tuple, and returns nil.
func (p *parser) parseSize() []uint32 {
	if !p.accept("!") {
		return nil
	}
	start := *p.lexer
	separators := [...]string{"{", ",", ","} // one before each number
	var size []uint32
	for _, separator := range separators {
		if !p.accept(separator) || !p.acceptIntegerType() {
			break
		}
		// IR prints an i32 as signed, so -1 is 4294967295.
		n, err := strconv.ParseInt(p.take(), 10, 64)
		if err == nil && n >= math.MinInt32 && n <= math.MaxUint32 {
			size = append(size, uint32(n))
		}
	}
	if len(size) == len(separators) && p.accept("}") {
		return size
	}
	*p.lexer = start
	p.skip()
	return nil
}

func (p *parser) acceptIntegerType() bool { return p.accept("i32") || p.accept("i64") }

// parseAttributeGroup parses what follows "attributes": #0 = { … }.
func (p *parser) parseAttributeGroup() {
	name := p.take()
	p.expect("=")
	p.expect("{")
	attributes := map[string]string{}
	for p.token != "" && p.token != "}" {
		p.parseAttribute(attributes)
	}
	p.expect("}")
	p.groups[name] = attributes
}

// resolve replaces a definition's references with what they refer to.
func (p *parser) resolve(def definition) Kernel {
	k := Kernel{Name: def.name, Attributes: def.attributes, Metadata: def.metadata}
	for _, ref := range def.groupRefs {
		group, defined := p.groups[ref.name]
		if !defined {
			p.fail(ref.offset, "truncated or corrupt: the attribute group %.48s is not defined", ref.name)
		}
		maps.Copy(k.Attributes, group)
	}
	for _, name := range slices.Sorted(maps.Keys(def.metadataRefs)) {
		ref := def.metadataRefs[name]
		size, defined := p.sizes[ref.name]
		if !defined {
			p.fail(ref.offset, "truncated or corrupt: %.48q is not defined as three integers", ref.name)
		}
		k.Metadata[name] = size
	}
	k.CPU = cmp.Or(k.Attributes[targetCPU], triple.Processor(p.triple))
	k.Features = k.Attributes[targetFeatures]
	delete(k.Attributes, targetCPU)
	delete(k.Attributes, targetFeatures)
	return k
}
