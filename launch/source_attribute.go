package launch

import (
	"math"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/cexpr"
)

// maxSourceAttributes bounds the work for one declaration. It is far above what any real one has.
const maxSourceAttributes = 1000

// parseGNUAttributes parses what follows __attribute__: ((a, b(1))).
func (p *sourceParser) parseGNUAttributes() {
	p.Expect("(")
	p.Expect("(")
	p.parseList(p.parseGNUAttribute)
	p.Expect(")")
	p.Expect(")")
}

func (p *sourceParser) parseGNUAttribute() {
	word := p.Take()
	name := trimUnderscores(word.Text)
	_, isAttribute := lookupRule(name)
	switch {
	case isAttribute:
		p.parseAttribute(word, name)
	case p.acceptSpecifier(name):
		p.skipAttribute(word)
	default:
		p.skipUnknownAttribute(word, name)
	}
}

// parseCXX11Attributes parses what follows the first bracket of [[clang::a, b(1)]] or [[using clang: a]].
func (p *sourceParser) parseCXX11Attributes() {
	p.Expect("[")
	prefix := ""
	if p.Accept("using") {
		prefix = p.Take().Text + "::"
		p.Expect(":")
	}
	p.parseList(func() { p.parseCXX11Attribute(prefix) })
	p.Expect("]")
	p.Expect("]")
}

func (p *sourceParser) parseCXX11Attribute(prefix string) {
	word := p.QualifiedName()
	word.Text = prefix + word.Text
	namespace, name, qualified := strings.Cut(word.Text, "::")
	if !qualified {
		namespace, name = "", word.Text
	}
	name = trimUnderscores(name)
	rule, isAttribute := lookupRule(name)
	if !isAttribute {
		p.skipUnknownAttribute(word, name)
		return
	}
	inClangNamespace := namespace == "clang" || namespace == "_Clang" || namespace == "__clang__"
	if !rule.hasCXX11Form || !p.fn.config.dialect.CPlusPlus || !inClangNamespace {
		p.skipAttribute(word)
		p.fn.warn("[[%s]] is ignored, as Clang does not know that spelling in this language; "+
			"write __attribute__((%s(…)))", word.Text, name)
		return
	}
	p.parseAttribute(word, name)
	followsName := p.sawName && !p.sawParameters
	if rule.kernelOnly && !followsName {
		p.misplaced = &cexpr.Token{Kind: cexpr.Word, Text: name, Offset: word.Offset}
	}
}

// parseList parses a comma-separated list of attributes, whose items may be empty.
func (p *sourceParser) parseList(parseItem func()) {
	for {
		if p.Token.Kind == cexpr.Word {
			parseItem()
		}
		if !p.Accept(",") {
			return
		}
	}
}

func (p *sourceParser) countAttribute(word cexpr.Token) {
	p.attributeCount++
	if p.attributeCount > maxSourceAttributes {
		p.Fail(word, "there are more than %d attributes", maxSourceAttributes)
	}
}

// skipAttribute skips the arguments, if any, of the attribute that starts with word.
func (p *sourceParser) skipAttribute(word cexpr.Token) {
	p.countAttribute(word)
	if p.Token.Text == "(" {
		p.skipBrackets("(", ")")
	}
}

func (p *sourceParser) skipUnknownAttribute(word cexpr.Token, name string) {
	p.skipAttribute(word)
	if suggestion := suggestAttribute(name); suggestion != "" {
		p.fn.warn("%s is ignored; did you mean %s?", word, suggestion)
		return
	}
	p.fn.warn("%s is ignored, as it is not a launch attribute", word)
}

// parseAttribute parses the arguments of a launch attribute, and adds it to the function.
// word is the attribute as it is written, and name its canonical name.
func (p *sourceParser) parseAttribute(word cexpr.Token, name string) {
	if p.Err != nil {
		return
	}
	p.attribute = name
	if name == boundsMacro {
		p.positions[flatSizeAttr] = word
	} else {
		p.positions[name] = word
	}
	rule, err := p.fn.ruleFor(name)
	if err != nil {
		p.Fail(word, "%v", err)
		return
	}
	if p.fn.warnIfIgnored(rule) {
		p.skipAttribute(word)
		if p.Err == nil {
			p.attribute = ""
		}
		return
	}
	p.countAttribute(word)
	if err := p.fn.add(name, p.parseArguments(rule)); err != nil {
		p.Fail(word, "%v", err)
	}
	if p.Err == nil {
		// Taking the ")" scans the next token, and an error in that is not this attribute's.
		p.attribute = ""
		p.Take()
	}
}

// parseArguments parses up to the closing parenthesis, and does not take it. At an argument
// that is one too many it stops, and returns a list that is too long.
func (p *sourceParser) parseArguments(rule attributeRule) []uint32 {
	if !p.Accept("(") || p.Token.Text == ")" {
		return nil
	}
	args := []uint32{p.parseArgument(rule, 0)}
	for p.Accept(",") {
		if len(args) == rule.maxArgs {
			return append(args, 0)
		}
		args = append(args, p.parseArgument(rule, len(args)))
	}
	if p.Token.Text != ")" {
		p.Expect(")") // for its error
	}
	return args
}

func (p *sourceParser) parseArgument(rule attributeRule, index int) uint32 {
	start := p.Token
	value := p.Integer()
	n, fits := value.Uint32()
	switch {
	case rule.name == nvidiaBoundsAttr && index == clusterArg && !p.fn.config.hasClusters():
		// Clang ignores this argument, whatever its value.
	case value.Name != "" && rule.noTemplateArgs:
		p.Fail(start, "Clang accepts no template parameter here, and %s is bound as one; write the number", value.Name)
	case !fits:
		p.Fail(start, "%s does not fit in 32 unsigned bits", value)
	case value.Negative() && rule.noNegativeArgs:
		p.Fail(start, "%s is negative", value)
	case value.Negative() && rule.name == nvidiaBoundsAttr:
		p.fn.warn("%s: argument %d is ignored, as it is negative", p.attribute, index+1)
		return 0
	case value.Negative() && n <= math.MaxInt32 && !rule.noTemplateArgs:
		// Clang accepts a negative char or short, but checks it as one number and lowers it as another.
		p.Fail(start, "%s is negative", value)
	}
	return n
}
