package launch

import (
	"fmt"

	"github.com/gfxkit/gfxkit/internal/format/cexpr"
)

// Binding gives a value to a name in source, as instantiating a template does to its parameter.
type Binding struct {
	Name string
	// Value is an integer constant expression, which may use the names bound before it.
	Value string
}

// LowerSource is [Lower] for attributes as they are written in source: bare, inside
// __attribute__((…)) or [[clang::…]], or in a function's whole declaration. Arguments are
// integer constant expressions.
//
// An error in the source is an [*AttributeError] with its position.
// See also [ErrUnboundName] and [ErrDefinition].
func LowerSource(options Options, source string, bindings ...Binding) (Lowered, error) {
	f, err := newFunction(options)
	if err != nil {
		return Lowered{}, err
	}
	values, err := evaluateBindings(bindings, f.config.dialect)
	if err != nil {
		return Lowered{}, err
	}
	p := sourceParser{
		Parser:    cexpr.NewParser(source, f.config.dialect, values),
		fn:        f,
		positions: map[string]cexpr.Token{},
	}
	p.parseDeclaration()
	p.checkDeclaration()
	if p.Err != nil {
		return Lowered{}, sourceError(p.Err, p.attribute, source)
	}
	return f.lower(), nil
}

func evaluateBindings(bindings []Binding, dialect cexpr.Dialect) (map[string]cexpr.Value, error) {
	values := map[string]cexpr.Value{}
	for _, binding := range bindings {
		p := cexpr.NewParser(binding.Name, dialect, nil)
		name := p.QualifiedName()
		if name.Kind != cexpr.Word || p.Token.Kind != cexpr.End || p.Err != nil {
			return nil, fmt.Errorf("%.48q is not a name that can be given a value", binding.Name)
		}
		p = cexpr.NewParser(binding.Value, dialect, values)
		value := p.Integer()
		if p.Token.Kind != cexpr.End {
			p.Fail(p.Token, "expected an operator, found %s", p.Token)
		}
		if p.Err != nil {
			// Not wrapped: callers would take an AttributeError's position for one in the source.
			return nil, fmt.Errorf("the value of %s: %s", name.Text, sourceError(p.Err, "", binding.Value).Error())
		}
		values[name.Text] = value
	}
	return values, nil
}
