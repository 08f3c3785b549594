package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/compat"
	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/util/english"
	"github.com/gfxkit/gfxkit/inventory"
)

// InstallOf returns the install that a GPU was judged for.
func (c *Check) InstallOf(gpu *compat.GPU) *compat.Install {
	i := slices.IndexFunc(c.Installs, func(install compat.Install) bool { return install.Root == gpu.Install })
	return &c.Installs[max(i, 0)]
}

// DependsOnRuntime reports whether an install has GPU code, so that the choice of runtime mattered.
func (c *Check) DependsOnRuntime(install *compat.Install) bool {
	hasParts := func(gpu compat.GPU) bool { return gpu.Install == install.Root && len(gpu.Parts) > 0 }
	return len(install.Covers) > 0 || slices.ContainsFunc(c.GPUs, hasParts)
}

// MayLackGPUCode reports whether a library that was not found could hold GPU code. HIP's runtime holds none.
func MayLackGPUCode(install *compat.Install) bool {
	return slices.ContainsFunc(install.Missing, func(lib inventory.MissingLibrary) bool {
		return !rocm.IsHIPLibrary(lib.Name)
	})
}

// DescribeRuntime says which runtime an install was judged for, and how that was found out.
func DescribeRuntime(install *compat.Install) string {
	runtime := install.Runtime
	var origin []string
	if runtime.Path != "" {
		origin = append(origin, RelativePath(install.Root, runtime.Path))
	}
	if runtime.Source != "" {
		origin = append(origin, runtime.Source)
	}
	if runtime.Patched {
		origin = append(origin, "with Debian's patch")
	}
	system := english.Capitalize(string(install.OS))
	return fmt.Sprintf("ROCm %s (%s) on %s", runtime.ROCm, strings.Join(origin, "; "), system)
}

// RelativePath shortens a path that lies in the directory or archive dir, for display.
// It returns the last element of dir itself, and any other path unchanged.
func RelativePath(dir, path string) string {
	if path == dir {
		return path[strings.LastIndexAny(path, `/\`)+1:]
	}
	if strings.Trim(dir, "/") == "" {
		return path // below the root directory, the absolute path is clearer
	}
	for _, separator := range []string{"/", `\`, "!"} {
		prefix := strings.TrimSuffix(dir, separator) + separator
		if rest, inside := strings.CutPrefix(path, prefix); inside && rest != "" {
			return rest
		}
	}
	return path
}
