package kernels

import (
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ianlancetaylor/demangle"
)

// Demangle fills in the rows' demangled names. It is the costliest step of a listing,
// so it does each distinct name once, on all cores.
func Demangle(rows []Row) {
	place := map[string]int{}
	var names []string
	for i := range rows {
		if _, ok := place[rows[i].Name]; !ok && rows[i].Demangled == "" {
			place[rows[i].Name] = len(names)
			names = append(names, rows[i].Name)
		}
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(names)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(names)); i = next.Add(1) - 1 {
				names[i] = demangled(names[i])
			}
		})
	}
	workers.Wait()
	for i := range rows {
		if rows[i].Demangled == "" {
			rows[i].Demangled = names[place[rows[i].Name]]
		}
	}
}

// demangled returns the name itself if it is not one of C++. Back references let a short
// name stand for an endless one, so the length is bounded on both sides.
func demangled(name string, options ...demangle.Option) (text string) {
	const longestName, longestTextLog2 = 8 << 10, 16
	if !strings.HasPrefix(name, "_Z") || len(name) > longestName {
		return name
	}
	defer func() {
		if recover() != nil {
			text = name
		}
	}()
	return demangle.Filter(withoutUnitHash(name), append(options, demangle.MaxLength(longestTextLog2))...)
}

// withoutUnitHash drops what clang appends to a static kernel's name under -fgpu-rdc.
func withoutUnitHash(name string) string {
	for _, mark := range [...]string{".intern.", ".static.", ".anon.", "__intern__", "__static__", ".llvm."} {
		name, _, _ = strings.Cut(name, mark)
	}
	return name
}

// ShortName is the demangled name without the parameters and the return type.
func ShortName(name string) string { return demangled(name, demangle.NoParams) }

// versionedNamespace matches the inline namespaces that rocPRIM, hipCUB and rocThrust
// rename with every release, such as ROCPRIM_400001_NS.
var versionedNamespace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Z]+_[0-9]+\w*_NS::`) })

// lastingName is what stays the same of a demangled name from one build to the next.
func lastingName(row *Row) string {
	name := withoutUnitHash(row.Demangled)
	if strings.Contains(name, "_NS::") {
		return versionedNamespace().ReplaceAllString(name, "")
	}
	return name
}
