// Package golden compares the command's output and exit status, byte for byte, with recorded transcripts.
//
// Each file in testdata is a testscript: commands, then "cmp got want", then the transcript as the file "want".
// Besides testscript's own commands, the scripts have these, which append to "got":
//
//	gfxkit [NAME=VALUE...] [<FILE] ARG...  run the command, and record its output and exit status
//	record FILE...                         record files; of an HTML report, only the embedded data
//
// and these, which create inputs:
//
//	fixture NAME DIR                       write an entry of the fixtures table under DIR
//	binary FILE [OPTION...] [TARGET...]    write a library or program; see writeBinary
//	machine FILE WORD...                   write a machine file; see writeMachine
//	pack FILE DIR [NAME=VALUE...]          archive DIR in the format that FILE's suffix names; see writeArchive
//	truncate FILE SIZE                     keep the first SIZE bytes
//	write FILE [LINE...]                   write a text file
//
// A script must not depend on the host, so every command that needs GPUs names them. Generated binaries
// never link with the host's libraries: see hiptest.Library.
//
// The repository's testdata directory is there as "testdata". To rewrite the transcripts:
//
//	go test ./test/golden -update
package golden

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var (
	update = flag.Bool("update", false, "rewrite the transcripts")
	binary = flag.String("binary", "", "test the gfxkit at this absolute `path` instead of the working tree's")
)

func TestGolden(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the transcripts have Linux's paths and error messages")
	}
	testscript.Run(t, testscript.Params{
		Dir:                 testenv.Repo(t, "test", "golden", "testdata"),
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		UpdateScripts:       *update,
		Setup: func(env *testscript.Env) error {
			env.Values[testKey{}] = env.T()
			return os.CopyFS(filepath.Join(env.WorkDir, "testdata"), os.DirFS(testenv.Repo(t, "testdata")))
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"gfxkit":   command(runGfxkit),
			"record":   command(recordFiles),
			"fixture":  command(writeFixture),
			"binary":   command(writeBinary),
			"machine":  command(writeMachine),
			"pack":     command(writeArchive),
			"truncate": command(truncateFile),
			"write":    command(writeText),
		},
	})
}

// testKey is the key of a script's own test among its values.
type testKey struct{}

// command adapts a function to testscript, and gives it the script's test.
func command(run func(testing.TB, *testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated {
			ts.Fatalf("! is not supported: the transcript records the exit status")
		}
		run(ts.Value(testKey{}).(testing.TB), ts, args)
	}
}

var assignment = regexp.MustCompile(`^[A-Z][A-Z0-9_]*=`)

func runGfxkit(t testing.TB, ts *testscript.TestScript, args []string) {
	cmd := clitest.Command{Args: args}
	for len(cmd.Args) > 0 && assignment.MatchString(cmd.Args[0]) {
		cmd.Environ = append(cmd.Environ, cmd.Args[0])
		cmd.Args = cmd.Args[1:]
	}
	if len(cmd.Args) > 0 && strings.HasPrefix(cmd.Args[0], "<") {
		cmd.Stdin = ts.ReadFile(cmd.Args[0][1:])
		cmd.Args = cmd.Args[1:]
	}
	run := runInProcess
	if *binary != "" {
		run = runBinary
	}
	result := run(t, ts, cmd)
	_, err := fmt.Fprint(ts.Stdout(), result.Stdout) // for "cp stdout FILE"
	ts.Check(err)

	entry := "$ gfxkit " + quote(args) + "\n" + terminated(result.Stdout)
	if result.Stderr != "" {
		entry += "[stderr]\n" + terminated(result.Stderr)
	}
	appendEntry(ts, entry+fmt.Sprintf("[exit %d]\n", result.Status))
}

// workingDir guards the process's working directory, since scripts run in parallel.
var workingDir sync.Mutex

func runInProcess(t testing.TB, ts *testscript.TestScript, cmd clitest.Command) clitest.Result {
	workingDir.Lock()
	defer workingDir.Unlock()
	previous, err := os.Getwd()
	ts.Check(err)
	ts.Check(os.Chdir(ts.MkAbs(".")))
	defer func() { ts.Check(os.Chdir(previous)) }()
	return cmd.Run(t)
}

func runBinary(t testing.TB, ts *testscript.TestScript, cmd clitest.Command) clitest.Result {
	var stdout, stderr strings.Builder
	process := exec.CommandContext(t.Context(), *binary, cmd.Args...)
	process.Dir = ts.MkAbs(".")
	process.Env = append([]string{}, cmd.Environ...) // nil would inherit the test's
	process.Stdin, process.Stdout, process.Stderr = strings.NewReader(cmd.Stdin), &stdout, &stderr
	err := process.Run()
	if process.ProcessState == nil {
		ts.Check(err)
	}
	return clitest.Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: process.ProcessState.ExitCode()}
}

var pageData = regexp.MustCompile(`(?s)<script id="data" type="application/json">(.*?)</script>`)

func recordFiles(_ testing.TB, ts *testscript.TestScript, names []string) {
	for _, name := range names {
		text := ts.ReadFile(name)
		if filepath.Ext(name) == ".html" {
			match := pageData.FindStringSubmatch(text)
			if match == nil {
				ts.Fatalf("%s has no embedded data", name)
			}
			var indented bytes.Buffer
			ts.Check(json.Indent(&indented, []byte(strings.TrimSpace(match[1])), "", " "))
			text = indented.String() + "\n"
		}
		appendEntry(ts, "$ record "+name+"\n"+terminated(text))
	}
}

// appendEntry adds to the transcript, with the script's temporary directory written as $WORK.
func appendEntry(ts *testscript.TestScript, entry string) {
	work := ts.Getenv("WORK")
	file, err := os.OpenFile(filepath.Join(work, "got"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	ts.Check(err)
	_, err = file.WriteString(strings.ReplaceAll(entry, work, "$WORK") + "\n")
	ts.Check(err)
	ts.Check(file.Close())
}

// terminated marks a missing final newline, which the transcript would otherwise hide.
func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n[no final newline]\n"
}

// quote joins arguments, with quotes around those that are empty or have spaces.
func quote(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = arg
		if arg == "" || strings.Contains(arg, " ") {
			words[i] = "'" + arg + "'"
		}
	}
	return strings.Join(words, " ")
}
