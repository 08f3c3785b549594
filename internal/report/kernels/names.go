package kernels

import (
	"iter"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ianlancetaylor/demangle"
)

// Demangle fills in the rows' demangled names.
func Demangle(rows []Row) {
	texts := convertNames(func(yield func(string) bool) {
		for i := range rows {
			if rows[i].Demangled == "" && !yield(rows[i].Name) {
				return
			}
		}
	}, func(name string) string { return demangled(name) })
	for i := range rows {
		if rows[i].Demangled == "" {
			rows[i].Demangled = texts(rows[i].Name)
		}
	}
}

// convertNames converts each distinct name once, on all cores, as demangling is the
// costliest step of a listing. It returns a function that looks the results up.
func convertNames(all iter.Seq[string], convert func(string) string) func(string) string {
	place := map[string]int{}
	var names []string
	for name := range all {
		if _, ok := place[name]; !ok {
			place[name], names = len(names), append(names, name)
		}
	}
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(names)) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(names)); i = next.Add(1) - 1 {
				names[i] = convert(names[i])
			}
		})
	}
	workers.Wait()
	return func(name string) string { return names[place[name]] }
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

// lastingName is what stays of a name when a kernel gains a parameter, or its library a version.
func lastingName(name string) string {
	name = ShortName(withoutUnitHash(name))
	if strings.Contains(name, "_NS::") {
		return versionedNamespace().ReplaceAllString(name, "")
	}
	return name
}
