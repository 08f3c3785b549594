package manual_test

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"reflect"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// This file has helpers for the tests of tables.

// paragraph returns the first paragraph that contains some words, as one line.
func (m markdown) paragraph(t *testing.T, words string) markdown {
	t.Helper()
	for text := range strings.SplitSeq(string(m), "\n\n") {
		if line := strings.Join(strings.Fields(text), " "); strings.Contains(line, words) {
			return markdown(line)
		}
	}
	t.Fatalf("the page does not say %q", words)
	return ""
}

// codeInColumn returns the code spans in one column of the first table.
func (m markdown) codeInColumn(t *testing.T, column int) []string {
	t.Helper()
	var spans []string
	for _, row := range m.rows(t) {
		spans = append(spans, row[column].spans()...)
	}
	return spans
}

// numericConstant returns a package's constant, which need not be exported. It must be written with literals alone.
func numericConstant(t *testing.T, dir, name string) int64 {
	t.Helper()
	for _, node := range sourceNodes(t, dir) {
		if spec, ok := node.(*ast.ValueSpec); ok && spec.Names[0].Name == name && len(spec.Values) == 1 {
			result := testenv.Must(types.Eval(token.NewFileSet(), nil, token.NoPos, types.ExprString(spec.Values[0])))
			value, _ := constant.Int64Val(constant.ToInt(result.Value))
			return value
		}
	}
	t.Fatalf("%s has no constant %s", dir, name)
	return 0
}

// jsonFieldTypes returns the fields that a struct has in JSON. It looks through pointers and slices.
func jsonFieldTypes(typ reflect.Type) map[string]reflect.Type {
	for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
		typ = typ.Elem()
	}
	if typ.Kind() != reflect.Struct {
		return nil
	}
	fields := map[string]reflect.Type{}
	for _, field := range reflect.VisibleFields(typ) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			fields[name] = field.Type
		}
	}
	return fields
}
