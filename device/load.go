package device

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/target"
)

// maxText is far more than any tool prints about the largest machine.
const maxText = 16 << 20

// LoadError says which machine could not be read, and why.
type LoadError struct {
	Path string
	Err  error
}

func (e *LoadError) Error() string { return e.Path + ": " + e.Err.Error() }

// Unwrap returns the cause.
func (e *LoadError) Unwrap() error { return e.Err }

// Read reads a machine file, or text pasted from rocminfo, hipInfo, clinfo, amd-smi,
// rocm-smi, rocm_agent_enumerator, vulkaninfo or lspci.
func Read(r io.Reader) (Machine, error) {
	var text bytes.Buffer
	if err := readText(&text, r); err != nil {
		return Machine{}, err
	}
	return parse(text.Bytes())
}

func readText(text *bytes.Buffer, r io.Reader) error {
	text.Reset()
	n, err := text.ReadFrom(io.LimitReader(r, maxText+1))
	if n > maxText {
		return fmt.Errorf("over %d MiB, which is too large for a machine file or a tool's output", maxText>>20)
	}
	return err
}

// Load reads a file as [Read] does, or a folder that holds a KFD topology. The machine
// takes the file's name without its extension. Any error is a [*LoadError].
func Load(path string) (Machine, error) {
	m, err := (&loader{}).load(source{path: path}, new(bytes.Buffer))
	if err != nil {
		return Machine{}, err
	}
	return m, nil
}

// LoadFleet reads many machines at once, in order. A path is what [Load] takes, or a folder of
// such files and folders. One that cannot be read, or has no AMD GPU, gives an error, and
// the rest go on. Machines from identical files share their slices and maps: copy before changing them.
func LoadFleet(ctx context.Context, paths ...string) ([]Machine, []*LoadError) {
	var sources []source
	for _, path := range paths {
		sources = append(sources, listSources(path)...)
	}
	machines, errs := make([]Machine, len(sources)), make([]*LoadError, len(sources))
	var (
		shared  loader
		next    atomic.Int64
		workers sync.WaitGroup
	)
	for range min(runtime.GOMAXPROCS(0), len(sources)) {
		workers.Go(func() {
			var text bytes.Buffer
			for i := int(next.Add(1)) - 1; i < len(sources); i = int(next.Add(1)) - 1 {
				if sources[i].err == nil {
					sources[i].err = ctx.Err()
				}
				machines[i], errs[i] = shared.load(sources[i], &text)
			}
		})
	}
	workers.Wait()

	uses := make(map[string]int, len(machines))
	for _, m := range machines {
		uses[m.Name]++
	}
	good, bad := machines[:0], []*LoadError(nil)
	for i, m := range machines {
		if errs[i] != nil {
			bad = append(bad, errs[i])
		} else if err := m.RequireGPU(); err != nil {
			bad = append(bad, &LoadError{sources[i].path, err})
		} else {
			if uses[m.Name] > 1 {
				m.Name = sources[i].path
			}
			good = append(good, m)
		}
	}
	return good, bad
}

// source is a path that should hold one machine.
type source struct {
	path string
	// regular is set for what a folder's listing has shown to be a plain file.
	regular bool
	err     error
}

// listSources returns a fleet's members, or else the path itself.
func listSources(path string) []source {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return []source{{path: path}}
	}
	entries, err := os.ReadDir(path)
	var members []source
	hasFolder := false
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		member := source{path: filepath.Join(path, entry.Name()), regular: entry.Type().IsRegular()}
		if !member.regular {
			hasFolder = true
			if info, err := os.Stat(member.path); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
				member.err = errors.New("neither a file nor a folder")
			}
		}
		members = append(members, member)
	}
	if err != nil || len(members) == 0 {
		return []source{{path: path, err: err}}
	}
	if hasFolder {
		if _, err := findTopology(sysFolder(path), nodeFolders); !errors.Is(err, fs.ErrNotExist) {
			return []source{{path: path}}
		}
	}
	return members
}

// loader parses each distinct text once. Machine files hold nothing that is particular
// to one host, so most of a fleet's are identical.
type loader struct {
	parsed sync.Map // by the text's SHA-256
}

func (l *loader) load(s source, text *bytes.Buffer) (Machine, *LoadError) {
	m, err := Machine{}, s.err
	if err == nil {
		m, err = l.read(s, text)
	}
	if err == nil {
		return m, nil
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok && pathErr.Path == s.path {
		err = pathErr.Err
	}
	return Machine{}, &LoadError{s.path, err}
}

func (l *loader) read(s source, text *bytes.Buffer) (Machine, error) {
	if !s.regular {
		if info, err := os.Stat(s.path); err == nil && info.IsDir() {
			return loadTopology(s.path)
		}
	}
	file, err := os.Open(s.path)
	if err != nil {
		return Machine{}, err
	}
	defer io.Closer(file).Close()
	if err := readText(text, file); err != nil {
		return Machine{}, err
	}
	sum := sha256.Sum256(text.Bytes())
	cached, ok := l.parsed.Load(sum)
	if !ok {
		if cached, err = parse(text.Bytes()); err != nil {
			return Machine{}, err
		}
		l.parsed.Store(sum, cached)
	}
	m, name := cached.(Machine), filepath.Base(s.path)
	m.Name = strings.TrimSuffix(name, filepath.Ext(name))
	return m, nil
}

func loadTopology(dir string) (Machine, error) {
	t, err := findTopology(sysFolder(dir), nodeFolders)
	if errors.Is(err, fs.ErrNotExist) {
		return Machine{}, errors.New("this folder is not one machine: it holds no KFD topology, such as a copy of /sys/class/kfd/kfd/topology")
	} else if err != nil {
		return Machine{}, err
	}
	gpus, err := t.gpus()
	if err != nil {
		return Machine{}, err
	}
	status := BackendStatus{Name: KFD, Status: StatusOK}
	if len(gpus) == 0 {
		status = BackendStatus{KFD, StatusAbsent, "the KFD topology lists only CPUs: no node has a simd_count above 0"}
	}
	if absolute, err := filepath.Abs(dir); err == nil {
		dir = absolute
	}
	m := Machine{Name: filepath.Base(dir), OS: target.Linux, Devices: devicesOf(gpus), Backends: []BackendStatus{status}}
	m.Notes = unusableNodes(m.Devices)
	return m, nil
}
