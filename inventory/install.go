package inventory

import "github.com/gfxkit/gfxkit/target"

// Install is the parts that load one runtime.
type Install struct {
	// Root is the path that tells this install from the others of the same scan.
	Root string
	// OS is the system that the binaries are for. It is "" if none of them says.
	OS      target.OS
	Runtime Runtime
	// Env holds the variables that ship with the software, such as an image's.
	Env   map[string]string
	Parts []Part
}
