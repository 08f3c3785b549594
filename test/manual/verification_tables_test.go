package manual_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/rocmtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/internal/util/english"
)

// This file tests the tables of verification.md. Package test/runtime compares the figures of each runtime.

func TestTheListsOfRuntimesAgree(t *testing.T) {
	read := func(path string) string { return string(testenv.Must(os.ReadFile(testenv.Repo(t, path)))) }
	var names, versions []string
	for _, release := range rocmtest.Releases() {
		names, versions = append(names, release.Name), append(versions, release.Version)
	}
	section := referencePage(t, "verification.md").under(t, "## `check` against AMD's runtimes")
	expectSameSet(t, section.codeInColumn(t, 2), names)

	var fetched []string
	shellCase := regexp.MustCompile(`(\S+)\) fetch_\w+_runtime`)
	for _, match := range shellCase.FindAllStringSubmatch(read("scripts/fetch"), -1) {
		fetched = append(fetched, match[1])
	}
	expectSameSet(t, fetched, names)

	last := len(versions) - 1
	list := strings.Join(versions[:last], ", ") + " and " + versions[last]
	if !strings.Contains(read("internal/rocm/releases.go"), list+" were measured") {
		t.Errorf("internal/rocm/releases.go does not say that %s were measured", list)
	}
	readme := strings.Join(strings.Fields(read("README.md")), " ")
	for _, found := range regexp.MustCompile(`(\d+\.\d+, )+\d+\.\d+ and \d+\.\d+`).FindAllString(readme, -1) {
		if found != list {
			t.Errorf("the README lists %s, and the tests use %s", found, list)
		}
	}
}

func TestVerificationPageNamesDirectoriesWithTests(t *testing.T) {
	for _, dir := range referencePage(t, "verification.md").under(t, "## Other comparisons").codeInColumn(t, 2) {
		if len(testenv.Must(filepath.Glob(testenv.Repo(t, dir, "*_test.go")))) == 0 {
			t.Errorf("%s has no tests", dir)
		}
	}
}

func TestVerificationPageCountsLLVMsAnswers(t *testing.T) {
	var listed, recorded []string
	for _, row := range referencePage(t, "verification.md").under(t, "## LLVM's recorded answers").rows(t) {
		listed = append(listed, row[0].spans()[0]+" "+string(row[1]))
	}
	comments := regexp.MustCompile(`(?m)^#.*\n`)
	for _, path := range testenv.Must(filepath.Glob(testenv.Repo(t, "testdata/llvm/*.tsv"))) {
		rows := testenv.ParseTable(t, comments.ReplaceAllString(string(testenv.Must(os.ReadFile(path))), ""))
		recorded = append(recorded, filepath.Base(path)+" "+english.Number(len(rows)))
	}
	expectSameSet(t, listed, recorded)
}
