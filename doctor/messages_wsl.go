package doctor

import (
	"fmt"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/device"
	"github.com/gfxkit/gfxkit/fault"
	"github.com/gfxkit/gfxkit/internal/advice"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/shell"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

func wslLacks(file string, inContainer bool) Finding {
	if inContainer {
		return newFinding(fault.NoDevice, Fault, "this container under WSL has no "+file, advice.PassWSLDevices())
	}
	return newFinding(fault.NoDevice, Fault,
		"this is WSL, and it has no "+file+", through which Windows offers its GPUs",
		advice.Fix(compat.FixChangeDriver, "use WSL 2; in Windows, run wsl --update and then wsl --shutdown"),
		advice.UpdateWindowsDriver())
}

func wslLacksBridge(inContainer bool) Finding {
	fix := advice.SetUpWSL()
	if inContainer {
		fix = advice.PassWSLDevices()
	}
	return newFinding(fault.MissingLibrary, Fault,
		"this is WSL, where ROCm reaches the GPU through "+rocm.WSLBridge+", which is not installed", fix)
}

func wslBridgeOff(severity Severity, release inventory.Version) Finding {
	return newFinding(fault.BadVariable, severity,
		fmt.Sprintf("under WSL, ROCm %s finds no GPU unless %s is 1", release, rocm.EnvDXGDetection),
		advice.Set("make ROCm look for the GPUs of Windows", device.Env{rocm.EnvDXGDetection: "1"}))
}

func wslFindsNoGPU(err *device.NoGPUError) Finding {
	return newFinding(fault.NoDevice, Unknown, "WSL is set up for ROCm, but HIP lists no GPU: "+err.Reason,
		advice.UpdateWindowsDriver())
}

func wslBundledRuntime(name string, release inventory.Version, library string) Finding {
	const format = "%s has its own copy of ROCm %s, which finds no GPU under WSL unless it was built for that"
	return newFinding(fault.VersionMismatch, Warning, fmt.Sprintf(format, name, release),
		advice.Fix(compat.FixChangeSystem, "if it finds none, make it use the system's ROCr",
			shell.Join(target.Linux, "mv", library, library+".bundled")))
}
