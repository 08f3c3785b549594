// Package llvmir reads the kernels of LLVM IR text, with their launch attributes. It
// follows the outline of a module, and checks nothing inside functions.
package llvmir

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/launch"
)

// Module is what a file says of its kernels.
type Module struct {
	Triple  launch.Triple
	Kernels []Kernel
}

// Kernel is one kernel's definition.
type Kernel struct {
	Name string
	launch.IR
	// CPU and Features are the values of "target-cpu" and "target-features".
	CPU, Features string
}

// Starts reports whether text starts as a module does.
func Starts(text string) bool {
	l := newLexer(text)
	switch first := l.take(); first {
	case "":
		return strings.HasPrefix(text, "; ModuleID")
	case "source_filename", "define", "declare":
		return true
	case "target", "module", "attributes":
		return l.token == "triple" || l.token == "datalayout" || l.token == "asm" || strings.HasPrefix(l.token, "#")
	default:
		return strings.IndexByte("@%$!", first[0]) >= 0 && l.token == "="
	}
}

// definition is a kernel whose attribute groups and metadata may still be to come.
type definition struct {
	name        string
	own         launch.IR
	groups      []reference
	attachments map[string]reference
}

type reference struct {
	name   string
	offset int
}

type reader struct {
	*lexer
	module      Module
	definitions []definition
	groups      map[string]map[string]string
	// triples holds the metadata nodes that are three integers.
	triples map[string][]uint32
}

// Read reads a module. An error names the line and the column.
func Read(text string) (Module, error) {
	r := reader{lexer: newLexer(text), groups: map[string]map[string]string{}, triples: map[string][]uint32{}}
	for r.token != "" {
		switch token := r.token; {
		case r.accept("define"):
			r.define()
		case r.accept("attributes"):
			r.group()
		case r.accept("triple"):
			r.expect("=")
			r.module.Triple = launch.Triple(unquote(r.take()))
		case token[0] == '!':
			if r.take(); r.accept("=") {
				r.accept("distinct")
				if numbers := r.triple(); numbers != nil {
					r.triples[token] = numbers
				}
			}
		default:
			r.skip()
		}
	}
	for _, d := range r.definitions {
		r.module.Kernels = append(r.module.Kernels, r.resolve(d))
	}
	if r.err != nil {
		return Module{}, r.err
	}
	return r.module, nil
}

func (r *reader) define() {
	isKernel := false
	for !strings.HasPrefix(r.token, "@") {
		if r.token == "" || r.token == "define" {
			r.unexpected("a function's name")
			return
		}
		convention := r.token
		if r.skip(); convention == "cc" {
			convention += r.token
		}
		isKernel = isKernel || slices.Contains([]string{"amdgpu_kernel", "spir_kernel", "ptx_kernel", "cc91", "cc76", "cc71"}, convention)
	}
	d := definition{name: unquote(r.take()[1:]), attachments: map[string]reference{}}
	d.own = launch.IR{}.OnlyLimits()
	if r.token != "(" {
		r.unexpected("the function's parameters")
	}
	for r.token != "{" {
		switch token := r.token; {
		case token == "", token == "define":
			r.unexpected("the function's body")
			return
		case token[0] == '#':
			d.groups = append(d.groups, reference{token, r.offset})
			r.take()
		case token[0] == '!':
			r.attachment(&d)
		default:
			r.attribute(d.own.Attributes)
		}
	}
	if r.skip(); isKernel {
		r.definitions = append(r.definitions, d)
	}
}

// attribute reads "name"="value", and skips anything else.
func (r *reader) attribute(into map[string]string) {
	name := r.token
	if r.skip(); strings.HasPrefix(name, `"`) && r.accept("=") {
		if !strings.HasPrefix(r.token, `"`) {
			r.unexpected("the attribute's value")
		}
		into[unquote(name)] = unquote(r.take())
	}
}

func (r *reader) attachment(d *definition) {
	name, node := r.take()[1:], reference{r.token, r.offset}
	wanted := name == "reqd_work_group_size" || name == "max_work_group_size"
	if node.name != "!" {
		if r.take(); wanted {
			d.attachments[name] = node
		}
	} else if numbers := r.triple(); numbers != nil {
		d.own.Metadata[name] = numbers
	} else if wanted {
		r.fail(node.offset, "!%s is not three integers", name)
	}
}

// triple reads a node such as !{i32 1, i32 2, i32 3}. It skips any other tuple.
func (r *reader) triple() []uint32 {
	if !r.accept("!") {
		return nil
	}
	before := *r.lexer
	var numbers []uint32
	for _, separator := range [...]string{"{", ",", ","} {
		if !r.accept(separator) || !r.accept("i32") && !r.accept("i64") {
			break
		}
		if n, err := strconv.ParseInt(r.take(), 10, 64); err == nil && n >= math.MinInt32 && n <= math.MaxUint32 {
			numbers = append(numbers, uint32(n))
		}
	}
	if len(numbers) == 3 && r.accept("}") {
		return numbers
	}
	*r.lexer = before
	r.skip()
	return nil
}

func (r *reader) group() {
	name, attributes := r.take(), map[string]string{}
	r.expect("=")
	r.expect("{")
	for r.token != "" && r.token != "}" {
		r.attribute(attributes)
	}
	r.expect("}")
	// Every kernel copies its groups, so they are cut down to what is wanted.
	kept := launch.IR{Attributes: attributes}.OnlyLimits().Attributes
	for _, key := range [...]string{"target-cpu", "target-features"} {
		if value, has := attributes[key]; has {
			kept[key] = value
		}
	}
	r.groups[name] = kept
}

func (r *reader) resolve(d definition) Kernel {
	for _, group := range d.groups {
		attributes, defined := r.groups[group.name]
		if !defined {
			r.fail(group.offset, "cut off or damaged: the attribute group %.48s is not defined", group.name)
		}
		maps.Copy(d.own.Attributes, attributes)
	}
	for _, name := range slices.Sorted(maps.Keys(d.attachments)) {
		node := d.attachments[name]
		if d.own.Metadata[name] = r.triples[node.name]; d.own.Metadata[name] == nil {
			r.fail(node.offset, "cut off or damaged: %.48q is not defined as three integers", node.name)
		}
	}
	return Kernel{d.name, d.own.OnlyLimits(), d.own.Attributes["target-cpu"], d.own.Attributes["target-features"]}
}
