// Package manual_test checks the examples and links of the README and the manual.
package manual_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// pages returns the text of each page, by its path.
func pages(t *testing.T) map[string]string {
	paths, err := filepath.Glob(testenv.Repo(t, "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no pages", err)
	}
	texts := map[string]string{}
	for _, path := range append(paths, testenv.Repo(t, "README.md"), testenv.Repo(t, "CONTRIBUTING.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts[path] = string(text)
	}
	return texts
}

// TestExamples runs each "$ " line of the console blocks in a copy of the test data, and
// compares what it prints with the lines below it. A line of "..." stands for any lines.
func TestExamples(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the examples are written for a Unix shell")
	}
	bin := filepath.Dir(clitest.Binary(t))
	blocks := regexp.MustCompile("(?ms)^```console\n(.*?)^```")
	found := 0
	for path, text := range pages(t) {
		dir := t.TempDir()
		if err := os.CopyFS(filepath.Join(dir, "testdata"), os.DirFS(testenv.Repo(t, "testdata"))); err != nil {
			t.Fatal(err)
		}
		for _, block := range blocks.FindAllStringSubmatch(text, -1) {
			for _, example := range strings.Split("\n"+block[1], "\n$ ")[1:] {
				command, want, _ := strings.Cut(example, "\n")
				t.Run(filepath.Base(path), func(t *testing.T) {
					requirePrograms(t, command)
					shell := exec.CommandContext(t.Context(), testenv.Tool(t, "sh"), "-c", command)
					shell.Dir, shell.Env = dir, []string{"PATH=" + bin + ":" + os.Getenv("PATH")}
					got, _ := shell.CombinedOutput() // many examples show a failure
					if !matches(want, string(got)) {
						t.Errorf("$ %s\n%s\nThe page says:\n%s", command, got, want)
					}
				})
				found++
			}
		}
	}
	if found < 20 {
		t.Errorf("only %d examples were found", found)
	}
}

// requirePrograms skips the test unless every program of a shell command line is installed.
func requirePrograms(t *testing.T, line string) {
	t.Helper()
	unquoted := regexp.MustCompile(`'[^']*'|"[^"]*"`).ReplaceAllString(line, "")
	for _, match := range regexp.MustCompile(`(?:^|[|;(]|&&) *([a-z][\w.+-]*)`).FindAllStringSubmatch(unquoted, -1) {
		if program := match[1]; program != "gfxkit" && program != "echo" {
			testenv.Tool(t, program)
		}
	}
	if strings.Contains(unquoted, "tar -cz") {
		testenv.Tool(t, "gzip")
	}
}

func matches(want, got string) bool {
	var pattern strings.Builder
	for line := range strings.Lines(strings.TrimRight(want, "\n")) {
		line = strings.TrimRight(line, "\n")
		if strings.TrimSpace(line) == "..." {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(regexp.QuoteMeta(line) + `\n`)
		}
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\n*\z`).MatchString(got)
}

func TestTheFirstCommandOfTheREADMEPasses(t *testing.T) {
	line := regexp.MustCompile(`(?m)^go run \./cmd/gfxkit check (\S+) --gpu "([^"]+)"`).FindStringSubmatch(pages(t)[testenv.Repo(t, "README.md")])
	if line == nil {
		t.Fatal("the README does not start with a check")
	}
	clitest.Run(t, "check", testenv.Repo(t, line[1]), "--gpu", line[2]).Expect(t, 0, "OK")
}

func TestLinksAndNamedFilesExist(t *testing.T) {
	links := regexp.MustCompile(`\]\(([^):#]+)[^):]*\)`)
	sources := regexp.MustCompile("`((?:[a-z]+/)+[a-z_]+\\.(?:go|tsv))`")
	for path, text := range pages(t) {
		var named []string
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			named = append(named, filepath.Join(filepath.Dir(path), link[1]))
		}
		for _, source := range sources.FindAllStringSubmatch(text, -1) {
			if strings.HasSuffix(source[1], ".go") || strings.HasPrefix(source[1], "target/") {
				named = append(named, testenv.Repo(t, source[1]))
			}
		}
		for _, file := range named {
			if _, err := os.Stat(file); err != nil {
				t.Errorf("%s: %v", filepath.Base(path), err)
			}
		}
	}
}
