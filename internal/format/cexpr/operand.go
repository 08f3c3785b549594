package cexpr

// parsePrimary parses a literal, a name, or a cast in one of C++'s forms.
func (p *Parser) parsePrimary() Value {
	switch token := p.Token; token.Kind {
	case Number:
		return p.numberLiteral(p.Take())
	case Character:
		return p.characterLiteral(p.Take())
	case Word:
		return p.parseAfterName(p.QualifiedName())
	case String:
		p.Fail(token, "a string is not an integer constant")
	default:
		p.Fail(token, "expected a number, a name or \"(\", found %s", token)
	}
	return zero()
}

// parseAfterName parses the rest of the operand that starts with name.
func (p *Parser) parseAfterName(name Token) Value {
	if v, isBound := p.bindings[name.Text]; isBound {
		if p.firstName == "" {
			p.firstName = name.Text
		}
		return v
	}
	t, isType := typeNamed(name.Text)
	switch {
	case name.Text == "true":
		return integer(boolType, 1)
	case name.Text == "false":
		return integer(boolType, 0)
	case name.Text == "static_cast" && p.dialect.CPlusPlus:
		return p.parseStaticCast(name)
	case isType && p.dialect.CPlusPlus:
		return p.parseFunctionalCast(name, t)
	case p.Token.Text == "(":
		p.Fail(name, "%s is a function or macro, which cannot be evaluated here; write its result", name)
	case p.inSizeof > 0:
		p.Fail(name, "the size of %s is not known here; write the number", name)
	default:
		p.FailWith(ErrUnboundName, name, "the name %s is not bound to a value", name)
	}
	return zero()
}

// parseStaticCast parses the rest of static_cast<int>(64).
func (p *Parser) parseStaticCast(keyword Token) Value {
	p.Expect("<")
	t, isType := p.parseType()
	if !isType {
		p.Fail(p.Token, "expected an arithmetic type, found %s", p.Token)
		return zero()
	}
	p.Expect(">")
	p.Expect("(")
	return p.cast(keyword, t, p.parseToClosingParen())
}

// parseFunctionalCast parses the rest of int(64), or of int{64}, which may not change the number.
func (p *Parser) parseFunctionalCast(typeName Token, t ctype) Value {
	if !p.Accept("{") {
		p.Expect("(")
		return p.cast(typeName, t, p.parseToClosingParen())
	}
	v := zero()
	if p.Token.Text != "}" {
		v = p.nested(p.parseConditional)
	}
	p.Expect("}")
	converted := p.cast(typeName, t, v)
	narrows := v.typ.floating || converted.integer.Cmp(v.integer) != 0
	if narrows && !t.floating {
		p.Fail(typeName, "braces do not narrow a number to %s; use a cast", typeName)
	}
	return converted
}
