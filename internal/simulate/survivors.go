package simulate

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"
)

// census finds the processes of a simulation in /proc, by the library that they have loaded or would load.
// Their parents do not tell, since a daemon has none, nor would a descriptor, since a daemon closes it.
type census struct {
	// library is the end of the library's path.
	library []byte
	// known has the IDs of the processes that need no look. Skipping the older ones keeps a large machine quick.
	known map[string]bool
}

// newCensus must be called before the simulation's first process starts.
func newCensus(library string) census {
	c := census{library: []byte(library), known: map[string]bool{}}
	for _, id := range numbersIn("/proc") {
		c.known[id] = true
	}
	return c
}

// count returns the number of the simulation's processes that no earlier call has counted.
func (c census) count() (members int) {
	const maxRounds = 20 // on a busy machine, some process has always just ended
	for range maxRounds {
		isComplete := true
		for _, id := range numbersIn("/proc") {
			if c.known[id] {
				continue
			}
			c.known[id] = true
			isMember, hasEnded := c.examine("/proc/" + id)
			if isMember {
				members++
			}
			isComplete = isComplete && !hasEnded // it may have forked since the list was read
		}
		if isComplete {
			break
		}
	}
	return members
}

// examine reads a process's directory. The order of the reads follows a process through an exec, which unmaps the
// library, then sets the arguments and variables, and then maps the library again.
func (c census) examine(dir string) (isMember, hasEnded bool) {
	const maxWaits = 200
	for range maxWaits {
		mappings, err := os.ReadFile(dir + "/maps") // a server that sets its title overwrites its variables
		isMember = bytes.Contains(mappings, c.library)
		if isMember || errors.Is(err, fs.ErrPermission) {
			return isMember, false
		}
		arguments, _ := os.ReadFile(dir + "/cmdline")
		variables, _ := os.ReadFile(dir + "/environ")
		if bytes.Contains(variables, c.library) {
			return true, false
		}
		if _, err := os.Readlink(dir + "/exe"); err != nil || len(arguments) > 0 {
			return false, err != nil
		}
		time.Sleep(time.Millisecond) // it is in the middle of an exec
	}
	return false, false
}

// numbersIn returns the names in a directory that start with a digit.
func numbersIn(path string) (numbers []string) {
	dir, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer io.Closer(dir).Close()
	names, _ := dir.Readdirnames(0)
	for _, name := range names {
		if '0' <= name[0] && name[0] <= '9' {
			numbers = append(numbers, name)
		}
	}
	return numbers
}
