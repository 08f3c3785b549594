package slim_test

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// imageCommand is where the manual's Dockerfiles put gfxkit, as deploy/Dockerfile does.
const imageCommand = "/usr/local/bin/gfxkit"

// imageSlimStep returns the arguments of gfxkit in the manual's RUN instruction that has an installer.
func imageSlimStep(t *testing.T, installer string) []string {
	t.Helper()
	page := strings.ReplaceAll(string(hiptest.ReadFile(t, testenv.Repo(t, "docs", "slim.md"))), "\\\n", "")
	run := regexp.MustCompile(`(?m)^RUN .*` + installer + ` .*&& gfxkit (slim [^&;|]*?)$`)
	for _, block := range regexp.MustCompile("(?ms)^```dockerfile\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		step := run.FindStringSubmatch(block[1])
		if step != nil && strings.Contains(block[1], imageCommand) {
			return strings.Fields(step[1])
		}
	}
	t.Fatalf("no Dockerfile of the manual copies %s, and runs %q and slim in one instruction", imageCommand, installer)
	return nil
}

// imageRun runs gfxkit as a build step does, as root inside a root directory. There is no /sys, /proc, /dev or /tmp.
func imageRun(t *testing.T, root string, args []string) clitest.Result {
	t.Helper()
	var stdout, stderr strings.Builder
	cmd := exec.Command(imageCommand, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = "/", []string{"PATH=" + path.Dir(imageCommand)}, &stdout, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Chroot: root}
	if os.Getuid() != 0 {
		cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}}
	}
	if err := cmd.Run(); os.IsPermission(err) || errors.Is(err, syscall.ENOSPC) { // or no user namespaces
		testenv.Missing(t, "the right to change the root directory")
	} else if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return clitest.Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode()}
}

// imageOf packs a root directory as an OCI image, and returns the path of its layout.
func imageOf(t *testing.T, root string) string {
	t.Helper()
	layout := filepath.Join(t.TempDir(), "image")
	testenv.Run(t, "", "umoci", "init", "--layout", layout)
	testenv.Run(t, "", "umoci", "new", "--image", layout+":slim")
	testenv.Run(t, "", "umoci", "insert", "--rootless", "--image", layout+":slim", root, "/")
	return layout
}

// imageDebian returns rocBLAS and a runtime as apt leaves them.
func imageDebian(targets []string) installtest.Files {
	rocblas := installtest.Beside("librocblas.so.4", []string{"libamdhip64.so.6"}, targets...)
	files := installtest.Merge(
		installtest.Runtime("6.3.42134"),
		installtest.Files{"librocblas.so.4": rocblas},
		installtest.Tensile(targets...).In("rocblas/library"),
	)
	files = files.In("usr/lib")
	list := "/" + strings.Join(slices.Sorted(maps.Keys(files)), "\n/") + "\n"
	files["var/lib/dpkg/info/librocblas4.list"] = []byte("/usr\n/usr/lib\n" + list)
	files["var/lib/dpkg/status"] = []byte("Package: librocblas4\nStatus: install ok installed\nVersion: 6.3.0\n")
	return files
}

func TestTheManualsDockerfilesWorkWithoutAGPU(t *testing.T) {
	testenv.Slow(t)
	testenv.Tool(t, "umoci")
	t.Parallel()
	static := clitest.Binary(t, "-tags", "static")
	targets := []string{"gfx90a", "gfx1100", "gfx1201"}
	for installer, files := range map[string]installtest.Files{
		"pip install":     installtest.Venv(installtest.Torch(targets, targets)).In("opt/venv"),
		"apt-get install": imageDebian(targets),
	} {
		t.Run(installer, func(t *testing.T) {
			args, root := imageSlimStep(t, installer), files.Write(t)
			clitest.Run(t, "check", root, "--gpu", "gfx90a").Expect(t, 0)
			command := filepath.Join(root, imageCommand)
			testenv.Check(os.MkdirAll(filepath.Dir(command), 0o755))
			testenv.Check(os.Link(static, command))

			if before := snapshot(t, root); slices.Contains(args, "--system") {
				without := slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "--system" })
				imageRun(t, root, without)
				if !maps.Equal(snapshot(t, root), before) {
					t.Error("the files change without --system too")
				}
			}
			imageRun(t, root, args).Expect(t, 0)

			testenv.Check(os.Remove(command)) // it would be most of the time that packing takes
			image := imageOf(t, root)
			for _, kept := range targets[1:] {
				clitest.Run(t, "check", image, "--gpu", kept).Expect(t, 0)
			}
			clitest.Run(t, "check", image, "--gpu", "gfx90a").Expect(t, 1, "slimmed for gfx1100")
		})
	}
}
