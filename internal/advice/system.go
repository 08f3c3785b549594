package advice

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

// Sudo returns a command line that runs the words as root on Linux.
func Sudo(words ...string) string { return "sudo " + shell.Join(target.Linux, words...) }

// JoinGroups adds the user to the groups that own the device files. With none given, those are the usual two.
func JoinGroups(groups ...string) compat.Fix {
	command := rocm.JoinGroupsCommand
	if len(groups) > 0 {
		command = Sudo("usermod", "-aG", strings.Join(groups, ",")) + " $USER"
	}
	noun := english.Plural(len(groups), "group that owns", "groups that own")
	return Fix(compat.FixJoinGroups, "join the "+noun+" the device files, then log in again", command)
}

// AddContainerGroups gives a container's user the groups that own the device files. A container has its own
// names for groups, so they go by number. With none given, the shell looks up that of /dev/kfd.
func AddContainerGroups(ids ...int) compat.Fix {
	options := `--group-add "$(stat -c %g /dev/kfd)"`
	if len(ids) > 0 {
		options = "--group-add " + english.Join(ids, " --group-add ")
	}
	return Fix(compat.FixJoinGroups,
		"start the container with "+options+"; under rootless Podman, with --group-add keep-groups")
}

// PassDevices gives a container the GPUs.
func PassDevices() compat.Fix { return Fix(compat.FixPassDevices, rocm.PassDevicesAdvice) }

// PassWSLDevices gives a container under WSL the GPUs.
func PassWSLDevices() compat.Fix {
	const format = "start the container with --device %s -v %s:/usr/lib/libdxcore.so " +
		"-v /opt/rocm/lib/%[3]s:/usr/lib/%[3]s -e %s=1"
	return Fix(compat.FixPassDevices,
		fmt.Sprintf(format, rocm.WSLDevice, rocm.WSLCoreLibrary, rocm.WSLBridge, rocm.EnvDXGDetection))
}

// LoadDriver loads the kernel driver.
func LoadDriver() compat.Fix {
	return Fix(compat.FixChangeDriver, "load the amdgpu driver", rocm.LoadDriverCommand)
}

// ReadKernelLog is for a GPU that the driver refused, for a reason that only its log has.
func ReadKernelLog() compat.Fix {
	return Fix(compat.FixChangeDriver, "see in the kernel's log what the driver refused",
		"sudo dmesg | grep -iE 'amdgpu|kfd' | gfxkit explain -")
}

// UpdateDriver is for a GPU that is newer than the kernel or its firmware files.
func UpdateDriver() compat.Fix {
	return Fix(compat.FixChangeDriver, "update the kernel and the linux-firmware package, then reboot")
}

// UpdateWindowsDriver is for Windows, and for WSL, which uses Windows's driver.
func UpdateWindowsDriver() compat.Fix {
	return Fix(compat.FixChangeDriver, "install the current AMD Software: Adrenalin Edition driver in Windows")
}

// SetUpWSL installs the library through which ROCm reaches a GPU under WSL.
func SetUpWSL() compat.Fix {
	const format = "install ROCm %s or later and librocdxg (github.com/ROCm/librocdxg); before ROCm %s, also set %s=1"
	return Fix(compat.FixInstallLibraries,
		fmt.Sprintf(format, rocm.WSLBridgeSince, rocm.WSLBridgeByDefault, rocm.EnvDXGDetection))
}

// EnableAtomics is for a GPU whose link has no PCIe atomics.
func EnableAtomics() compat.Fix {
	return Fix(compat.FixChangeHardware, "move the GPU to a PCIe slot that is wired to the CPU, and not to the "+
		"chipset; in a virtual machine, pass it through under a PCIe root port with atomics")
}

// Unset removes environment variables.
func Unset(names ...string) compat.Fix {
	fix := Fix(compat.FixUnsetVariable, "unset "+english.List(names, 0))
	fix.Unset, fix.Steps[0].Unset = names, names
	return fix
}

// Set sets environment variables. The summary says what for; if it is "", the fix names them.
func Set(summary string, env device.Env) compat.Fix {
	if summary == "" {
		summary = "set " + english.List(slices.Sorted(maps.Keys(env)), 0)
	}
	fix := Fix(compat.FixSetVariable, summary)
	fix.Env, fix.Steps[0].Env = env, env
	return fix
}
