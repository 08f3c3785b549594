package manual_test

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestTableOfApplications(t *testing.T) {
	page := referencePage(t, "applications.md")
	for _, library := range rocm.Applications() {
		rows := page.captures(`(?m)^\| ` + library.Name + ` \|(.*)`)
		if len(rows) != 1 {
			t.Errorf("the page has %d rows for %s", len(rows), library.Name)
			continue
		}
		for _, rules := range library.Application.Rules {
			var names []string
			if rules.IGPUs != nil {
				names = append(names, rules.IGPUs.Variable)
			}
			for _, processor := range rules.DefaultIGPUs {
				names = append(names, string(processor))
			}
			for _, name := range names {
				if !strings.Contains(rows[0], name) {
					t.Errorf("the row for %s lacks %s", library.Name, name)
				}
			}
		}
	}
}

func TestTheGuideGivesTheActionOnlyItsInputs(t *testing.T) {
	var action struct{ Inputs map[string]any }
	testenv.Check(yaml.Unmarshal(hiptest.ReadFile(t, testenv.Repo(t, "action.yml")), &action))
	blocks := referencePage(t, "guide-packagers.md").captures("(?s)```yaml\n(.*?)```")
	var steps []struct{ With map[string]string }
	testenv.Check(yaml.Unmarshal([]byte(strings.Join(blocks, "")), &steps))
	if len(steps) == 0 || len(steps[0].With) == 0 {
		t.Fatal("the guide does not use the action")
	}
	for name := range steps[0].With {
		if action.Inputs[name] == nil {
			t.Errorf("the action has no input %s", name)
		}
	}
}
