package inventory

import "github.com/gfxkit/gfxkit/target"

// Slimmed records that gfxkit removed code from a bundle or from a set of side files.
type Slimmed struct {
	// For are the processors of the GPUs that were to keep working.
	For []target.Processor
	// Removed are the targets whose code was there before.
	Removed []target.ID
}
