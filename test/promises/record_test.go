package promises_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

var record = flag.String("record", "", "write what this build prints to testdata/`RELEASE`, which must not exist")

func TestRecord(t *testing.T) {
	if *record == "" {
		t.Skip("-record names a new release")
	}
	dir := testenv.Repo(t, "test", "promises", "testdata", *record)
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	enterWorkspace(t)
	for _, answer := range answers {
		hiptest.Write(t, filepath.Join(dir, answer.file), []byte(answer.run(t)))
	}
	for file, names := range nameLists {
		hiptest.Write(t, filepath.Join(dir, file), []byte(strings.Join(names(t), "\n")+"\n"))
	}
	testenv.Check(os.CopyFS(filepath.Join(dir, "slimmed"), os.DirFS("slimmed")))
}
