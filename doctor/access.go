package doctor

import (
	"cmp"
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/internal/linuxsys"
	"github.com/gfxkit/gfxkit/internal/locate"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

func isDenied(gpu device.Device) bool { return gpu.Access == device.Denied }

// checkDeviceFiles explains why the GPUs that KFD lists cannot be opened.
// To withhold only some of them is no fault: containers and schedulers do so on purpose.
func (e *exam) checkDeviceFiles() {
	gpus := e.machine.GPUs()
	switch {
	case len(gpus) == 0:
	case e.noGPU() != nil:
		e.add(e.whyNotPassed())
	case slices.ContainsFunc(gpus, isDenied):
		e.add(e.whyDenied())
	}
}

func (e *exam) whyNotPassed() Finding {
	missing := ""
	hasRenderNode := func(gpu device.Device) bool { return gpu.RenderNode == "" || e.system.Exists(gpu.RenderNode) }
	switch {
	case !e.system.Exists(rocm.KFDDevice):
		missing = rocm.KFDDevice
	case !slices.ContainsFunc(e.machine.GPUs(), hasRenderNode):
		missing = e.machine.GPUs()[0].RenderNode
	}
	switch {
	case missing == "":
		return withheldByControlGroup(e.env["SLURM_JOB_ID"] != "")
	case e.system.IsContainer():
		return containerLacks(missing)
	}
	return deviceFileMissing(missing)
}

// deviceFiles returns the files that the runtime opens.
func (e *exam) deviceFiles() []linuxsys.File {
	names := []string{rocm.KFDDevice}
	for _, gpu := range e.machine.GPUs() {
		if gpu.Access != device.NotPassed && gpu.RenderNode != "" {
			names = append(names, gpu.RenderNode)
		}
	}
	var files []linuxsys.File
	for _, name := range names {
		if file, ok := e.system.File(name); ok {
			files = append(files, file)
		}
	}
	return files
}

// whyDenied goes by what the kernel refuses, since an access control list can allow what the mode does not.
func (e *exam) whyDenied() Finding {
	var refused []linuxsys.File
	for _, file := range e.deviceFiles() {
		err := e.open(file.Path)
		if err != nil && !errors.Is(err, fs.ErrPermission) {
			return openFailed(err)
		}
		if err != nil {
			refused = append(refused, file)
		}
	}
	if len(refused) == 0 {
		return describedAsDenied()
	}
	closed := sliceutil.Filter(refused, func(f linuxsys.File) bool { return !f.OpenTo(e.user) })
	if len(closed) == 0 {
		return deniedByPolicy(refused, e.system.IsContainer())
	}
	owners := e.ownersOf(closed)
	account, isListed := e.system.User(strconv.Itoa(e.user.ID))
	stillClosed := func(f linuxsys.File) bool { return !f.OpenTo(account) }
	switch {
	case owners.byNoGroup:
		return closedToGroups(closed)
	case e.system.IsContainer():
		return containerUserLacksGroups(closed, owners)
	case !owners.canBeJoined():
		return closedToGroups(closed)
	case isListed && !slices.ContainsFunc(closed, stillClosed):
		return notLoggedInAgain(closed, owners.names)
	}
	return notInGroups(closed, owners.names)
}

// owners are the groups that own some device files.
type owners struct {
	ids []int
	// names leaves out root's group, which nobody should join, and the groups that have no name.
	names []string
	// byNoGroup is set if a file's mode keeps its own group out.
	byNoGroup bool
}

func (o owners) canBeJoined() bool { return !o.byNoGroup && len(o.names) == len(o.ids) }

func (e *exam) ownersOf(files []linuxsys.File) owners {
	var o owners
	for _, file := range files {
		o.byNoGroup = o.byNoGroup || !file.OpenToGroup()
		o.ids = sliceutil.AppendUnique(o.ids, file.Group)
	}
	for _, id := range o.ids {
		if group, ok := e.system.Group(strconv.Itoa(id)); ok && id != 0 {
			o.names = append(o.names, group.Name)
		}
	}
	return o
}

// withAccess returns a copy of m in which each GPU whose access is one of from has the access to.
func withAccess(m device.Machine, to device.Access, from ...device.Access) device.Machine {
	m.Devices = slices.Clone(m.Devices)
	for i := range m.Devices {
		if slices.Contains(from, m.Devices[i].Access) {
			m.Devices[i].Access = to
		}
	}
	return m
}

// checkService reports a service whose user may not open the device files. It returns the GPUs' access for that user.
func (e *exam) checkService(service *locate.Service) device.Access {
	user, isListed := e.system.User(cmp.Or(service.User, "0"))
	if !isListed {
		if service.User == "" || service.User == "root" {
			return device.Usable
		}
		user.ID = -1
	}
	if service.Group != "" && isListed {
		user.Groups = user.Groups[1:]
	}
	for _, name := range append([]string{service.Group}, service.SupplementaryGroups...) {
		if group, ok := e.system.Group(name); ok {
			user.Groups = append(user.Groups, group.ID)
		}
	}
	closed := sliceutil.Filter(e.deviceFiles(), func(f linuxsys.File) bool { return !f.OpenTo(user) })
	if len(closed) == 0 {
		return device.Usable
	}
	finding := serviceDenied(service, closed, e.ownersOf(closed), isListed)
	if !isListed { // a directory service may give the user the groups
		finding.Severity = Warning
		e.add(finding)
		return device.Usable
	}
	e.add(finding)
	return device.Denied
}
