package install

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
)

// RoleRule is scan.RoleRule.
type RoleRule struct {
	Pattern string
	Role    inventory.Role
}

// roleTable gives the roles that differ from the default, which is alternative for a set of
// files and required for all else. The first row that matches counts. Patterns are matched
// in lower case, as those of a [RoleRule] are, against the path from the named folder down.
var roleTable = [...]struct {
	patterns patterns
	role     inventory.Role
	// reason says what an ignored file is.
	reason string
}{
	{"*.debug .debug .build-id lib/debug", inventory.Ignored, "a debug file"},
	{"test tests testdata gtest test_* test-* *_test *_test.so *-test *_tests *-tests *_test.exe *-test.exe *unittest* kfdtest rocrtst*", inventory.Ignored, "a test"},
	{"benchmark benchmarks benchmark_* *-bench *_bench *-bench.exe rvs rocm-validation-suite rocm-bandwidth-test", inventory.Ignored, "a benchmark"},
	{"example examples sample samples share/doc", inventory.Ignored, "an example"},
	{".triton .cache/miopen .cache/comgr .cache/uv pkgs/*-*-* torchinductor_* cmakefiles", inventory.Ignored, "a cache or scratch file"},

	{"libhipblaslt* hipblaslt.dll hipblaslt", inventory.Optional, ""},
	{"libhipsparselt* hipsparselt.dll hipsparselt", inventory.Optional, ""},
	{"libaotriton* aotriton*.dll aotriton.images", inventory.Optional, ""},
	{"miopen/db libmiopenck* miopenck*.dll", inventory.Optional, ""},
	{"rocfft", inventory.Optional, ""},
	{"rocprofiler* roctracer", inventory.Optional, ""},
	{"kernel_rt_gfx* hiprt*.hipfb oro_compiled_kernels*", inventory.Optional, ""}, // Blender can do without ray tracing hardware
}

// matchesPath reports whether a pattern matches any run of whole elements of a path.
func matchesPath(pattern string, elements []string) bool {
	pattern = strings.TrimPrefix(strings.Trim(pattern, "/"), "./")
	n := strings.Count(pattern, "/") + 1
	for i := 0; i+n <= len(elements); i++ {
		if matches(pattern, strings.Join(elements[i:i+n], "/")) {
			return true
		}
	}
	return false
}

// tableRole returns the first built-in role for a path that is ignored or, if ignored is false, any other.
func tableRole(below string, ignored bool) (role inventory.Role, reason string) {
	elements := strings.Split(strings.ToLower(below), "/")
	for _, row := range roleTable {
		if (row.role == inventory.Ignored) != ignored {
			continue
		}
		for pattern := range strings.FieldsSeq(string(row.patterns)) {
			if matchesPath(pattern, elements) {
				return row.role, row.reason
			}
		}
	}
	return "", ""
}

// userRole returns the role that the options give to a file or folder under any of its names, or "".
func (s *scanner) userRole(names ...string) inventory.Role {
	for _, rule := range slices.Backward(s.opts.Roles) {
		for _, name := range names {
			shown := strings.Split(strings.ReplaceAll(filepath.ToSlash(s.display(name)), "!", "/"), "/")
			if pattern := strings.ReplaceAll(filepath.ToSlash(rule.Pattern), "!", "/"); matchesPath(pattern, shown) {
				return rule.Role
			}
		}
	}
	return ""
}

// loadedRole returns the role of a file that is loaded by one whose role is limit.
func (s *scanner) loadedRole(it *item, limit inventory.Role) inventory.Role {
	if role := s.userRole(it.name, it.real); role != "" {
		return role
	}
	// Whoever names a file asks about that file, however well others do without it.
	if it.named {
		return inventory.Required
	}
	if it.usual == "" {
		role, _ := tableRole(it.below, false)
		it.usual = cmp.Or(role, inventory.Required)
	}
	if strength(it.usual) < strength(limit) {
		return it.usual
	}
	return limit
}

func strength(role inventory.Role) int {
	return slices.Index([]inventory.Role{inventory.Ignored, inventory.Optional, inventory.Alternative, inventory.Required}, role)
}
