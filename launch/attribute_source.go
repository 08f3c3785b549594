package launch

import (
	"fmt"
	"math"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/cexpr"
)

// Binding gives a name in source a value, as a template's parameter has one.
type Binding struct {
	Name string
	// Value is an integer constant expression, which may use the names bound before it.
	Value string
}

// maxSourceAttributes is far above what any declaration has.
const maxSourceAttributes = 1000

// LowerSource is [Lower] for attributes as they stand in source: bare, inside
// __attribute__((…)) or [[clang::…]], or in a function's whole declaration. Arguments are
// integer constant expressions. A fault in the source gives an [*AttributeError] with its position.
func LowerSource(options Options, source string, bindings ...Binding) (Lowered, error) {
	f, err := newFunction(options)
	if err != nil {
		return Lowered{}, err
	}
	names, err := bind(bindings, f.dialect)
	if err != nil {
		return Lowered{}, err
	}
	p := sourceParser{Parser: cexpr.NewParser(source, f.dialect, names), function: f, places: map[string]cexpr.Token{}}
	p.declaration()
	if name, err := f.misplaced(); err != nil && p.Err == nil {
		p.attribute = name
		p.Fail(p.places[name], "%v", err)
	}
	if p.Err != nil {
		return Lowered{}, sourceError(p.Err, p.attribute, source)
	}
	return f.lower(), nil
}

func bind(bindings []Binding, dialect cexpr.Dialect) (map[string]cexpr.Value, error) {
	names := map[string]cexpr.Value{}
	for _, binding := range bindings {
		p := cexpr.NewParser(binding.Name, dialect, nil)
		name := p.QualifiedName()
		if name.Kind != cexpr.Word || p.Token.Kind != cexpr.End || p.Err != nil {
			return nil, fmt.Errorf("%.48q is not a name that can be given a value", binding.Name)
		}
		p = cexpr.NewParser(binding.Value, dialect, names)
		value := p.Integer()
		if p.Token.Kind != cexpr.End {
			p.Fail(p.Token, "expected an operator, found %s", p.Token)
		}
		if p.Err != nil {
			// The position is not one in the source, so the error's type must not show.
			return nil, fmt.Errorf("the value of %s: %s", name.Text, sourceError(p.Err, "", binding.Value).Error())
		}
		names[name.Text] = value
	}
	return names, nil
}

// sourceParser reads one declaration, or the part of it that holds the attributes.
type sourceParser struct {
	*cexpr.Parser
	*function
	// attribute is the one being read, and stays set after an error in it.
	attribute string
	places    map[string]cexpr.Token
	count     int
	// stray is a kernel's [[clang::…]] attribute that does not follow the function's name.
	stray cexpr.Token
	// sawType and sawName follow the declaration: after its type comes the function's name.
	sawType, sawName, sawParameters, sawKernel bool
}

func (p *sourceParser) declaration() {
	for p.Token.Kind != cexpr.End {
		switch token := p.Token; {
		case p.Accept(","), p.Accept(";"):
		case p.Accept("["):
			p.bracketedList()
		case p.Accept("__attribute__"), p.Accept("__attribute"):
			p.gnuList()
		case p.Accept("template"):
			p.skipBrackets("<", ">")
		case p.Accept("extern"):
			p.Accept(`"C"`)
		case token.Text == "(" && p.sawName && !p.sawParameters:
			p.sawParameters = true
			p.skipBrackets("(", ")")
		case p.sawParameters && p.Accept("-"): // a trailing return type
			p.Expect(">")
		case token.Text == "{" && p.sawName:
			p.skipBrackets("{", "}")
			if p.Accept(";"); p.Token.Kind != cexpr.End {
				p.Fail(p.Token, "the function has ended; give one declaration at a time")
			}
		case token.Text == "#":
			p.FailWith(ErrDefinition, token, "the preprocessor's lines are not followed; leave them out, and bind a macro's name to its value")
		case token.Kind == cexpr.Word:
			p.bareWord(p.QualifiedName())
		default:
			p.Fail(token, "expected an attribute, found %s", token)
		}
	}
	if p.sawKernel && p.stray.Kind != cexpr.End && p.Language != OpenCL && p.Err == nil {
		p.attribute = p.stray.Text
		p.Fail(p.stray, "Clang takes this spelling only between a kernel's name and its parameters; move it, or use __attribute__")
	}
}

func (p *sourceParser) bareWord(word cexpr.Token) {
	name := word.Text
	if name != boundsName {
		name = withoutUnderscores(strings.TrimPrefix(name, "clang::"))
	}
	_, known := ruleFor(name)
	switch {
	case known:
		p.known(word, name)
	case name == "noexcept", name == "__declspec":
		p.skipArguments(word)
	case p.specifier(name):
	case p.Token.Text == "=":
		p.FailWith(ErrDefinition, word, "the definition of %s is not read; leave it out, and bind the name to its value", word)
	case p.sawType && !p.sawName && likelyMeant(name) == "" && (p.Token.Text == "(" || p.Token.Text == "[" || p.Token.Kind == cexpr.End):
		p.sawName = true
	case p.sawName:
		p.Fail(word, "found %s after the function's name; expand macros, and give one declaration at a time", word)
	case likelyMeant(name) != "":
		p.Fail(word, "%s is not an attribute; did you mean %s?", word, likelyMeant(name))
	default:
		var names []string
		for _, rule := range attributeRules {
			names = append(names, rule.name)
		}
		p.Fail(word, "%s is not one of the attributes: %s", word, strings.Join(names, ", "))
	}
}

// specifier takes note of the other words of a declaration.
func (p *sourceParser) specifier(name string) bool {
	switch name {
	case "global", "kernel", "__kernel":
		p.sawKernel, p.DeviceFunction = true, false
	case "device":
		p.DeviceFunction = !p.sawKernel
	case "void", "auto", "bool", "char", "short", "int", "long", "unsigned", "size_t", "float", "double":
		p.sawType = true
	case "host", "static", "inline", "forceinline", "noinline", "const", "constexpr":
	default:
		return false
	}
	return true
}

// withoutUnderscores turns __name__ into name, as Clang does for attributes.
func withoutUnderscores(name string) string {
	if len(name) > 4 && strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") {
		return name[2 : len(name)-2]
	}
	return name
}

// likelyMeant finds the attribute that differs only in case, underscores, its prefix or a plural.
func likelyMeant(name string) string {
	letters := func(name string) string {
		return strings.TrimPrefix(strings.NewReplacer("_", "", "s", "").Replace(strings.ToLower(name)), "amdgpu")
	}
	meant := ""
	for _, rule := range attributeRules {
		if letters(rule.name) == letters(name) {
			meant = rule.name // the last, as HIP's macro comes after Clang's attribute
		}
	}
	return meant
}

func (p *sourceParser) gnuList() {
	p.Expect("(")
	p.Expect("(")
	p.commaList(func() {
		word := p.Take()
		name := withoutUnderscores(word.Text)
		if _, known := ruleFor(name); known {
			p.known(word, name)
		} else if p.specifier(name) {
			p.skipArguments(word)
		} else {
			p.unknown(word, name)
		}
	})
	p.Expect(")")
	p.Expect(")")
}

func (p *sourceParser) bracketedList() {
	p.Expect("[")
	prefix := ""
	if p.Accept("using") {
		prefix = p.Take().Text + "::"
		p.Expect(":")
	}
	p.commaList(func() {
		word := p.QualifiedName()
		word.Text = prefix + word.Text
		scope, name, scoped := strings.Cut(word.Text, "::")
		if !scoped {
			scope, name = "", scope
		}
		name = withoutUnderscores(name)
		switch rule, known := ruleFor(name); {
		case !known:
			p.unknown(word, name)
		case !rule.bracketed || !p.dialect.CPlusPlus || scope != "clang" && scope != "_Clang" && scope != "__clang__":
			p.skipArguments(word)
			p.warn("[[%s]] is ignored, as Clang does not know that spelling in this language; write __attribute__((%s(…)))", word.Text, name)
		default:
			p.known(word, name)
			if rule.kernelOnly && (!p.sawName || p.sawParameters) {
				p.stray = cexpr.Token{Kind: cexpr.Word, Text: name, Offset: word.Offset}
			}
		}
	})
	p.Expect("]")
	p.Expect("]")
}

// commaList reads attributes between commas. Any of them may be empty.
func (p *sourceParser) commaList(item func()) {
	for more := true; more; more = p.Accept(",") {
		if p.Token.Kind == cexpr.Word {
			item()
		}
	}
}

func (p *sourceParser) unknown(word cexpr.Token, name string) {
	p.skipArguments(word)
	if meant := likelyMeant(name); meant != "" {
		p.warn("%s is ignored; did you mean %s?", word, meant)
	} else {
		p.warn("%s is ignored, as it is not a launch attribute", word)
	}
}

func (p *sourceParser) countAttribute(word cexpr.Token) {
	if p.count++; p.count > maxSourceAttributes {
		p.Fail(word, "there are more than %d attributes", maxSourceAttributes)
	}
}

func (p *sourceParser) skipArguments(word cexpr.Token) {
	p.countAttribute(word)
	if p.Token.Text == "(" {
		p.skipBrackets("(", ")")
	}
}

func (p *sourceParser) skipBrackets(opening, closing string) {
	start := p.Token
	p.Expect(opening)
	for depth := 1; depth > 0; {
		switch token := p.Take(); {
		case token.Kind == cexpr.End:
			p.Fail(start, "this %q is never closed", opening)
			return
		case token.Text == opening:
			depth++
		case token.Text == closing:
			depth--
		case token.Text == closing+closing:
			depth -= 2
		}
	}
}

// known reads the arguments of one of our attributes, and adds it to the function.
func (p *sourceParser) known(word cexpr.Token, name string) {
	if p.Err != nil {
		return
	}
	p.attribute = name
	rule, err := p.resolve(name)
	switch {
	case err != nil:
	case p.ignores(rule):
		p.skipArguments(word)
	default:
		p.countAttribute(word)
		if err = p.add(name, p.argumentList(rule)); err == nil && p.Err == nil {
			p.attribute = "" // a fault in the token after the bracket is not this attribute's
			p.Take()
		}
	}
	if err != nil {
		p.Fail(word, "%v", err)
	}
	if p.Err == nil {
		p.attribute = ""
	}
	if name == boundsName {
		name = flatName
	}
	p.places[name] = word
}

// argumentList stops before the closing bracket, or at the first argument that is one too many.
func (p *sourceParser) argumentList(rule attributeRule) []uint32 {
	var args []uint32
	if !p.Accept("(") || p.Token.Text == ")" {
		return nil
	}
	for more := true; more; more = p.Accept(",") {
		if len(args) == rule.most {
			return append(args, 0)
		}
		args = append(args, p.argument(rule, len(args)))
	}
	if p.Token.Text != ")" {
		p.Expect(")")
	}
	return args
}

func (p *sourceParser) argument(rule attributeRule, index int) uint32 {
	start := p.Token
	value := p.Integer()
	n, fits := value.Uint32()
	switch {
	case rule.name == nvidiaBoundsName && index == 2 && !p.hasClusters():
	case value.Name != "" && rule.noParameters:
		p.Fail(start, "Clang takes no template parameter here, and %s is bound as one; write the number", value.Name)
	case !fits:
		p.Fail(start, "%s does not fit in 32 unsigned bits", value)
	case value.Negative() && rule.positive:
		p.Fail(start, "%s is negative", value)
	case value.Negative() && rule.name == nvidiaBoundsName:
		p.warn("%s: argument %d is ignored, as it is negative", p.attribute, index+1)
		return 0
	case value.Negative() && n <= math.MaxInt32 && !rule.noParameters:
		// Clang takes a negative char or short, checks it as one number and lowers it as another.
		p.Fail(start, "%s is negative", value)
	}
	return n
}
