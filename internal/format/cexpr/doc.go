// Package cexpr splits C source into tokens, and evaluates the integer constant
// expressions among them as Clang 22 does for C++17 and for OpenCL C.
//
// It serves parsers of larger constructs, such as the arguments of an attribute. The caller
// moves through the tokens with [Parser.Take], [Parser.Accept] and [Parser.Expect], and calls
// [Parser.Integer] where an expression must stand:
//
//	p := cexpr.NewParser("(2 * 64)", cexpr.Dialect{CPlusPlus: true}, nil)
//	p.Expect("(")
//	value := p.Integer() // 128
//	p.Expect(")")
//	if p.Err != nil { … }
//
// An expression may have literals, operators, casts, sizeof and alignof, and names to which
// the caller has bound values. Types have their sizes on a 64-bit GPU. There is no
// preprocessor, and function calls are not evaluated.
package cexpr
