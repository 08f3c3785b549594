// Package install turns a file system into installs.
package install

import (
	"context"
	"strings"

	"github.com/gfxkit/gfxkit/internal/source/vfs"
	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// Input is one file system to search, and where to start in it.
type Input struct {
	FS vfs.FS
	// Paths are the names in FS that are read or walked.
	Paths []string
	// Host is set for this machine's disk. Any other FS is its own root file system.
	Host bool
	// Environ is the environment that the software would run in.
	Environ []string
}

// Options is the part of scan.Options that applies to one file system.
type Options struct {
	// Wants reports whether code for a processor is of interest, and HasTargets whether any were listed.
	Wants                              func(target.Processor) bool
	HasTargets                         bool
	Kernels, NoDeps, AllFiles, Runtime bool
	Roles                              []RoleRule
	// Progress, if set, is called with the directory that is being read.
	Progress func(dir string)
}

// Result is what one file system holds.
type Result struct {
	Installs []inventory.Install
	Problems []inventory.Problem
	// Containers are the names of the archives, packages and images that the walk met and did not open.
	Containers []string
}

// Find returns the installs in a file system.
func Find(ctx context.Context, in Input, opts Options) Result {
	s := newScanner(ctx, in, opts)
	s.walkAll()
	installs := s.installs()
	return Result{Installs: installs, Problems: s.problems, Containers: s.containers}
}

// env returns the variables that ship with the software.
func (s Input) env() map[string]string {
	if s.Host || len(s.Environ) == 0 {
		return nil
	}
	env := map[string]string{}
	for _, pair := range s.Environ {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}
