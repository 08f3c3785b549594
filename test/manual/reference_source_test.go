package manual_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// sourceNodes returns every syntax node in a package's directory, without those of its tests.
func sourceNodes(t *testing.T, dir string) []ast.Node {
	t.Helper()
	paths, err := filepath.Glob(testenv.Repo(t, dir, "*.go"))
	if err != nil {
		t.Fatal(err)
	}
	var nodes []ast.Node
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// stringConstants returns the non-empty values of the constants of a type, which is given as "DIRECTORY.Type".
func stringConstants(t *testing.T, qualified string) []string {
	t.Helper()
	dir, typeName, _ := strings.Cut(qualified, ".")
	var values []string
	for _, node := range sourceNodes(t, dir) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok || len(spec.Values) != 1 {
			continue
		}
		name, isNamed := spec.Type.(*ast.Ident)
		literal, isLiteral := spec.Values[0].(*ast.BasicLit)
		if !isNamed || !isLiteral || name.Name != typeName {
			continue
		}
		if value, _ := strconv.Unquote(literal.Value); value != "" {
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		t.Fatalf("%s has no constants", qualified)
	}
	return values
}

func exportedFunctions(t *testing.T, dir string) []string {
	t.Helper()
	var names []string
	for _, node := range sourceNodes(t, dir) {
		if function, ok := node.(*ast.FuncDecl); ok && function.Recv == nil && function.Name.IsExported() {
			names = append(names, function.Name.Name)
		}
	}
	return names
}
