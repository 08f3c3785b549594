package manual_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

type actionMetadata struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]any
}

func readActionMetadata(t *testing.T) (action actionMetadata) {
	testenv.Check(yaml.Unmarshal(hiptest.ReadFile(t, testenv.Repo(t, "action.yml")), &action))
	return action
}

func TestTablesOfTheAction(t *testing.T) {
	action := readActionMetadata(t)
	inputs := referencePage(t, "install.md").under(t, "## The GitHub Action")
	_, outputs, _ := strings.Cut(string(inputs), "| Output |")
	expectSameSet(t, inputs.keys(t), slices.Collect(maps.Keys(action.Inputs)))
	expectSameSet(t, markdown(outputs).keys(t), slices.Collect(maps.Keys(action.Outputs)))
	for _, row := range inputs.rows(t) {
		for _, name := range row[0].spans() {
			if want := action.Inputs[name].Default; strings.Trim(string(row[1]), "`") != want {
				t.Errorf("the default of %s is %q, not %s", name, want, row[1])
			}
		}
	}
}

func TestExamplesOfTheActionUseItsInputs(t *testing.T) {
	action, found := readActionMetadata(t), 0
	for path, text := range pages(t) {
		for _, block := range markdown(text).captures(`uses: \S*gfxkit@.*\n +with:\n((?: +[^- ].*\n)+)`) {
			found++
			var with map[string]any
			if err := yaml.Unmarshal([]byte(block), &with); err != nil {
				t.Errorf("%s: %v", path, err)
			}
			for name := range with {
				if _, ok := action.Inputs[name]; !ok {
					t.Errorf("%s: the action has no input %q", path, name)
				}
			}
		}
	}
	if found == 0 {
		t.Error("no example was found")
	}
}
