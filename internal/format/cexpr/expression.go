package cexpr

// MaxDepth is the deepest nesting of brackets and operators that is read.
const MaxDepth = 256

// Integer reads and evaluates one integer constant expression, up to a comma or a
// closing bracket.
func (p *Parser) Integer() Value {
	start := p.Token
	p.usedName = ""
	v := p.conditional()
	if v.floating {
		p.Fail(start, "a floating-point number is not an integer constant")
	}
	if p.Err != nil {
		return zero()
	}
	v.Name = p.usedName
	return v
}

// notConstant records a fault that counts only where the operand is evaluated.
func (p *Parser) notConstant(at Token, cause string) {
	if p.unevaluated == 0 {
		p.Fail(at, "%s, so this is not an integer constant", cause)
	}
}

// nested reads a part of an expression one level down, and evaluates it only if told to.
func (p *Parser) nested(evaluated bool, read func() Value) Value {
	if p.depth == MaxDepth {
		p.Fail(p.Token, "the expression is nested more than %d deep", MaxDepth)
		return zero()
	}
	depth, unevaluated := p.depth, p.unevaluated
	p.depth++
	if !evaluated {
		p.unevaluated++
	}
	v := read()
	p.depth, p.unevaluated = depth, unevaluated
	return v
}

// list reads expressions joined by the comma operator.
func (p *Parser) list() Value {
	v := p.conditional()
	for p.Token.Text == "," {
		if comma := p.Take(); !p.dialect.CPlusPlus {
			p.notConstant(comma, "C allows no comma operator in a constant")
		}
		v = p.conditional()
	}
	return v
}

func (p *Parser) conditional() Value {
	condition := p.binary(1)
	question := p.Token
	if !p.Accept("?") {
		return condition
	}
	if condition.floating && p.dialect.OpenCL {
		p.Fail(question, "in OpenCL, a floating-point number is no condition")
	}
	p.checkOperand(question, condition)
	chosen := condition
	if p.Token.Text != ":" { // GNU's a ?: b
		chosen = p.nested(condition.isTrue(), p.list)
	}
	p.Expect(":")
	other := p.nested(!condition.isTrue(), p.conditional)
	p.checkOperand(question, chosen)
	p.checkOperand(question, other)
	if !condition.isTrue() {
		chosen, other = other, chosen
	}
	if p.dialect.CPlusPlus && chosen.ctype == other.ctype {
		return chosen
	}
	return chosen.widen(commonType(chosen.ctype, other.ctype))
}

// operator returns the next token, with C++'s words for operators turned into symbols.
func (p *Parser) operator() Token {
	token := p.Token
	if p.dialect.CPlusPlus && token.Kind == Word {
		for _, pair := range [...][2]string{
			{"and", "&&"}, {"or", "||"}, {"not", "!"}, {"not_eq", "!="},
			{"bitand", "&"}, {"bitor", "|"}, {"xor", "^"}, {"compl", "~"},
		} {
			if token.Text == pair[0] {
				token.Text = pair[1]
			}
		}
	}
	return token
}

func precedence(operator string) int {
	switch operator {
	case "||":
		return 1
	case "&&":
		return 2
	case "|":
		return 3
	case "^":
		return 4
	case "&":
		return 5
	case "==", "!=":
		return 6
	case "<", ">", "<=", ">=":
		return 7
	case "<<", ">>":
		return 8
	case "+", "-":
		return 9
	case "*", "/", "%":
		return 10
	}
	return 0
}

func (p *Parser) binary(lowest int) Value {
	left := p.unary()
	for {
		op := p.operator()
		level := precedence(op.Text)
		if level < lowest {
			return left
		}
		p.Take()
		decided := op.Text == "&&" && !left.isTrue() || op.Text == "||" && left.isTrue()
		right := p.nested(!decided, func() Value { return p.binary(level + 1) })
		left = p.apply(op, left, right)
	}
}

func (p *Parser) unary() Value {
	switch op := p.operator(); op.Text {
	case "+", "-", "~", "!":
		p.Take()
		return p.applyUnary(op, p.nested(true, p.unary))
	case "sizeof", "alignof", "__alignof__": // every type that is known here is aligned to its size
		p.Take()
		return p.sizeof()
	case "(":
		p.Take()
		if t, isType := p.bracketedType(); isType {
			return p.cast(op, t, p.nested(true, p.unary))
		}
		return p.restOfBrackets()
	}
	return p.primary()
}

// bracketedType reads "int)", and takes nothing from "int(3))" or "3)".
func (p *Parser) bracketedType() (ctype, bool) {
	before := *p
	t, isType := p.typeName()
	if isType && p.Token.Text != "(" && p.Token.Text != "{" {
		p.Expect(")")
		return t, true
	}
	*p = before
	return t, false
}

func (p *Parser) restOfBrackets() Value {
	v := p.nested(true, p.list)
	p.Expect(")")
	return v
}

func (p *Parser) sizeof() Value {
	size := func(t ctype) Value { return integer(sizeType, int64(t.bits+7)/8) }
	before := *p
	if p.Accept("(") {
		if t, isType := p.bracketedType(); isType {
			return size(t)
		}
	}
	*p = before
	p.inSizeof++
	operand := p.nested(false, p.unary)
	p.inSizeof--
	return size(operand.ctype)
}

func (p *Parser) primary() Value {
	switch token := p.Token; token.Kind {
	case Number:
		return p.number(p.Take())
	case Character:
		return p.character(p.Take())
	case Word:
		return p.word(p.QualifiedName())
	case String:
		p.Fail(token, "a string is not an integer constant")
	default:
		p.Fail(token, "expected a number, a name or \"(\", found %s", token)
	}
	return zero()
}

func (p *Parser) word(name Token) Value {
	if v, bound := p.names[name.Text]; bound {
		if p.usedName == "" {
			p.usedName = name.Text
		}
		return v
	}
	t, isType := p.namedType(name.Text)
	switch {
	case name.Text == "true":
		return integer(boolType, 1)
	case name.Text == "false":
		return integer(boolType, 0)
	case name.Text == "static_cast" && p.dialect.CPlusPlus:
		p.Expect("<")
		if t, isType = p.typeName(); !isType {
			p.Fail(p.Token, "expected an arithmetic type, found %s", p.Token)
			return zero()
		}
		p.Expect(">")
		fallthrough
	case isType && p.dialect.CPlusPlus:
		if name.Text != "static_cast" && p.Accept("{") {
			return p.braced(name, t)
		}
		p.Expect("(")
		return p.cast(name, t, p.restOfBrackets())
	case p.Token.Text == "(":
		p.Fail(name, "%s is a function or macro, which cannot be evaluated here; write its result", name)
	case p.inSizeof > 0:
		p.Fail(name, "the size of %s is not known here; write the number", name)
	default:
		p.FailWith(ErrUnboundName, name, "the name %s is not bound to a value", name)
	}
	return zero()
}

// braced reads the rest of int{64}, which unlike a cast may not change the number.
func (p *Parser) braced(at Token, t ctype) Value {
	v := zero()
	if p.Token.Text != "}" {
		v = p.nested(true, p.conditional)
	}
	p.Expect("}")
	converted := p.cast(at, t, v)
	if !t.floating && (v.floating || converted.integer.Cmp(v.integer) != 0) {
		p.Fail(at, "braces do not narrow a number to %s; use a cast", at)
	}
	return converted
}
