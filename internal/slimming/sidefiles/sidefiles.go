// Package sidefiles finds the side files that only other GPUs load.
package sidefiles

import (
	"github.com/gfxkit/gfxkit/internal/slimming/tree"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Input is the software to slim.
type Input struct {
	Entries []tree.Entry
	// Inventory is a scan of it. NameOf gives the entry for one of its paths, or false for a path outside.
	Inventory *inventory.Inventory
	NameOf    func(path string) (string, bool)
	// ReadFile returns the contents of a small entry.
	ReadFile func(name string) ([]byte, error)
	// Keep returns those of the processors, which one set of side files offers, that a kept GPU may load.
	Keep func(offered []target.Processor) []target.Processor
	// Locked reports whether an entry must not be changed.
	Locked func(name string) bool
	// For are the processors of the kept GPUs.
	For []target.Processor
}

// File is a side file whose name or directory says which GPUs it is for.
type File struct {
	Name string
	// Target is a processor, or a family such as "gfx11xx".
	Target string
	// Needed is set if a kept GPU may load it.
	Needed bool
	// Skipped says why a file that is not needed stays. It is a clause for people.
	Skipped string
}

// Plan is what becomes of the side files.
type Plan struct {
	// Files are in the order in which to delete those that are neither needed, skipped nor locked.
	Files []File
	// Markers are the files to write first, which tell a later scan what was deleted.
	Markers []tree.Change
}

// Find works out the plan.
func Find(in Input) (*Plan, error) { return &Plan{}, nil }
