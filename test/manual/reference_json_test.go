package manual_test

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/doctor"
	"github.com/gfxkit/gfxkit/explain"
	"github.com/gfxkit/gfxkit/internal/cli"
	"github.com/gfxkit/gfxkit/internal/report"
	"github.com/gfxkit/gfxkit/internal/report/kernels"
	"github.com/gfxkit/gfxkit/internal/simulate"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/slim"
	"github.com/gfxkit/gfxkit/target"
)

// publicTypes are those that the page may name in place of listing their fields.
var publicTypes = map[string]any{
	"compat.Report": compat.Report{}, "compat.Fix": compat.Fix{}, "compat.PublicBuild": compat.PublicBuild{},
	"compat.Plan": compat.Plan{}, "device.Device": device.Device{}, "doctor.Report": doctor.Report{},
	"explain.Report": explain.Report{}, "slim.Report": slim.Report{}, "target.Product": target.Product{},
	"inventory.Build": inventory.Build{},
}

// jsonSection is what the section of docs/json.md on one command is compared with.
type jsonSection struct {
	command string
	// extends are the commands whose sections describe some of its fields.
	extends []string
	// hasKernelColumns is set if it has the fields that the table of columns in kernels.md describes.
	hasKernelColumns bool
	// examples are run at the top of the repository, after the command's name.
	examples []string
	// models add the fields that the examples do not print.
	models []any
	// identifiers are the types, as for [stringConstants], whose values the section must list.
	identifiers []string
	// others are the lower-case code spans that are neither fields nor such values.
	others []string
}

var jsonSections = []jsonSection{
	{
		command:  "check",
		examples: []string{"testdata/libsample.so --machine testdata/fleet --rocm 6.3 --env HIP_VISIBLE_DEVICES=0"},
		models:   []any{report.Check{}},
		identifiers: []string{
			"compat.Verdict", "compat.Reason", "compat.FixKind", "compat.RiskLevel", "compat.Fallback",
			"internal/locate.Kind",
		},
		others: []string{"doctor", "explain"},
	},
	{
		command:     "doctor",
		extends:     []string{"detect"},
		examples:    []string{"--machine testdata/machines/desktop.json --env HSA_OVERRIDE_GFX_VERSION=x"},
		models:      []any{doctor.Report{}},
		identifiers: []string{"doctor.Severity"},
		others:      []string{"detect", "ok", "fails"},
	},
	{
		command:     "explain",
		examples:    []string{"hipErrorNoBinaryForGpu"},
		models:      []any{report.Explanation{}},
		identifiers: []string{"explain.Result", "explain.Certainty", "fault.Kind"},
	},
	{
		command: "detect",
		examples: []string{
			"--machine testdata/machines/desktop.json --env HIP_VISIBLE_DEVICES=1",
			"--machine testdata/machines/desktop.json --env HSA_OVERRIDE_GFX_VERSION_2=10.3.0",
			"--machine testdata/machines/desktop.json --env HSA_OVERRIDE_GFX_VERSION=x",
			"--backend kfd",
			"--machine testdata/fleet",
		},
		models:      []any{report.Fleet{}},
		identifiers: []string{"device.Access", "device.Status", "target.OS"},
		others:      []string{"text", "visible", "hidden", "unreachable", "blocked"},
	},
	{command: "targets", examples: []string{"780M gfx12-generic --products"}, models: []any{report.Targets{}}},
	{
		command:  "plan",
		examples: []string{"testdata/libsample.so --machine testdata/fleet --rocm 6.4 --generic"},
		models:   []any{report.Plan{}},
	},
	{
		command:     "slim",
		examples:    []string{"testdata/libsample.so --gpu gfx1100 --rocm 6.3"},
		models:      []any{report.Slim{}},
		identifiers: []string{"slim.Action", "slim.KeepReason"},
	},
	{command: "simulate", models: []any{report.Simulation{}}},
	{
		command:  "inspect",
		examples: []string{"testdata/libmixed.so testdata/librdc.a"},
		models:   []any{report.Inspect{}},
	},
	{
		command:          "kernels",
		extends:          []string{"inspect"},
		hasKernelColumns: true,
		examples:         []string{"testdata/kernels/libfilter.so.2 --gpu gfx90a --spills --block 256"},
		models:           []any{kernelsJSON{}},
		identifiers:      []string{"launch.Limiter"},
		others:           []string{"inspect"},
	},
	{
		command:          "occupancy",
		extends:          []string{"kernels"},
		hasKernelColumns: true,
		examples:         []string{"--gpu gfx900 --vgprs 40", "--gpu gfx900 --vgprs 40 --max-block 256 --block 512"},
		models:           []any{report.Occupancy{}},
	},
	{
		command:          "diff",
		extends:          []string{"inspect", "kernels"},
		hasKernelColumns: true,
		examples:         []string{"testdata/kernels/libfilter.so.1 testdata/kernels/libfilter.so.2 --allow-lost gfx906"},
		models:           []any{report.DiffJSON{}},
		identifiers:      []string{"internal/report/kernels.ChangeKind"},
	},
	{
		command:  "attrs",
		examples: []string{"__launch_bounds__(256,4) --gpu gfx942", "testdata/sample.spv --gpu gfx942"},
		models:   []any{report.SourceAttrs{}, report.FileAttrs{}},
		others:   []string{"llvm_ir", "spirv", "elf"},
	},
}

// kernelsJSON is the object that the kernels command writes piece by piece.
type kernelsJSON struct {
	kernels.Header
	Kernels []kernels.Record `json:"kernels"`
}

func TestEachCommandWithJSONHasASection(t *testing.T) {
	var tested, withJSON []string
	for _, s := range jsonSections {
		tested = append(tested, s.command)
	}
	for _, command := range cli.Definition().Commands() {
		// The flag is global, and these two print no JSON.
		if name := command.Name(); name != cli.RunName && name != "completion" {
			withJSON = append(withJSON, name)
		}
	}
	expectSameSet(t, tested, withJSON)
}

// The first column of these sections' tables has whole paths, such as "files[].loading".
func TestTablesOfJSONHaveRealPaths(t *testing.T) {
	page := referencePage(t, "json.md")
	for _, s := range jsonSections {
		if !slices.Contains([]string{"inspect", "kernels", "diff", "attrs"}, s.command) {
			continue
		}
		for _, path := range page.under(t, "## `"+s.command+"`").keys(t) {
			if !slices.ContainsFunc(s.models, func(model any) bool { return hasPath(reflect.TypeOf(model), path) }) {
				t.Errorf("%s has no field %s", s.command, path)
			}
		}
	}
}

func hasPath(typ reflect.Type, path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		typ = jsonFieldTypes(typ)[strings.TrimSuffix(name, "[]")]
		if typ == nil {
			return false
		}
	}
	return true
}

// TestJSONFieldsAreDocumented compares the names in each section with the command's, in both directions.
func TestJSONFieldsAreDocumented(t *testing.T) {
	t.Chdir(testenv.Repo(t))
	page := referencePage(t, "json.md")
	for _, s := range jsonSections {
		t.Run(s.command, func(t *testing.T) {
			text := page.under(t, "## `"+s.command+"`")
			fields := s.fields(t)
			documented := documentedNames(t, text)
			for _, command := range s.extends {
				maps.Copy(documented, documentedNames(t, page.under(t, "## `"+command+"`")))
			}
			if s.hasKernelColumns {
				for _, name := range referencePage(t, "kernels.md").codeInColumn(t, 1) {
					documented[name] = true
				}
			}
			for _, name := range slices.Sorted(maps.Keys(fields)) {
				if !documented[name] && name != "schema" {
					t.Errorf("the field %s is neither in the section nor in a type that it names", name)
				}
			}

			var values []string
			for _, typeName := range s.identifiers {
				values = append(values, stringConstants(t, typeName)...)
			}
			listed := listedNames(text)
			for _, value := range values {
				if !slices.Contains(listed, value) {
					t.Errorf("the section lacks the identifier %s", value)
				}
			}
			for _, name := range listed {
				if !fields[name] && !slices.Contains(values, name) && !slices.Contains(s.others, name) {
					t.Errorf("%s is no field or identifier of the command", name)
				}
			}
		})
	}
}

// fields returns the names of all the fields that the command can print.
func (s jsonSection) fields(t *testing.T) map[string]bool {
	names := map[string]bool{}
	for _, example := range s.examples {
		result := clitest.Run(t, append([]string{s.command, "--json"}, strings.Fields(example)...)...)
		var printed any
		if err := json.Unmarshal([]byte(result.Stdout), &printed); err != nil {
			t.Fatalf("%s: %v\n%s", example, err, result.Stderr)
		}
		addPrintedKeys(names, printed)
	}
	for _, model := range s.models {
		addTaggedFields(names, reflect.TypeOf(model))
	}
	return names
}

// listedNames returns the names in the code spans that have the form of a field, such as "gpus[].fallback".
func listedNames(text markdown) []string {
	var names []string
	for _, span := range text.withoutBlocks().captures("`([a-z][a-z0-9_.\\[\\]]*)`") {
		names = append(names, markdown(span).captures(`(\w+)`)...)
	}
	return names
}

// documentedNames returns the names that a text lists, and the fields of the public types that it names.
func documentedNames(t *testing.T, text markdown) map[string]bool {
	names := map[string]bool{}
	for _, name := range listedNames(text) {
		names[name] = true
	}
	for _, typeName := range text.captures("`([a-z]+\\.[A-Z]\\w+)`") {
		value, ok := publicTypes[typeName]
		if !ok {
			t.Fatalf("%s is not among publicTypes", typeName)
		}
		addTaggedFields(names, reflect.TypeOf(value))
	}
	return names
}

// objectsOfData are the fields whose keys are data.
var objectsOfData = []string{"env", "compiler_env", "attributes", "metadata"}

func addPrintedKeys(names map[string]bool, value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			addPrintedKeys(names, element)
		}
	case map[string]any:
		for key, field := range value {
			names[key] = true
			if !slices.Contains(objectsOfData, key) {
				addPrintedKeys(names, field)
			}
		}
	}
}

// addTaggedFields adds the JSON names of a type's fields, and of the types inside it.
func addTaggedFields(names map[string]bool, typ reflect.Type) {
	for typ.Kind() == reflect.Pointer || typ.Kind() == reflect.Slice {
		typ = typ.Elem()
	}
	if typ.Kind() != reflect.Struct {
		return
	}
	for field := range typ.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			names[name] = true
			addTaggedFields(names, field.Type)
		} else if field.Anonymous && name == "" {
			addTaggedFields(names, field.Type)
		}
	}
}

func TestTablesOfReasonsAndFixes(t *testing.T) {
	page := referencePage(t, "json.md")
	expectSameSet(t, page.under(t, "### Reasons").keys(t), stringConstants(t, "compat.Reason"))
	expectSameSet(t, page.under(t, "### Fixes").keys(t), stringConstants(t, "compat.FixKind"))
}

func TestTableOfExitCodes(t *testing.T) {
	if !simulate.Supported {
		t.Skip(simulate.ErrUnsupported)
	}
	sample := hiptest.Sample(t)
	notExecutable := hiptest.Write(t, filepath.Join(t.TempDir(), "text"), []byte("text"))
	seen := []string{strconv.Itoa(cli.Interrupted)}
	for _, args := range [][]string{
		{"check", sample, "--gpu", "gfx1100", "--rocm", "6.3"},
		{"check", sample, "--gpu", "gfx1101", "--rocm", "6.3"},
		{"check"},
		{"run"},
		{"simulate", "--gpu", "gfx1100", "--", notExecutable},
		{"simulate", "--gpu", "gfx1100", "--", notExecutable + "-missing"},
	} {
		seen = append(seen, strconv.Itoa(clitest.Run(t, args...).Status))
	}
	var onPage []string
	for _, row := range referencePage(t, "json.md").under(t, "## Exit codes").rows(t) {
		onPage = append(onPage, row[0].captures(`(\d+)`)...)
	}
	expectSameSet(t, onPage, seen)
}
