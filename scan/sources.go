package scan

import (
	"context"
	"strings"

	"github.com/gfxkit/gfxkit/internal/content"
	"github.com/gfxkit/gfxkit/internal/tree"
	"github.com/gfxkit/gfxkit/inventory"
)

// source is one tree to scan, and where to start in it.
type source struct {
	tree tree.Tree
	// paths are the names in the tree that are read or walked.
	paths []string
	// host is set for this machine's disk. Any other tree is its own root file system.
	host bool
	// environ is the environment that the software would run in: the options' on this
	// machine, an image's own, and none in an archive.
	environ []string
}

// env returns the variables that ship with the software.
func (s source) env() map[string]string {
	if s.host || len(s.environ) == 0 {
		return nil
	}
	env := map[string]string{}
	for _, pair := range s.environ {
		if name, value, ok := strings.Cut(pair, "="); ok {
			env[name] = value
		}
	}
	return env
}

// diskTree is this machine's disk.
type diskTree interface {
	tree.Tree
	Name(osPath string) (string, error)
}

// visitor scans one source. It returns the containers that it met, and whether it found GPU code.
type visitor func(source) (containers []string, hasCode bool)

// eachSource turns arguments into trees and visits each. It returns what could not be opened.
func eachSource(_ context.Context, args []string, opts Options, _ content.Options, disk diskTree, visit visitor) []inventory.Problem {
	var problems []inventory.Problem
	host := source{tree: disk, host: true, environ: opts.Environ}
	for _, arg := range args {
		name, err := disk.Name(arg)
		if err != nil {
			problems = append(problems, inventory.Problem{Path: arg, Message: err.Error()})
			continue
		}
		host.paths = append(host.paths, name)
	}
	visit(host)
	return problems
}
