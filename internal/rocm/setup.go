package rocm

// How a machine is set up for ROCm. Several commands give this advice.
const (
	// JoinGroupsCommand adds the user to the groups that own the GPUs' device files on most distributions.
	JoinGroupsCommand = "sudo usermod -aG render,video $USER"
	// LoadDriverCommand loads the kernel driver.
	LoadDriverCommand = "sudo modprobe amdgpu"
	// PassDevicesAdvice says how to give a container every AMD GPU, under Docker or Podman.
	PassDevicesAdvice = "start the container with --device /dev/kfd --device /dev/dri"
)

// EditServiceCommand returns the command that edits a systemd unit's settings.
func EditServiceCommand(unit string) string { return "sudo systemctl edit " + unit }

// RestartServiceCommand returns the command that restarts a systemd unit.
func RestartServiceCommand(unit string) string { return "sudo systemctl restart " + unit }
