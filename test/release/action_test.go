//go:build linux && amd64

package release

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// Both are built for gfx90a and gfx1100. The second lacks the first's gfx906, and a kernel of it spills 5 VGPRs.
const oldBuild, newBuild = "testdata/kernels/libfilter.so.1", "testdata/kernels/libfilter.so.2"

// newWorkspace returns another project's checkout, which holds the test data.
func newWorkspace(t *testing.T) string {
	t.Helper()
	testenv.Slow(t)
	dir := filepath.Join(t.TempDir(), "project")
	testenv.Check(os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(testenv.Repo(t, "testdata"))))
	return dir
}

// expect checks the exit status, the outputs, and that the log and the summary have every text.
func (r actionResult) expect(t *testing.T, status int, check, diff string, texts ...string) {
	t.Helper()
	r.Expect(t, status, texts...)
	if r.outputs["check"] != check || r.outputs["diff"] != diff {
		t.Errorf("the outputs are %q, want %q and %q\n%s", r.outputs, check, diff, r.Stdout)
	}
	for _, text := range texts {
		if !strings.Contains(r.summary, text) {
			t.Errorf("the summary lacks %q:\n%s", text, r.summary)
		}
	}
	for command, result := range map[string]string{"check": check, "diff": diff} {
		if result == "pass" || result == "fail" {
			testenv.Run(t, r.outputs["reports"], "ls", command+".txt", command+".html")
		}
	}
}

func TestActionAsTheWorkflowUsesIt(t *testing.T) {
	var workflow struct {
		Jobs map[string]struct{ Steps []step }
	}
	testenv.Check(yaml.Unmarshal(hiptest.ReadFile(t, testenv.Repo(t, ".github/workflows/action.yml")), &workflow))
	uses := slices.DeleteFunc(workflow.Jobs["gate"].Steps, func(s step) bool { return s.Uses != "./" })
	if len(uses) != 2 {
		t.Fatalf("the workflow uses the action %d times", len(uses))
	}
	workspace := newWorkspace(t)
	testenv.Check(os.Rename(clitest.Binary(t, "-trimpath"), filepath.Join(workspace, "gfxkit")))

	// The first use builds gfxkit, in a job that is set up to build for another system.
	t.Setenv("GOOS", "windows")
	t.Setenv("GOFLAGS", "-mod=vendor")
	useAction(t, workspace, uses[0].With).expect(t, 0, "pass", "pass", "RX 7900 XTX", "train1")
	useAction(t, workspace, uses[1].With).expect(t, 1, "fail", "fail", "not built for gfx906", "1 target lost")
}

func TestActionGate(t *testing.T) {
	workspace := newWorkspace(t)
	binary := clitest.Binary(t, "-trimpath")
	type inputs = map[string]string
	use := func(t *testing.T, given inputs) actionResult {
		all := inputs{"binary": binary, "path": newBuild, "gpus": "gfx90a"}
		maps.Copy(all, given)
		return useAction(t, workspace, all)
	}
	copyFile := func(from, to string) {
		hiptest.Write(t, filepath.Join(workspace, to), hiptest.ReadFile(t, filepath.Join(workspace, from)))
	}
	copyFile(oldBuild, "out dir/lib one.so")
	copyFile(newBuild, "out dir/lib two.so")
	copyFile(oldBuild, "out dir/lib [t]wo.so")
	copyFile(oldBuild, "--help")
	copyFile("testdata/fleet/desk1.json", "-my desk.json")
	saved := clitest.Run(t, "kernels", testenv.Repo(t, oldBuild), "--json").Stdout
	hiptest.Write(t, filepath.Join(workspace, "-base line.json"), []byte(saved))
	const allowed, optional = "--allow-lost gfx906\n--allow-waves=-1\n--allow-spills 8\n", "--role *two.so=optional"

	for name, c := range map[string]struct {
		inputs            inputs
		status            int
		check, diff, text string
	}{
		"GPUs by name":   {inputs{"gpus": "MI210, RX 7900 XTX\n\n RX 9070\r\n"}, 0, "pass", "", "gfx1201"},
		"a missing GPU":  {inputs{"gpus": "gfx90a\nRX 6800"}, 1, "fail", "", "not built for gfx1030"},
		"a machine":      {inputs{"gpus": "", "machines": "-my desk.json"}, 1, "fail", "", "gfx1103"},
		"an old ROCm":    {inputs{"gpus": "gfx1201", "rocm": "5.7"}, 1, "fail", "", "ROCm 5.7"},
		"two paths":      {inputs{"path": oldBuild + "\n" + newBuild, "gpus": "gfx906"}, 1, "fail", "", "so.2"},
		"a pattern":      {inputs{"path": "out dir/lib t*.so", "gpus": "gfx906"}, 1, "fail", "", "lib two.so"},
		"not a pattern":  {inputs{"path": "out dir/lib [t]wo.so", "gpus": "gfx906"}, 0, "pass", "", "gfx906"},
		"no match":       {inputs{"path": "dist/*.whl"}, 2, "unknown", "", "dist/*.whl"},
		"not a flag":     {inputs{"path": "--help", "gpus": "gfx1201"}, 1, "fail", "", "not built for gfx1201"},
		"a regression":   {inputs{"baseline": "-base line.json"}, 1, "pass", "fail", "1 target lost"},
		"an allowed one": {inputs{"baseline": oldBuild, "diff-flags": allowed}, 0, "pass", "pass", "gfx1201"},
		"no baseline":    {inputs{"baseline": "gone.json", "gpus": "gfx1030"}, 2, "fail", "unknown", "gone.json"},
		"no program":     {inputs{"binary": "./gone"}, 2, "unknown", "", "./gone"},
		"strict": {
			inputs{"path": "out dir", "gpus": "gfx906", "check-flags": optional},
			1, "fail", "", "LIMITED",
		},
		"not strict": {
			inputs{"path": "out dir", "gpus": "gfx906", "check-flags": optional, "strict": "false"},
			0, "pass", "", "LIMITED",
		},
		"no deps": {inputs{"path": "testdata/sample.dll", "gpus": "gfx1100"}, 0, "pass", "", "gfx1100"},
		"deps": {
			inputs{"path": "testdata/sample.dll", "gpus": "gfx1100", "no-deps": "false"},
			2, "unknown", "", "rocblas.dll",
		},
	} {
		t.Run(name, func(t *testing.T) { use(t, c.inputs).expect(t, c.status, c.check, c.diff, c.text) })
	}

	t.Run("misuse", func(t *testing.T) {
		use(t, inputs{"path": " \n"}).Expect(t, 2, "::error", "path is empty")
		use(t, inputs{"strict": "yes"}).Expect(t, 2, "::error", "strict must be true or false")
		use(t, inputs{"path": "out dir/*", "baseline": oldBuild}).Expect(t, 2, "::error", "gives 3")
	})

	t.Run("names stay text", func(t *testing.T) {
		const name = "$(touch ran) `touch ran` ##[warning] <img src=x> [link](x) ```.so"
		copyFile(newBuild, name)
		copyFile(newBuild, "odd/a\n::warning::b\r```\n# c.so")
		for _, given := range []inputs{
			{"path": name, "gpus": "gfx906"},
			{"path": "odd/*", "gpus": "gfx906"},
			{"gpus": name},
			{"baseline": "a\n::warning::b\r# c"},
			{"binary": "a\n::warning::b\r# c"},
		} {
			result := use(t, given)
			if commands := workflowCommands(result.Stdout + result.Stderr); !slices.Equal(commands, []string{"error"}) {
				t.Errorf("%q: the runner would obey %q:\n%s", given, commands, result.Stdout)
			}
			expectOnlyHeadingsAndCode(t, result.summary)
		}
		use(t, inputs{"path": name, "gpus": "gfx906"}).expect(t, 1, "fail", "", name)
		if _, err := os.Stat(filepath.Join(workspace, "ran")); err == nil {
			t.Error("a name was run as a command")
		}
	})

	t.Run("a long report", func(t *testing.T) {
		for i := range 2500 {
			name := fmt.Sprintf("many/%[1]s/%[1]s%d.so", strings.Repeat("x", 240), i)
			hiptest.Write(t, filepath.Join(workspace, name), hiptest.ReadFile(t, hiptest.Sample(t)))
		}
		result := use(t, inputs{"path": "many", "gpus": "gfx906", "check-flags": "-v"})
		result.expect(t, 1, "fail", "")
		const limit = 1 << 20 // GitHub's
		if len(result.Stdout) < limit || len(result.summary) > limit/2 {
			t.Errorf("the log has %d bytes, and the summary %d", len(result.Stdout), len(result.summary))
		}
		if !strings.Contains(result.summary, "\n\nThe report is truncated.") {
			t.Error("the summary does not say that it is truncated")
		}
	})
}

// expectOnlyHeadingsAndCode renders a summary with GitHub's own Markdown parser.
func expectOnlyHeadingsAndCode(t *testing.T, summary string) {
	t.Helper()
	file := hiptest.Write(t, filepath.Join(t.TempDir(), "summary.md"), []byte(summary))
	page := testenv.Run(t, "", "cmark-gfm", "--unsafe", "--extension", "autolink", "--extension", "table", file)
	rest := page
	for _, tag := range []string{"<h3>gfxkit ", "</h3>\n<pre><code>", "</code></pre>\n"} {
		rest = strings.ReplaceAll(rest, tag, "")
	}
	if page == "" || strings.Contains(rest, "<") {
		t.Errorf("the summary has other markup:\n%s", page)
	}
}
