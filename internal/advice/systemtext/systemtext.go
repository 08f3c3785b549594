// Package systemtext holds the advice about a machine's set-up that packages device and compat give too.
// Package advice imports those two, so it cannot hold it for them.
package systemtext

// The commands, and the options of one.
const (
	// JoinGroups adds the user to the groups that own the GPUs' device files on most distributions.
	JoinGroups = "sudo usermod -aG render,video $USER"
	// LoadDriver loads the kernel driver.
	LoadDriver = "sudo modprobe amdgpu"
	// PassDevices gives a container every AMD GPU, under Docker or Podman.
	PassDevices = "start the container with --device /dev/kfd --device /dev/dri"
)

// EditService returns the command that edits a systemd unit's settings.
func EditService(unit string) string { return "sudo systemctl edit " + unit }

// RestartService returns the command that restarts a systemd unit.
func RestartService(unit string) string { return "sudo systemctl restart " + unit }
