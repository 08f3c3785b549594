package simulate

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
)

// directory is a private temporary directory that is removed even if this process is killed.
type directory struct {
	path    string
	sweeper *sweeper
	census  census
}

// makeDirectory makes a directory in the first place where fill succeeds, and from which a library can be preloaded.
func makeDirectory(fill func(path string) error) (*directory, error) {
	const inMemory = "/dev/shm" // on a disk, the files of a large machine take several times as long
	preferred := cmp.Or(os.Getenv("TMPDIR"), inMemory)
	places := []string{preferred, "/tmp", "/var/tmp", inMemory, os.Getenv("XDG_RUNTIME_DIR")}
	lines := []string{"found no place for the simulated driver; set TMPDIR to a directory that allows programs"}
	for i, place := range places {
		if place == "" || slices.Contains(places[:i], place) {
			continue
		}
		d, err := makeDirectoryIn(place, fill)
		if err == nil {
			return d, nil
		}
		lines = append(lines, fmt.Sprintf("\t%s: %v", place, err))
	}
	return nil, errors.New(strings.Join(lines, "\n"))
}

func makeDirectoryIn(place string, fill func(path string) error) (*directory, error) {
	place, err := resolvePlace(place)
	if err != nil {
		return nil, err
	}
	name := "gfxkit-simulate-" + rand.Text()
	d := &directory{path: filepath.Join(place, name), census: newCensus(name + "/" + simdir.Library)}
	d.sweeper = startSweeper(d.path) // first, so that the directory never exists without it
	if err := os.Mkdir(d.path, 0o700); err != nil {
		d.sweeper.stop()
		return nil, errors.Unwrap(err)
	}
	if err := fill(d.path); err != nil {
		return nil, errors.Join(err, d.remove())
	}
	return d, nil
}

// resolvePlace returns the real path of a directory, or why the dynamic linker would not preload a library from it.
func resolvePlace(place string) (string, error) {
	const maxLength = 1024 // leaves room in PATH_MAX for the paths that are redirected into it
	place, err := filepath.Abs(place)
	if err == nil {
		place, err = filepath.EvalSymlinks(place)
	}
	switch {
	case err != nil:
		return "", err
	case strings.ContainsAny(place, " :$"):
		return "", errors.New("LD_PRELOAD cannot hold a path with a space, a colon or a dollar sign")
	case len(place) > maxLength:
		return "", errors.New("the path is too long")
	case isNoExec(place):
		return "", errors.New("it is mounted noexec")
	}
	return place, nil
}

// close removes the directory, or has it removed when the processes that still use it have ended. Without it, their
// children would see the real GPUs, and preload whatever another user put in its place.
func (d *directory) close() (survivors int, err error) {
	// The end of a container's first process is that of all the others, the sweeper among them.
	if os.Getpid() != 1 {
		survivors = d.census.count()
	}
	if survivors == 0 || d.sweeper == nil {
		return survivors, d.remove()
	}
	d.sweeper.release()
	return survivors, nil
}

func (d *directory) remove() error {
	const depth = 4 // that of the directories of which each GPU has one, such as root/sys/devices/BUS/CARD
	err := removeInParallel(d.path, depth)
	if err != nil && d.sweeper != nil {
		d.sweeper.release() // rm may do better, as when descriptors are short
	} else {
		d.sweeper.stop()
	}
	return err
}

// removeInParallel is os.RemoveAll, with a goroutine for each directory down to a depth.
func removeInParallel(path string, depth int) error {
	if depth >= 0 {
		entries, _ := os.ReadDir(path) // what fails here fails again below
		var removers sync.WaitGroup
		for _, entry := range entries {
			if entry.IsDir() {
				removers.Go(func() { _ = removeInParallel(filepath.Join(path, entry.Name()), depth-1) })
			}
		}
		removers.Wait()
	}
	return os.RemoveAll(path)
}
