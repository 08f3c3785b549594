package device

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/target"
)

// LoadError says which machine could not be read, and why.
type LoadError struct {
	Path string
	Err  error
	// Host is set if the file is the output of several hosts, and the error is about one of them.
	Host string
}

func (e *LoadError) Error() string { return e.Path + ": " + hostPrefix(e.Host) + e.Err.Error() }

// Unwrap returns the cause.
func (e *LoadError) Unwrap() error { return e.Err }

// newLoadError wraps err so that the message names path only once.
func newLoadError(path string, err error) *LoadError {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == path {
		err = pathErr.Err
	}
	return &LoadError{Path: path, Err: err}
}

// Load reads a file as [Read] does, or a directory that holds a KFD topology. The machine is named
// after the file, without its extension, unless the text names its host. Any error is a [*LoadError].
func Load(path string) (Machine, error) {
	l := loader{cache: newParseCache()}
	m, err := l.load(path)
	if err != nil {
		return Machine{}, newLoadError(path, err)
	}
	return m, nil
}

// loader reads machines one after another, with one buffer. Several loaders may share a cache.
type loader struct {
	cache *parseCache
	buf   bytes.Buffer
}

// load reads a file or a directory.
func (l *loader) load(path string) (Machine, error) {
	if isDir(path) {
		return loadTopology(path)
	}
	return l.loadFile(path)
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (l *loader) loadFile(path string) (Machine, error) {
	file, err := os.Open(path)
	if err != nil {
		return Machine{}, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	if err := readInput(&l.buf, file); err != nil {
		return Machine{}, err
	}
	m, err := l.cache.parse(l.buf.Bytes())
	if fleet, ok := errors.AsType[*FleetError](err); ok {
		fleet.setPath(path)
	}
	if err != nil {
		return Machine{}, err
	}
	name := filepath.Base(path)
	m.Name = cmp.Or(m.Name, strings.TrimSuffix(name, filepath.Ext(name)))
	m.setPath(path)
	return m, nil
}

// loadTopology reads a copy of a KFD topology. The machine is named after the directory.
func loadTopology(dir string) (Machine, error) {
	t, err := findTopology(sysfsDir(dir), copiedNodeDirs)
	if errors.Is(err, fs.ErrNotExist) {
		return Machine{}, errors.New("this directory does not describe a machine: " +
			"it holds no KFD topology, such as a copy of /sys/class/kfd/kfd/topology")
	}
	if err != nil {
		return Machine{}, err
	}
	gpus, err := t.gpus()
	if err != nil {
		return Machine{}, err
	}
	status := kfdOK()
	if len(gpus) == 0 {
		status = kfdAbsent("the KFD topology lists only CPUs: no KFD node has a simd_count above 0")
	}
	warnings := topologyWarnings(dir, t)
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	return Machine{
		Name:     filepath.Base(dir),
		OS:       target.Linux,
		Devices:  gpus,
		Backends: []BackendStatus{status},
		Notes:    unknownProcessorNotes(gpus),
		Warnings: warnings,
	}, nil
}

// topologyWarnings names the nodes that the copy of a topology in dir lacks, and the machines beside it.
func topologyWarnings(dir string, t topology) []Warning {
	var warnings []Warning
	// The kernel numbers the nodes from 0, without gaps.
	for i, node := range t.nodes {
		if node != i {
			warnings = append(warnings, Warning{Path: dir, Message: fmt.Sprintf(
				"the copy has KFD node %d but no KFD node %d, which may be a GPU; copy all of the topology", node, i)})
			break
		}
	}
	var others []string
	entries, _ := os.ReadDir(dir) // the topology was found in it
	top, _, _ := strings.Cut(t.dir, "/")
	for _, entry := range entries {
		name := entry.Name()
		isOtherTopology := name != top && entry.IsDir() && holdsTopology(filepath.Join(dir, name))
		if filepath.Ext(name) == ".json" || isOtherTopology {
			others = append(others, name)
		}
	}
	if len(others) > 0 {
		warnings = append(warnings, Warning{Path: dir, Message: fmt.Sprintf(
			"this directory is read as one KFD topology, without %s; "+
				"in a fleet, put each topology in a directory that is named after its host",
			english.List(others, maxNamed))})
	}
	return warnings
}
