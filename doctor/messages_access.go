package doctor

import (
	"fmt"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/linuxsys"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/target"
)

func withheldByControlGroup(inSlurmJob bool) Finding {
	fix := advice.PassDevices()
	if inSlurmJob {
		fix = advice.Fix(compat.FixPassDevices, "ask Slurm for a GPU, with --gpus=1")
	}
	return newFinding(fault.NoDevice, Fault,
		"the kernel has AMD GPUs, but this process's control group (its container or job) may open none", fix)
}

func containerLacks(file string) Finding {
	return newFinding(fault.NoDevice, Fault,
		"the host has AMD GPUs, but this container has no "+file, advice.PassDevices())
}

func deviceFileMissing(file string) Finding {
	return newFinding(fault.NoDevice, Fault, "the kernel has AMD GPUs, but "+file+" does not exist here",
		advice.Fix(compat.FixPassDevices, "if this is a container, "+rocm.PassDevicesAdvice+"; otherwise reboot"))
}

func describedAsDenied() Finding {
	return newFinding(fault.Permission, Fault,
		"the user may not open the GPU's device files, so programs find no GPU", advice.JoinGroups())
}

func openFailed(err error) Finding {
	return newFinding(fault.Driver, Fault, err.Error()+", so programs find no GPU", advice.ReadKernelLog())
}

func filesText(files []linuxsys.File) string {
	const listed = 2
	names := make([]string, len(files))
	for i, file := range files {
		names[i] = file.Path
	}
	return english.List(names, listed)
}

func groupsText(names []string) string {
	return english.Plural(len(names), "the group ", "the groups ") + english.List(names, 0)
}

func denied(files []linuxsys.File, why string, fix compat.Fix) Finding {
	return newFinding(fault.Permission, Fault,
		"programs find no GPU, because you may not open "+filesText(files)+": "+why, fix)
}

func notInGroups(files []linuxsys.File, groups []string) Finding {
	return denied(files, "you are not in "+groupsText(groups), advice.JoinGroups(groups...))
}

func notLoggedInAgain(files []linuxsys.File, groups []string) Finding {
	return denied(files, "this session began before you joined "+groupsText(groups),
		advice.Fix(compat.FixJoinGroups, "log out and in again, or reboot; for this shell alone",
			shell.Join(target.Linux, "newgrp", groups[0])))
}

func containerUserLacksGroups(files []linuxsys.File, o owners) Finding {
	finding := denied(files, "the container's user is not in the host's group "+english.List(o.ids, 0),
		advice.AddContainerGroups(o.ids...))
	if o.canBeJoined() { // for a container that people log in to
		finding.Fixes = append(finding.Fixes, advice.JoinGroups(o.names...))
	}
	return finding
}

func closedToGroups(files []linuxsys.File) Finding {
	why := fmt.Sprintf("with mode %04o and group %d, there is no group to join", files[0].Mode, files[0].Group)
	return denied(files, why, udevRule())
}

func udevRule() compat.Fix {
	const rule = `KERNEL=="kfd|renderD*", GROUP="render", MODE="0660"`
	return advice.Fix(compat.FixChangeSystem, "give the device files to the group render, join it, and log in again",
		"sudo groupadd -f -r render",
		shell.Join(target.Linux, "echo", rule)+" | sudo tee /etc/udev/rules.d/70-gpu-compute.rules",
		"sudo udevadm control --reload", "sudo udevadm trigger", advice.JoinGroups("render").Steps[0].Commands[0])
}

func deniedByPolicy(files []linuxsys.File, inContainer bool) Finding {
	fix := advice.Fix(compat.FixChangeSystem, "see what was refused", "sudo journalctl -b -g 'avc|apparmor'")
	if inContainer {
		fix = advice.Fix(compat.FixChangeSystem, "under SELinux, let the host's containers use devices",
			"sudo setsebool -P container_use_devices on")
	}
	return denied(files, "the mode allows it, so SELinux, AppArmor or a user namespace refuses", fix)
}

func serviceDenied(service *locate.Service, files []linuxsys.File, o owners, isListed bool) Finding {
	restart := advice.Sudo("systemctl", "restart", service.Name)
	fix := udevRule()
	switch {
	case o.canBeJoined() && isListed:
		fix = advice.Fix(compat.FixJoinGroups, "add that user to "+groupsText(o.names),
			advice.Sudo("usermod", "-aG", strings.Join(o.names, ","), service.User), restart)
	case o.canBeJoined():
		fix = advice.Fix(compat.FixJoinGroups, "add SupplementaryGroups="+strings.Join(o.names, " ")+" under [Service]",
			advice.Sudo("systemctl", "edit", service.Name), restart)
	}
	const format = "the %s service finds no GPU, because its user %s may not open %s"
	message := fmt.Sprintf(format, service.Name, service.User, filesText(files))
	finding := newFinding(fault.Permission, Fault, message, fix)
	finding.Software = []string{service.Name}
	return finding
}
