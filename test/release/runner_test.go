//go:build linux && amd64

package release

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// action is the metadata of a composite GitHub Action.
type action struct {
	Inputs  map[string]struct{ Default string }
	Outputs map[string]struct{ Value string }
	Runs    struct{ Steps []step }
}

// step is a step of an action or of a job.
type step struct {
	ID, If, Uses, Run, Shell string
	Env, With                map[string]string
}

// actionResult is what a use of the action leaves behind. Its output is that of the last step that ran.
type actionResult struct {
	clitest.Result
	outputs map[string]string
	summary string
}

// expressionContext holds the values that a workflow's expressions can name, such as "inputs.path".
type expressionContext map[string]string

func readAction(t *testing.T) (a action) {
	t.Helper()
	if err := yaml.Unmarshal(hiptest.ReadFile(t, testenv.Repo(t, "action.yml")), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

// useAction runs the steps of action.yml in a workspace, as GitHub's runner does. The Go that runs the
// test stands in for the one that setup-go would install.
func useAction(t *testing.T, workspace string, inputs map[string]string) (result actionResult) {
	t.Helper()
	a, temp := readAction(t), filepath.Join(t.TempDir(), "runner temp")
	context := expressionContext{"github.action_path": testenv.Repo(t)}
	for name, input := range a.Inputs {
		context["inputs."+name] = input.Default
	}
	for name, value := range inputs {
		if _, ok := a.Inputs[name]; !ok {
			t.Fatalf("the action has no input %q", name)
		}
		context["inputs."+name] = value
	}

	for _, s := range a.Runs.Steps {
		switch {
		case result.Status != 0 || !context.holds(t, s.If):
		case s.Uses != "":
			testenv.Must(os.Stat(context.expand(s.With["go-version-file"])))
		default:
			var summary string
			result.Result, summary = context.runStep(t, s, workspace, temp)
			result.summary += summary
		}
	}
	result.outputs = map[string]string{}
	for name, output := range a.Outputs {
		result.outputs[name] = context.expand(output.Value)
	}
	return result
}

// runStep runs a step's script, and adds its outputs to the context.
func (c expressionContext) runStep(t *testing.T, s step, workspace, temp string) (_ clitest.Result, summary string) {
	t.Helper()
	if s.Shell != "bash" || strings.Contains(s.Run, "${{") {
		t.Fatalf("want a script for bash with no expression in it:\n%s", s.Run)
	}
	script := hiptest.Write(t, filepath.Join(temp, s.ID+".sh"), []byte(s.Run))
	outputFile, summaryFile := hiptest.Write(t, script+".output", nil), hiptest.Write(t, script+".summary", nil)
	args := []string{
		"CI=true", "GITHUB_ACTIONS=true", "GITHUB_ACTION_PATH=" + c["github.action_path"], "RUNNER_TEMP=" + temp,
		"GITHUB_WORKSPACE=" + workspace, "GITHUB_OUTPUT=" + outputFile, "GITHUB_STEP_SUMMARY=" + summaryFile,
	}
	for name, value := range s.Env {
		args = append(args, name+"="+c.expand(value))
	}
	args = append(args, testenv.Tool(t, "bash"), "--noprofile", "--norc", "-eo", "pipefail", script)
	result := run(t, workspace, "env", args...)

	for line := range strings.Lines(string(hiptest.ReadFile(t, outputFile))) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		c["steps."+s.ID+".outputs."+name] = value
	}
	return result, string(hiptest.ReadFile(t, summaryFile))
}

// expand replaces each expression, which is a name or several joined by "||".
func (c expressionContext) expand(text string) string {
	return regexp.MustCompile(`\$\{\{ .*? \}\}`).ReplaceAllStringFunc(text, func(expression string) string {
		for name := range strings.SplitSeq(strings.Trim(expression, "${ }"), " || ") {
			if c[name] != "" {
				return c[name]
			}
		}
		return ""
	})
}

// holds evaluates a step's condition, which is absent or asks whether a value is empty.
func (c expressionContext) holds(t *testing.T, condition string) bool {
	t.Helper()
	name, ok := strings.CutSuffix(condition, " == ''")
	if !ok && condition != "" {
		t.Fatalf("cannot evaluate %q", condition)
	}
	return c[name] == ""
}

// workflowCommands returns the names of the commands that the runner would obey in a step's output.
// It finds "::name::" at the start of a line, and "##[name]" anywhere.
func workflowCommands(output string) (names []string) {
	command := regexp.MustCompile(`^\s*::([^ :]+).*?::(.*)|##\[([^ \]]+)`)
	resume := ""
	for _, line := range strings.FieldsFunc(output, func(c rune) bool { return c == '\n' || c == '\r' }) {
		match := command.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		switch name := match[1] + match[3]; {
		case name == resume:
			resume = ""
		case resume != "":
		case name == "stop-commands":
			resume = match[2]
		default:
			names = append(names, name)
		}
	}
	return names
}
