package slim_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	it "github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const (
	// diskUser runs the command if the tests run as root, whom no permission would stop.
	diskUser = 54321

	diskLib     = it.Site + "/torch/lib"
	diskKernels = diskLib + "/rocblas/library"
)

// diskCase is a directory with an environment "venv", and a "cache" that shares one of its files.
type diskCase struct {
	*testing.T
	binary, dir string
}

func diskFiles() it.Files {
	targets := []string{"gfx1030", "gfx1100"}
	torch := it.Torch(append(targets, "gfx906", "gfx90a"), targets)
	const record = "torch-2.5.1+rocm6.2.dist-info/RECORD"
	rows := record + ",,\n"
	for _, name := range slices.Sorted(maps.Keys(torch)) {
		rows += name + ",sha256=old,1\n"
	}
	torch[record] = []byte(rows)
	return it.Venv(torch).In("venv")
}

func newDiskCase(t *testing.T, binary string) diskCase {
	c := diskCase{T: t, binary: binary, dir: diskFiles().Write(t)}
	diskOpenToAll(c.dir)
	t.Cleanup(func() { c.sh("chmod -R u+rwX .") })
	c.sh(`mkdir cache; ln $LIB/librocblas.so cache; ln $LIB/librocblas.so venv/same.so
		chmod 555 $KERNELS $LIB/libtorch_hip.so; if [ $(id -u) = 0 ]; then chown -hR $USER:$USER .; fi`)
	return c
}

// diskOpenToAll lets diskUser into one of a test's temporary directories.
func diskOpenToAll(dir string) {
	testenv.Check(errors.Join(os.Chmod(dir, 0o755), os.Chmod(filepath.Dir(dir), 0o755)))
}

func (c diskCase) script(script string) string {
	return fmt.Sprintf("LIB=venv/%s KERNELS=venv/%s USER=%d GFXKIT='%s'\n%s",
		diskLib, diskKernels, diskUser, c.binary, script)
}

func (c diskCase) sh(script string) {
	c.Helper()
	testenv.Run(c.T, c.dir, "sh", "-ec", c.script(script))
}

// command returns slim for gfx1100, as an ordinary user.
func (c diskCase) command(args ...string) *exec.Cmd {
	command := exec.Command(c.binary, append([]string{"slim", "--gpu", "gfx1100"}, args...)...)
	command.Dir, command.Env = c.dir, []string{}
	if os.Geteuid() == 0 {
		command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: diskUser, Gid: diskUser}}
	}
	return command
}

func (c diskCase) slim(args ...string) clitest.Result {
	command := c.command(args...)
	output, _ := command.CombinedOutput()
	return clitest.Result{Stdout: string(output), Status: command.ProcessState.ExitCode()}
}

// state is [snapshot] with the number of each file's names.
func (c diskCase) state(name string) map[string]string {
	c.Helper()
	dir := filepath.Join(c.dir, name)
	state := snapshot(c.T, dir)
	for name := range state {
		if info := testenv.Must(os.Lstat(dir + name)); !info.IsDir() {
			state[name] += fmt.Sprint(" ", info.Sys().(*syscall.Stat_t).Nlink)
		}
	}
	return state
}

func (c diskCase) expectState(name string, want map[string]string) {
	c.Helper()
	if diff := cmp.Diff(want, c.state(name)); diff != "" {
		c.Errorf("%s (-want +got):\n%s", name, diff)
	}
}

func (c diskCase) expectToRun(name string) {
	c.Helper()
	clitest.Run(c.T, "check", filepath.Join(c.dir, name), "--gpu", "gfx1100").Expect(c.T, 0)
}

// inNamespace runs a script that may mount file systems.
func (c diskCase) inNamespace(script string) string {
	c.Helper()
	unshare, flags := testenv.Tool(c.T, "unshare"), "-m"
	if os.Geteuid() != 0 {
		flags = "-rm"
	}
	if exec.Command(unshare, flags, testenv.Tool(c.T, "mount"), "-t", "tmpfs", "none", c.dir).Run() != nil {
		testenv.Missing(c.T, "the right to mount in a namespace")
	}
	const functions = `slim() { "$GFXKIT" slim --gpu gfx1100 "$@" 2>&1 && echo "exit 0" || echo "exit $?"; }
		check() { "$GFXKIT" check --gpu gfx1100 "$1" >&2; }
		fill() { cat /dev/zero >"$1" 2>/dev/null || :; }
		mkdir disk; mount -t tmpfs -o size=4m,huge=never none disk
	`
	return testenv.Run(c.T, c.dir, unshare, flags, "sh", "-ec", c.script(functions+script))
}

func (c diskCase) expectInOrder(output string, texts ...string) {
	c.Helper()
	rest := output
	for _, text := range texts {
		var found bool
		if _, rest, found = strings.Cut(rest, text); !found {
			c.Fatalf("%q is not in its place in:\n%s", text, output)
		}
	}
}

// One test holds all, as linking the command takes longer than most of them.
func TestDisk(t *testing.T) {
	binary := clitest.Binary(t)
	diskOpenToAll(filepath.Dir(binary))
	for _, test := range []struct {
		name string
		run  func(diskCase)
	}{
		{"links", diskLinks},
		{"foreseen failures", diskForeseenFailures},
		{"two runs", diskTwoRuns},
		{"full in place", diskFullInPlace},
		{"full output", diskFullOutput},
		{"mounts", diskMounts},
		{"bind mounts", diskBindMounts},
		{"wheel", diskWheel},
		{"warnings", diskWarnings},
		{"interrupted in place", diskInterruptedInPlace},
		{"interrupted copy", diskInterruptedCopy},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(newDiskCase(t, binary)) })
	}
}

func diskLinks(c diskCase) {
	c.sh(`cp -p $LIB/libtorch_hip.so cache; cp -a $KERNELS cache/library
		ln -s ../cache/libtorch_hip.so venv/file.so; ln -s "$PWD/cache" venv/dir`)
	cache, before := snapshot(c.T, c.dir+"/cache"), c.state("venv")
	c.slim("venv", "--output", "out").Expect(c.T, 0)
	c.expectState("venv", before)
	c.slim("venv", "--in-place").Expect(c.T, 0)
	c.expectState("venv", c.state("out"))
	if diff := cmp.Diff(cache, snapshot(c.T, c.dir+"/cache")); diff != "" {
		c.Errorf("the cache changed:\n%s", diff)
	}
	c.sh(`[ venv/same.so -ef $LIB/librocblas.so ]; [ -L venv/file.so ]; [ -L venv/dir ]
		[ $(stat -c %s venv/same.so) -lt $(stat -c %s cache/librocblas.so) ]
		[ $(stat -c %a $KERNELS) = 555 ]; [ -z "$(ls $KERNELS | grep gfx1030)" ]`)
}

func diskForeseenFailures(c diskCase) {
	if os.Geteuid() != 0 {
		c.Skip("only root can give files to another user")
	}
	for _, test := range []struct{ change, undo, want string }{
		{"chown 0 $LIB", "chown $USER $LIB", "cannot write in " + c.dir + "/venv/" + diskLib + ": permission denied"},
		{"chown 0 $LIB $LIB/*.so; chmod 1777 $LIB", "chown $USER $LIB $LIB/*.so", "sticky"},
		{"mkdir -m 700 venv/private", "rmdir venv/private", "cannot list " + c.dir + "/venv/private"},
	} {
		c.sh(test.change)
		before := c.state("venv")
		c.slim("venv", "--in-place").Expect(c.T, 2, test.want)
		c.expectState("venv", before)
		c.sh(test.undo)
	}
}

func diskTwoRuns(c diskCase) {
	before := c.state("venv")
	unlock := testenv.Must(tree.Lock(filepath.Join(c.dir, "venv", diskLib)))
	c.slim("venv", "--in-place").Expect(c.T, 2, "another gfxkit slim")
	c.expectState("venv", before)
	c.slim("venv", "--output", "out").Expect(c.T, 0)
	unlock()

	other := c.command("venv", "--in-place")
	testenv.Check(other.Start())
	result := c.slim("venv", "--in-place")
	if err := other.Wait(); err != nil && result.Status != 0 {
		c.Errorf("neither run succeeded: %v, %s", err, result.Stdout)
	}
	c.expectState("venv", c.state("out"))
}

func diskFullInPlace(c diskCase) {
	c.slim("venv", "--output", "out").Expect(c.T, 0)
	// The side files' deletion makes room for all but the large library.
	output := c.inNamespace(`cp -a venv disk; fill disk/rest; slim disk/venv --in-place; diff -r out disk/venv
		rm -r disk/*; cp -a venv disk; head -c 1M /dev/zero >>disk/$LIB/libtorch_hip.so; cp -a disk large
		fill disk/rest; slim disk/venv --in-place; check disk/venv
		cmp large/$LIB/libtorch_hip.so disk/$LIB/libtorch_hip.so
		[ -z "$(find disk -name '*gfx1030*' -o -name '*.tmp')" ]
		rm disk/rest; slim disk/venv --in-place; slim large/venv --in-place; diff -r large disk`)
	c.expectInOrder(output, "exit 0", "libtorch_hip.so: no space left on device", "partly slimmed", "exit 2", "exit 0")
}

func diskFullOutput(c diskCase) {
	c.slim("venv", "--output", "out").Expect(c.T, 0)
	output := c.inNamespace(`fill disk/rest; truncate -s -32K disk/rest
		slim venv --output disk/new/out; [ "$(ls -A disk)" = rest ]
		truncate -s +1 disk/rest; fill disk/more; slim $LIB/libtorch_hip.so --output disk; rm disk/rest disk/more
		slim venv --output disk; diff -r out disk`)
	c.expectInOrder(output, "no space left on device", "exit 2", "no space left on device", "exit 2", "exit 0")
}

func diskMounts(c diskCase) {
	output := c.inNamespace(`mkdir venv/pts alias; mount -t devpts -o newinstance none venv/pts
		mount --bind venv/lib alias
		slim venv --output disk/out; [ -z "$(ls -A disk/out/pts)" ]; slim venv --output alias/out
		cp -a $KERNELS kernels; mount --bind $LIB/libtorch_hip.so $LIB/libtorch_hip.so
		slim venv --in-place; diff -r kernels $KERNELS
		cp -a alias disk; mount -o remount,bind,ro disk; slim disk/alias --in-place`)
	c.expectInOrder(output, "exit 0", "inside the input", "exit 2", "is a mount point", "exit 2",
		"read-only file system", "exit 2")
}

func diskBindMounts(c diskCase) {
	c.slim("venv", "--output", "out").Expect(c.T, 0)
	output := c.inNamespace(`mkdir venv/mount; cp -a $KERNELS kernels; mount --bind $LIB venv/mount
		slim venv --in-place; diff -r kernels $KERNELS; umount venv/mount
		mount --bind cache venv/mount; slim venv --in-place; diff -r out/lib venv/lib
		cmp venv/same.so venv/mount/librocblas.so`)
	c.expectInOrder(output, "also mounted at", "Nothing was changed", "exit 2", "exit 0")
}

func diskWheel(c diskCase) {
	c.sh("mkdir tmp; cp '" + pythonWheel(c.T, pythonFiles()) + "' .; chown -R --reference . tmp *.whl")
	output := c.inNamespace(`fill disk/rest; export TMPDIR=$PWD/disk
		slim *.whl; slim *.whl --output small; cp *.whl copy.whl; slim copy.whl --in-place; cmp copy.whl small/*
		rm copy.whl`)
	c.expectInOrder(output, "set TMPDIR", "exit 2", "exit 0", "exit 0")

	command := func(output string) *exec.Cmd {
		command := c.command(pythonWheelName, "--output", output)
		command.Env = []string{"TMPDIR=" + c.dir + "/tmp"}
		return command
	}
	calls := diskRunWithFault(c.T, command("whole/"), -1, diskFault{})
	const afterWriting = 4 // mode, times, rename and clearing up
	diskRunWithFault(c.T, command("killed/"), calls-afterWriting, diskKill)
	if !diskHasLeftovers(c.state("killed")) {
		c.Error("it was not killed while it wrote the wheel")
	}
	c.sh(`[ -z "$(ls -A tmp)" ]`)
	testenv.Check(command("killed/").Run())
	c.expectState("killed", c.state("whole"))
}

func diskWarnings(c diskCase) {
	c.sh(`ln -s "$PWD/venv/same.so" venv/absolute.so; ln -s ../cache venv/relative
		mkdir venv/lib/cache; touch venv/lib/urls.txt`)
	c.slim("venv", "--output", "deep/out").Expect(c.T, 0, "back into venv: absolute.so.", "the copy: relative.")
	c.slim("venv").Expect(c.T, 0, "venv/lib is conda's cache")
}
