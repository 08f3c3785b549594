package launch

import (
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/cexpr"
)

// sourceParser parses one function declaration, or just its attributes. It knows only as
// much of C++ as it needs to find the attributes, the function's name and whether it is a kernel.
type sourceParser struct {
	*cexpr.Parser
	fn *function

	// attribute is the name of the attribute being parsed. It stays set after an error in it.
	attribute string
	// positions holds where each attribute was last used, by the name that fn records it under.
	positions      map[string]cexpr.Token
	attributeCount int
	// misplaced is the last kernel-only [[clang::…]] attribute that does not directly follow the
	// function's name, or nil.
	misplaced *cexpr.Token

	// These record the parts of the declaration that have been parsed.
	sawKernelKeyword, sawReturnType, sawName, sawParameters bool
}

func (p *sourceParser) parseDeclaration() {
	for p.Token.Kind != cexpr.End {
		switch token := p.Token; {
		case p.Accept(","), p.Accept(";"):
			// Users separate bare attributes with either.
		case p.Accept("["):
			p.parseCXX11Attributes()
		case p.Accept("__attribute__"), p.Accept("__attribute"):
			p.parseGNUAttributes()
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
			p.skipBody()
		case token.Text == "#":
			p.FailWith(ErrDefinition, token,
				"preprocessor directives are not supported; leave them out, and bind a macro's name to its value")
		case token.Kind == cexpr.Word:
			p.parseWord()
		default:
			p.Fail(token, "expected an attribute, found %s", token)
		}
	}
}

// checkDeclaration applies the rules that depend on whether the function turned out to be a kernel.
func (p *sourceParser) checkDeclaration() {
	if p.Err != nil {
		return
	}
	if p.misplaced != nil && p.sawKernelKeyword && p.fn.config.Language != OpenCL {
		p.attribute = p.misplaced.Text
		p.Fail(*p.misplaced,
			"Clang accepts this spelling only between a kernel's name and its parameters; "+
				"move it, or use __attribute__")
		return
	}
	if name, err := p.fn.checkAllowed(); err != nil {
		p.attribute = name
		p.Fail(p.positions[name], "%v", err)
	}
}

// parseWord parses a word outside any attribute list: a bare attribute, a specifier or the function's name.
func (p *sourceParser) parseWord() {
	word := p.QualifiedName()
	name := word.Text
	if name != boundsMacro {
		name = trimUnderscores(strings.TrimPrefix(name, "clang::"))
	}
	_, isAttribute := lookupRule(name)
	switch {
	case isAttribute:
		p.parseAttribute(word, name)
	case name == "noexcept", name == "__declspec":
		p.skipAttribute(word)
	case p.acceptSpecifier(name):
		// It takes no arguments.
	case p.Token.Text == "=":
		p.FailWith(ErrDefinition, word,
			"the definition of %s is not read; leave it out, and bind the name to its value", word)
	case p.sawName:
		p.Fail(word, "found %s after the function's name; expand macros, and give one declaration at a time", word)
	case suggestAttribute(name) != "":
		p.Fail(word, "%s is not an attribute; did you mean %s?", word, suggestAttribute(name))
	case p.sawReturnType && canFollowName(p.Token):
		p.sawName = true
	default:
		p.Fail(word, "%s is not one of the attributes: %s", word, strings.Join(attributeNames(), ", "))
	}
}

// canFollowName reports whether token can come after a function's name.
func canFollowName(token cexpr.Token) bool {
	return token.Text == "(" || token.Text == "[" || token.Kind == cexpr.End
}

// acceptSpecifier reports whether name is a keyword or a return type, and records what it implies.
func (p *sourceParser) acceptSpecifier(name string) bool {
	switch name {
	case "global", "kernel", "__kernel":
		p.sawKernelKeyword = true
		p.fn.config.DeviceFunction = false
	case "device":
		p.fn.config.DeviceFunction = !p.sawKernelKeyword
	case "void", "auto", "bool", "char", "short", "int", "long", "unsigned", "size_t", "float", "double":
		p.sawReturnType = true
	case "host", "static", "inline", "forceinline", "noinline", "const", "constexpr":
		// These do not affect the attributes.
	default:
		return false
	}
	return true
}

// skipBody skips the function's body, which must end the source.
func (p *sourceParser) skipBody() {
	p.skipBrackets("{", "}")
	p.Accept(";")
	if p.Token.Kind != cexpr.End {
		p.Fail(p.Token, "the function has ended; give one declaration at a time")
	}
}

// skipBrackets skips an opening bracket and everything up to the matching closing one.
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
		case token.Text == closing+closing: // ">>" is one token
			depth -= 2
		}
	}
}

// trimUnderscores turns __name__ into name, as Clang does for attributes.
func trimUnderscores(name string) string {
	inner, hasPrefix := strings.CutPrefix(name, "__")
	inner, hasSuffix := strings.CutSuffix(inner, "__")
	if hasPrefix && hasSuffix && inner != "" {
		return inner
	}
	return name
}
