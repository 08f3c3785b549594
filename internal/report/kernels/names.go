package kernels

import (
	"iter"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gfxkit/gfxkit/internal/kernelname"
)

// Demangle sets the rows' demangled names.
func Demangle(rows []Row) {
	pending := func(yield func(string) bool) {
		for i := range rows {
			if rows[i].Demangled == "" && !yield(rows[i].Name) {
				return
			}
		}
	}
	lookup := convertNames(pending, kernelname.Full)
	for i := range rows {
		if rows[i].Demangled == "" {
			rows[i].Demangled = lookup(rows[i].Name)
		}
	}
}

// convertNames converts each distinct name once, in parallel, as demangling is the
// costliest step of a listing. It returns a function that looks the results up.
func convertNames(all iter.Seq[string], convert func(string) string) func(string) string {
	index := map[string]int{}
	var names []string
	for name := range all {
		if _, ok := index[name]; !ok {
			index[name] = len(names)
			names = append(names, name)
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
	return func(name string) string { return names[index[name]] }
}

// versionedNamespace matches the inline namespaces that rocPRIM, hipCUB and rocThrust
// rename with every release, such as ROCPRIM_400001_NS.
var versionedNamespace = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[A-Z]+_[0-9]+\w*_NS::`) })

// mangledVersionedNamespace matches a symbol that may have such a namespace, which saves demangling the others.
var mangledVersionedNamespace = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[0-9][A-Z]{3,}_[0-9]\w*_NS`)
})

// withoutVersion demangles a name that has a versioned namespace, and drops that. It leaves other names mangled.
func withoutVersion(name string) string {
	name = kernelname.WithoutUnitHash(name)
	if !strings.Contains(name, "_NS") || !mangledVersionedNamespace().MatchString(name) {
		return name
	}
	return versionedNamespace().ReplaceAllString(kernelname.Full(name), "")
}

// stableName is the part of a name that stays the same when a kernel gains a parameter, or its library a version.
func stableName(name string) string {
	name = kernelname.Short(kernelname.WithoutUnitHash(name))
	if strings.Contains(name, "_NS::") {
		return versionedNamespace().ReplaceAllString(name, "")
	}
	return name
}
