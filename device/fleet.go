package device

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
)

// LoadFleet reads many machines in parallel, and returns them in order. A path is what [Load] accepts,
// the output of several hosts under pdsh or clush, or a directory of such files and directories.
// A machine that cannot be read, or has no AMD GPU, gives an error and does not stop the others.
// Machines that would share a name are named by their paths, and hosts as PATH:HOST.
//
// Machines from files that differ at most in free memory share slices and maps: copy those before changing them.
func LoadFleet(ctx context.Context, paths ...string) ([]Machine, []*LoadError) {
	var members []fleetMember
	for _, path := range paths {
		members = append(members, listMembers(path)...)
	}
	machines := loadMembers(ctx, members)
	nameCount, hasHosts := countNames(machines, members)
	loaded := machines[:0]
	if hasHosts { // they would overwrite the machines that follow
		loaded = nil
	}
	var failed []*LoadError
	for i, m := range machines {
		member := members[i]
		if fleet, ok := errors.AsType[*FleetError](member.err); ok {
			for _, host := range fleet.Machines {
				if nameCount[host.Name] > 1 {
					host.Name = member.path + ":" + host.Name
				}
				loaded = append(loaded, host)
			}
			failed = append(failed, fleet.Failures...)
			continue
		}
		if member.err == nil {
			member.err = m.RequireGPU()
		}
		if member.err != nil {
			failed = append(failed, newLoadError(member.path, member.err))
			continue
		}
		if nameCount[m.Name] > 1 {
			m.Name = member.path
		}
		loaded = append(loaded, m)
	}
	return loaded, failed
}

// countNames counts the machines of each name, and reports whether a member is the output of several hosts.
func countNames(machines []Machine, members []fleetMember) (counts map[string]int, hasHosts bool) {
	counts = make(map[string]int, len(machines))
	for i := range machines {
		counts[machines[i].Name]++
		if fleet, ok := errors.AsType[*FleetError](members[i].err); ok {
			hasHosts = true
			for j := range fleet.Machines {
				counts[fleet.Machines[j].Name]++
			}
		}
	}
	return counts, hasHosts
}

// fleetMember is a path that should hold one machine.
type fleetMember struct {
	path string
	// isRegular is set if the directory listing showed a regular file, which saves a stat call.
	isRegular bool
	// err says why the machine cannot be read.
	err error
}

// loadMembers returns one machine for each member. For one that fails, it sets the member's err.
func loadMembers(ctx context.Context, members []fleetMember) []Machine {
	machines := make([]Machine, len(members))
	cache := newParseCache()
	var (
		taken   atomic.Int64
		workers sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), len(members)) {
		workers.Go(func() {
			l := loader{cache: cache}
			for {
				i := int(taken.Add(1)) - 1
				if i >= len(members) {
					return
				}
				machines[i], members[i].err = members[i].load(ctx, &l)
			}
		})
	}
	workers.Wait()
	return machines
}

func (m fleetMember) load(ctx context.Context, l *loader) (Machine, error) {
	if m.err != nil {
		return Machine{}, m.err
	}
	if err := ctx.Err(); err != nil {
		return Machine{}, err
	}
	if m.isRegular {
		return l.loadFile(m.path)
	}
	return l.load(m.path)
}

// listMembers returns the entries of a directory of machines. For any other path it returns that path.
func listMembers(path string) []fleetMember {
	if !isDir(path) {
		return []fleetMember{{path: path}}
	}
	entries, err := os.ReadDir(path)
	if err != nil {
		return []fleetMember{{path: path, err: err}}
	}
	var members []fleetMember
	onlyFiles := true
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		member := fleetMember{path: filepath.Join(path, entry.Name()), isRegular: entry.Type().IsRegular()}
		if !member.isRegular {
			onlyFiles = false
			member.err = rejectSpecialFile(member.path)
		}
		members = append(members, member)
	}
	isTopology := !onlyFiles && holdsTopology(path)
	if len(members) == 0 || isTopology {
		return []fleetMember{{path: path}}
	}
	return members
}

// rejectSpecialFile returns an error for a pipe, socket or device, whose reading could block.
func rejectSpecialFile(path string) error {
	if info, err := os.Stat(path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return errors.New("neither a file nor a directory")
	}
	return nil
}

// holdsTopology reports whether dir is the copy of one machine's KFD topology, readable or not.
func holdsTopology(dir string) bool {
	_, err := findTopology(sysfsDir(dir), copiedNodeDirs)
	return !errors.Is(err, fs.ErrNotExist)
}
