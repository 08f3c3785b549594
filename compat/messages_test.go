package compat

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/loader"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func TestEveryReasonHasASentenceAndAnIdentifier(t *testing.T) {
	sumsUpParts := []loader.Reason{
		loader.PartsNotBuilt, loader.PartsFailByOtherGPU, loader.PartsFail, loader.PartsLimited, loader.PartsUnknown,
		loader.OptionalPartFatal,
	}
	for reason := loader.Loads; reason < loader.EndOfReasons; reason++ {
		found := loader.Finding{Cause: loader.Cause{
			Reason: reason, Names: []string{"a"}, Library: &rocm.Library{}, Build: &inventory.Build{Reason: "b"},
		}}
		text := causeText(&found)
		if reason < loader.Usable {
			text = partText(&found, []target.ID{{}}, false)
		}
		if (text == "") != (reason <= loader.NotNeeded) || strings.Contains(text, "%!") {
			t.Errorf("reason %d is worded as %q", reason, text)
		}
		if (reasonOf(&found) == "") != slices.Contains(sumsUpParts, reason) {
			t.Errorf("reason %d has the identifier %q", reason, reasonOf(&found))
		}
	}
}

func TestEveryNoteHasASentence(t *testing.T) {
	for kind := noteRuntimeTooNew; kind < endOfNotes; kind++ {
		n := note{kind: kind, build: &inventory.Build{}, caveats: loader.Caveats{XNACKNeedsRetry: true}}
		if text := noteText(&n); !strings.HasSuffix(text, ".") || strings.Contains(text, "%!") {
			t.Errorf("note %d is worded as %q", kind, text)
		}
	}
}

func TestEveryKindOfStepHasASentence(t *testing.T) {
	library := rocm.LibraryOf(&inventory.SideFiles{Kind: inventory.HipBLASLt})
	for _, kind := range constantsOfType(t, "strategies.go", "FixKind") {
		s := step{Step: Step{Kind: FixKind(kind), Targets: []target.Processor{"gfx1030"}}, library: library, advice: "a"}
		if text := stepText(&s); text == "" || strings.Contains(text, "%!") {
			t.Errorf("a step of the kind %s is worded as %q", kind, text)
		}
	}
}

func TestIdentifiersAreInTheManual(t *testing.T) {
	page, err := os.ReadFile("../docs/json.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, id := range slices.Concat(
		constantsOfType(t, "strategies.go", "FixKind"), constantsOfType(t, "fix_advice.go", "FixKind"),
		constantsOfType(t, "reason.go", "Reason"), constantsOfType(t, "../fault/fault.go", "Kind"),
	) {
		if !strings.Contains(string(page), "`"+id+"`") {
			t.Errorf("docs/json.md lacks %s", id)
		}
	}
}

// constantsOfType returns the values of the string constants that a file declares with a type.
func constantsOfType(t *testing.T, path, typeName string) []string {
	t.Helper()
	file, err := parser.ParseFile(token.NewFileSet(), path, nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	var values []string
	for node := range ast.Preorder(file) {
		spec, ok := node.(*ast.ValueSpec)
		if !ok {
			continue
		}
		if name, ok := spec.Type.(*ast.Ident); ok && name.Name == typeName {
			value, _ := strconv.Unquote(spec.Values[0].(*ast.BasicLit).Value)
			values = append(values, value)
		}
	}
	if len(values) == 0 {
		t.Fatalf("%s has no constant of type %s", path, typeName)
	}
	return values
}
