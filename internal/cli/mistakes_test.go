package cli_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestAMistakeGetsWhatWasMeant(t *testing.T) {
	t.Chdir(testenv.Repo(t, "testdata"))
	for _, c := range []struct{ line, quoted, want string }{
		{line: "check libsample.so --gpu RX 6700 XT", want: `--gpu "RX 6700 XT"`},
		{line: "check --gpu RX 6700 XT libsample.so --strict", want: `--gpu "RX 6700 XT"`},
		{line: "doctor --gpu Radeon RX 7900 XTX", want: `--gpu "Radeon RX 7900 XTX"`},
		{line: "run --gpu RX 6700 XT -- absent", want: `--gpu "RX 6700 XT"`},
		{line: "check libsample.so -gpu gfx1030", want: "two dashes: --gpu"},
		{line: "check libsample.so -verbose", want: "two dashes: --verbose"},
		{line: "check libsample.so gfx1031 --gpu gfx1030", want: "give it as --gpu gfx1031"},
		{line: "run --gpu gfx1030 HIP_VISIBLE_DEVICES=0 absent", want: "--env HIP_VISIBLE_DEVICES=0"},
		{line: "run --gpu gfx1030", quoted: "llama-server -m model.gguf", want: "as separate words"},
		{line: "libsample.so", want: "gfxkit check libsample.so"},
		{line: "version", want: "--version"},
		{line: "repair", want: "'gfxkit --help' lists the commands"},
	} {
		args := strings.Fields(c.line)
		if c.quoted != "" {
			args = append(args, c.quoted)
		}
		if result := clitest.Run(t, args...); result.Status == 0 || !strings.Contains(result.Stderr, c.want) {
			t.Errorf("%q exits %d, and does not say %q:\n%s", args, result.Status, c.want, result.Stderr)
		}
	}
}

func TestAModelIsNotTakenForACPUBuild(t *testing.T) {
	model := hiptest.Write(t, filepath.Join(t.TempDir(), "tiny.gguf"), []byte("GGUF\x03\x00\x00\x00"))
	for _, flag := range []string{"-v", "--json"} {
		result := clitest.Run(t, "check", model, "--gpu", "gfx1031", flag)
		if result.Expect(t, 1, "check the program that runs it"); strings.Contains(result.Stdout, "--offload-arch") {
			t.Errorf("check %s prints:\n%s", flag, result.Stdout)
		}
	}
}

func TestOtherErrorsGetNoHint(t *testing.T) {
	for _, args := range [][]string{
		{"check", "--gpu", "gfx1030", "absent", "--os", "plan9"},
		{"check", "--gpu", "nonsense", "absent"},
		{"run", "--gpu", "gfx1030", "--", "./my programs/absent"},
		{"run", "--rocm", "6", "--", "absent", "-gpu"},
	} {
		if stderr := clitest.Run(t, args...).Stderr; strings.Count(stderr, "\n") != 1 {
			t.Errorf("%q prints:\n%s", args, stderr)
		}
	}
}
