package cexpr

// maxDepth limits the nesting of brackets and operators, and so the parser's recursion.
const maxDepth = 256

// Integer parses and evaluates one integer constant expression, up to a comma or a
// closing bracket. After an error it returns 0.
func (p *Parser) Integer() Value {
	start := p.Token
	p.firstName = ""
	v := p.parseConditional()
	if v.typ.floating {
		p.Fail(start, "a floating-point number is not an integer constant")
	}
	if p.Err != nil {
		return zero()
	}
	v.Name = p.firstName
	return v
}

// notConstant records an error that counts only where the operand is evaluated.
func (p *Parser) notConstant(at Token, cause string) {
	if p.unevaluated == 0 {
		p.Fail(at, "%s, so this is not an integer constant", cause)
	}
}

// nested calls parse one level deeper.
func (p *Parser) nested(parse func() Value) Value {
	if p.depth == maxDepth {
		p.Fail(p.Token, "the expression is nested more than %d deep", maxDepth)
		return zero()
	}
	p.depth++
	defer func() { p.depth-- }()
	return parse()
}

// nestedIf is nested for an operand that C evaluates only under a condition.
func (p *Parser) nestedIf(evaluated bool, parse func() Value) Value {
	if !evaluated {
		p.unevaluated++
		defer func() { p.unevaluated-- }()
	}
	return p.nested(parse)
}

// parseCommaList parses expressions joined by the comma operator, and returns the last.
func (p *Parser) parseCommaList() Value {
	v := p.parseConditional()
	for p.Token.Text == "," {
		comma := p.Take()
		if !p.dialect.CPlusPlus {
			p.notConstant(comma, "C allows no comma operator in a constant")
		}
		v = p.parseConditional()
	}
	return v
}

// parseConditional parses "a ? b : c", or just "a".
func (p *Parser) parseConditional() Value {
	condition := p.parseBinary(precedenceLogicalOr)
	question := p.Token
	if !p.Accept("?") {
		return condition
	}
	if condition.typ.floating && p.dialect.OpenCL {
		p.Fail(question, "in OpenCL, a floating-point number cannot be a condition")
	}
	p.checkOperand(question, condition)
	ifTrue := condition // as in GNU's "a ?: c"
	if p.Token.Text != ":" {
		ifTrue = p.nestedIf(condition.isTrue(), p.parseCommaList)
	}
	p.Expect(":")
	ifFalse := p.nestedIf(!condition.isTrue(), p.parseConditional)
	p.checkOperand(question, ifTrue)
	p.checkOperand(question, ifFalse)

	result := ifFalse
	if condition.isTrue() {
		result = ifTrue
	}
	if p.dialect.CPlusPlus && ifTrue.typ == ifFalse.typ {
		return result
	}
	return result.widen(commonType(ifTrue.typ, ifFalse.typ))
}

// peekOperator returns the next token, with C++'s alternative tokens, such as "and", as symbols.
func (p *Parser) peekOperator() Token {
	token := p.Token
	if !p.dialect.CPlusPlus {
		return token
	}
	switch token.Text {
	case "and":
		token.Text = "&&"
	case "or":
		token.Text = "||"
	case "not":
		token.Text = "!"
	case "not_eq":
		token.Text = "!="
	case "bitand":
		token.Text = "&"
	case "bitor":
		token.Text = "|"
	case "xor":
		token.Text = "^"
	case "compl":
		token.Text = "~"
	}
	return token
}

// C's binary operators, from the one that binds least tightly.
const (
	notAnOperator = iota
	precedenceLogicalOr
	precedenceLogicalAnd
	precedenceOr
	precedenceXor
	precedenceAnd
	precedenceEquality
	precedenceComparison
	precedenceShift
	precedenceSum
	precedenceProduct
)

func precedence(operator string) int {
	switch operator {
	case "||":
		return precedenceLogicalOr
	case "&&":
		return precedenceLogicalAnd
	case "|":
		return precedenceOr
	case "^":
		return precedenceXor
	case "&":
		return precedenceAnd
	case "==", "!=":
		return precedenceEquality
	case "<", ">", "<=", ">=":
		return precedenceComparison
	case "<<", ">>":
		return precedenceShift
	case "+", "-":
		return precedenceSum
	case "*", "/", "%":
		return precedenceProduct
	}
	return notAnOperator
}

// parseBinary parses operands joined by binary operators of at least this precedence.
func (p *Parser) parseBinary(minPrecedence int) Value {
	left := p.parseUnary()
	for {
		op := p.peekOperator()
		level := precedence(op.Text)
		if level < minPrecedence {
			return left
		}
		p.Take()
		right := p.nestedIf(evaluatesRight(op, left), func() Value { return p.parseBinary(level + 1) })
		left = p.applyBinary(op, left, right)
	}
}

// evaluatesRight is false where && or || short-circuits.
func evaluatesRight(op Token, left Value) bool {
	switch op.Text {
	case "&&":
		return left.isTrue()
	case "||":
		return !left.isTrue()
	}
	return true
}

func (p *Parser) parseUnary() Value {
	switch op := p.peekOperator(); op.Text {
	case "+", "-", "~", "!":
		p.Take()
		return p.applyUnary(op, p.nested(p.parseUnary))
	case "sizeof", "alignof", "__alignof__": // every arithmetic type is aligned to its size
		p.Take()
		return integer(sizeType, p.parseSizeofOperand().size())
	case "(":
		p.Take()
		if t, isType := p.parseCastType(); isType {
			return p.cast(op, t, p.nested(p.parseUnary))
		}
		return p.parseToClosingParen()
	}
	return p.parsePrimary()
}

// parseCastType parses a type and ")". It takes nothing from "int(3))" or "3)", which are expressions.
func (p *Parser) parseCastType() (ctype, bool) {
	start := *p
	t, isType := p.parseType()
	if isType && p.Token.Text != "(" && p.Token.Text != "{" {
		p.Expect(")")
		return t, true
	}
	*p = start
	return t, false
}

// parseToClosingParen parses what follows "(".
func (p *Parser) parseToClosingParen() Value {
	v := p.nested(p.parseCommaList)
	p.Expect(")")
	return v
}

// parseSizeofOperand parses "(type)" or an expression, and returns the type.
func (p *Parser) parseSizeofOperand() ctype {
	start := *p
	if p.Accept("(") {
		if t, isType := p.parseCastType(); isType {
			return t
		}
	}
	*p = start
	p.inSizeof++
	defer func() { p.inSizeof-- }()
	return p.nestedIf(false, p.parseUnary).typ
}
