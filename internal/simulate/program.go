package simulate

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/elf"
	"github.com/gfxkit/gfxkit/internal/format/saferead"
)

// obstacle is why a program does not load the driver. It completes "it is".
type obstacle string

const (
	static  obstacle = "statically linked"
	foreign obstacle = "not built for 64-bit x86"
)

// privilege is how a file asks for more rights than its user has. It completes "it is".
type privilege string

const (
	setuid       privilege = "setuid"
	setgid       privilege = "setgid"
	capabilities privilege = "marked with file capabilities"
)

// program is what decides whether the dynamic linker preloads a library into a program.
// Of a file that cannot be read or started, nothing is known: starting it gives the error.
type program struct {
	// interpreter is set for a script. It is the binary that runs in the end, which the other fields describe.
	interpreter string
	obstacle    obstacle
	privilege   privilege
	// gainsPrivilege is set if the privilege would take effect.
	gainsPrivilege bool
}

func (p program) displayName() string {
	if p.interpreter != "" {
		return "its interpreter " + p.interpreter
	}
	return "it"
}

// inspect describes the program at a path, for a process whose working directory is dir.
func inspect(path, dir string) program {
	const maxInterpreters = 5 // as in Linux's exec_binprm
	var p program
	path = inDir(dir, path)
	for range maxInterpreters + 1 {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() {
			break
		}
		interpreter, obstacle := readProgram(path, info.Size())
		if interpreter == "" {
			p.obstacle = obstacle
			p.privilege, p.gainsPrivilege = privilegeOf(path, info)
			break
		}
		p.interpreter, path = interpreter, inDir(dir, interpreter)
	}
	return p
}

// readProgram returns the interpreter of a script, or the obstacle in a binary.
func readProgram(path string, size int64) (interpreter string, _ obstacle) {
	const maxHead = 256 // BINPRM_BUF_SIZE
	file, err := os.Open(path)
	if err != nil {
		return "", ""
	}
	defer io.Closer(file).Close()
	head := make([]byte, maxHead)
	_, _ = file.ReadAt(head, 0) // a short file leaves zeros, as it does for Linux

	if line, ok := strings.CutPrefix(string(head), "#!"); ok {
		line = strings.TrimLeft(line, " \t") + "\n"
		return line[:strings.IndexAny(line, " \t\n\x00")], ""
	}
	if bytes.HasPrefix(head, []byte(elf.Magic)) {
		return "", obstacleOf(saferead.File(file, size))
	}
	return "", ""
}

func obstacleOf(contents saferead.Extent) obstacle {
	file, err := elf.Open(contents)
	if err != nil {
		return ""
	}
	if file.Machine != elf.MachineX8664 || file.WordSize != 8 {
		return foreign
	}
	segments, err := file.ReadSegments()
	if err != nil || len(segments) == 0 {
		return ""
	}
	for _, segment := range segments {
		if segment.Type == elf.SegmentInterpreter {
			return ""
		}
	}
	// The dynamic linker has no interpreter either. Unlike a static PIE, it has a library's name.
	memory, _ := file.Memory(segments)
	if dynamic, _ := file.ReadDynamic(segments, memory); dynamic.Soname != "" {
		return ""
	}
	return static
}

// inDir returns the path that a name has for a process in dir, which is "" for this process's working directory.
func inDir(dir, name string) string {
	if dir == "" || filepath.IsAbs(name) {
		return name
	}
	return dir + "/" + name // cleaning would be wrong for ".." after a link
}
