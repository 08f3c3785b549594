package install

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/source/sysroot"
	"github.com/gfxkit/gfxkit/inventory"
)

// scanner reads one source. It walks first, on every core, and then sorts what it found into installs.
type scanner struct {
	ctx    context.Context
	src    Input
	opts   Options
	top    *sysroot.Root
	pool   pool
	system map[*sysroot.Root][]string
	done   atomic.Int64

	// aliases maps the real name of each named path to the name that it was given by.
	aliases map[string]string
	// first is the scope of the first named path.
	first *scope

	mu         sync.Mutex
	walked     map[string]bool
	scopes     map[scopeKey]*scope
	items      []*item
	opaque     []*item
	folders    []*folder
	links      []pendingLink
	containers []string
	problems   []inventory.Problem
	skipped    []inventory.Skipped
}

// item is a file that holds GPU code or may load some.
type item struct {
	// name is the file as it was found, which may be a link, and real is where that leads.
	name, real string
	file       *filescan.File
	scope      *scope
	// below is the path from the named folder down, which is all that built-in roles look at.
	below string
	// named is set for a file that the user named, and given for any that the walk found.
	named, given bool
	// idle says why a file of this name is usually never loaded, by the table of roles.
	idle string
	// unused says why nothing is expected to load the file. Being needed by another overrules it.
	unused string
	// usual is the role from the table, once it has been looked up.
	usual inventory.Role
}

// key is the library's name without prefix, extension and version.
func (it *item) key() string {
	if host := it.file.Host; host != nil && host.Soname != "" {
		return libraryKey(host.Soname)
	}
	return libraryKey(path.Base(it.name))
}

func (it *item) hasCode() bool {
	host := it.file.Host
	return len(it.file.Bundles) > 0 || it.file.Kpack != nil || host != nil && host.KpackRef != nil && !host.DebugOnly
}

func newScanner(ctx context.Context, src Input, opts Options) *scanner {
	return &scanner{
		ctx: ctx, src: src, opts: opts,
		top:     &sysroot.Root{FS: src.FS, Dir: "/", Host: src.Host},
		system:  map[*sysroot.Root][]string{},
		aliases: map[string]string{}, walked: map[string]bool{}, scopes: map[scopeKey]*scope{},
	}
}

// display returns a name as the user would write it.
func (s *scanner) display(name string) string {
	for dir := name; ; dir = path.Dir(dir) {
		if alias, ok := s.aliases[dir]; ok {
			return s.src.FS.Display(path.Join(alias, name[len(dir):]))
		}
		if dir == path.Dir(dir) {
			return s.src.FS.Display(name)
		}
	}
}

// read returns a file's facts, and counts the work.
func (s *scanner) read(name string) *filescan.File {
	if err := s.ctx.Err(); err != nil {
		return &filescan.File{Err: err}
	}
	if s.opts.Progress != nil && s.src.Host && s.done.Add(1)%progressStep == 1 {
		s.opts.Progress(s.display(path.Dir(name)))
	}
	return s.src.FS.Content(name)
}

// progressStep is the number of files between two reports.
const progressStep = 16

func (s *scanner) size(name string) int64 {
	entry, _ := s.src.FS.Lstat(name)
	return entry.Size
}

// getenv returns a variable of the environment that software inside r would run in.
func (s *scanner) getenv(r *sysroot.Root, name string) (string, bool) {
	if r != s.top {
		return "", false
	}
	for _, pair := range slices.Backward(s.src.Environ) {
		if key, value, ok := strings.Cut(pair, "="); ok && (key == name || key == "Path" && name == "PATH") {
			return value, true
		}
	}
	return "", false
}

func (s *scanner) addProblem(name string, err error, inPart bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problems = append(s.problems, inventory.Problem{Path: s.display(name), Message: err.Error(), InPart: inPart})
}

func (s *scanner) addSkipped(name, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.skipped = append(s.skipped, inventory.Skipped{Path: s.display(name), Reason: reason})
}

// SortProblems sorts problems by path, and drops the repeats.
func SortProblems(problems []inventory.Problem) []inventory.Problem {
	slices.SortStableFunc(problems, func(a, b inventory.Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return slices.Compact(problems)
}
