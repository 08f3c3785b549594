package promises_test

import (
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// nameLists are the files that list promised names, one to a line.
var nameLists = map[string]func(*testing.T) []string{"flags.txt": flags, "action.txt": actionNames}

// flagsWithChoices take one of a few words.
var flagsWithChoices = []string{"--format", "--risk", "--os", "--backend", "--sort", "--spills", "--lang"}

// flags returns a line such as "check --gpu" for each flag of each command, and "check --os=linux" for each choice.
func flags(t *testing.T) (lines []string) {
	for _, command := range completions(t, "") {
		for _, flag := range completions(t, command, "-") {
			lines = append(lines, command+" "+flag)
			if slices.Contains(flagsWithChoices, flag) {
				for _, choice := range completions(t, command, flag+"=") {
					lines = append(lines, command+" "+flag+"="+choice)
				}
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines)
}

// completions returns the words that a shell would offer.
func completions(t *testing.T, args ...string) []string {
	words := strings.Fields(clitest.Run(t, append([]string{"__completeNoDesc"}, args...)...).Stdout)
	return words[:len(words)-1] // the last is a directive to the shell
}

// actionNames returns a line for each input of the GitHub Action, with its default, and for each output.
func actionNames(t *testing.T) (lines []string) {
	var action struct {
		Inputs  map[string]struct{ Default string }
		Outputs map[string]any
	}
	testenv.Check(yaml.Unmarshal(hiptest.ReadFile(t, testenv.Repo(t, "action.yml")), &action))
	for name, input := range action.Inputs {
		lines = append(lines, "input "+name+"="+input.Default)
	}
	for name := range action.Outputs {
		lines = append(lines, "output "+name)
	}
	slices.Sort(lines)
	return lines
}
