// Package layers_test checks that the packages depend on each other as docs/architecture.md says.
package layers_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const module = "github.com/gfxkit/gfxkit"

// mayImport has the layers that each may import, besides itself.
var mayImport = map[string][]string{
	"Base":     nil,
	"Software": {"Base"},
	"Machines": {"Base"},
	"Judging":  {"Base", "Machines"},
	"Tasks":    {"Base", "Software", "Machines", "Judging"},
	"Report":   {"Base", "Software", "Machines", "Judging", "Tasks"},
	"Output":   {"Base", "Software", "Machines", "Judging", "Tasks", "Report"},
	"Command":  {"Base", "Software", "Machines", "Judging", "Tasks", "Report", "Output"},
}

// within reports whether a package is one of dirs, or lies below one.
func within(pkg string, dirs ...string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return pkg == dir || strings.HasPrefix(pkg, dir+"/") })
}

// productImports returns what each package of the product imports, on any system.
// The module's own packages are named by their directories, and the top one is ".".
func productImports(t *testing.T) map[string][]string {
	repo := os.DirFS(testenv.Repo(t))
	imports := map[string][]string{}
	testenv.Check(fs.WalkDir(repo, ".", func(name string, entry fs.DirEntry, err error) error {
		isHidden := name != "." && name[0] == '.'
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (isHidden || entry.Name() == "testdata"):
			return fs.SkipDir
		case within(name, "test", "tools", "internal/testutil", "internal/source/memfs/memfstest"):
			return nil
		case path.Ext(name) != ".go", strings.HasSuffix(name, "_test.go"):
			return nil
		}
		source := testenv.Must(fs.ReadFile(repo, name))
		file := testenv.Must(parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly))
		list := imports[path.Dir(name)]
		for _, spec := range file.Imports {
			imported := strings.Trim(spec.Path.Value, `"`)
			if rest, isOwn := strings.CutPrefix(imported, module); isOwn {
				imported = path.Join(".", rest)
			}
			list = append(list, imported)
		}
		imports[path.Dir(name)] = slices.Compact(slices.Sorted(slices.Values(list)))
		return nil
	}))
	return imports
}

// documentedLayers returns the layer of each directory in the page's table. A row with no layer continues the last.
func documentedLayers(t *testing.T) map[string]string {
	page := string(testenv.Must(os.ReadFile(testenv.Repo(t, "docs/architecture.md"))))
	_, table, _ := strings.Cut(page, "| Layer | Package |")
	table, _, _ = strings.Cut(table, "\n\n")
	layers := map[string]string{}
	layer := ""
	for _, row := range strings.Split(table, "\n")[2:] {
		cells := strings.Split(row, "|")
		if name := strings.TrimSpace(cells[1]); name != "" {
			layer = name
		}
		if _, ok := mayImport[layer]; !ok {
			t.Fatalf("%q is not a layer", layer)
		}
		for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(cells[2], -1) {
			dir := match[1]
			switch {
			case dir == "gfxkit":
				dir = "."
			case !strings.Contains(cells[2], "**`"+dir+"`**"): // only public packages are bold
				dir = "internal/" + dir
			}
			layers[dir] = layer
		}
	}
	return layers
}

// layerOf goes by the nearest directory that is documented. Each public package needs an entry of its own.
func layerOf(layers map[string]string, pkg string) string {
	if within(pkg, "cmd") {
		return "Command"
	}
	for layers[pkg] == "" && strings.Contains(pkg, "internal") {
		pkg = path.Dir(pkg)
		if pkg == "." {
			return ""
		}
	}
	return layers[pkg]
}

func TestThePageListsThePackages(t *testing.T) {
	imports, layers := productImports(t), documentedLayers(t)
	var packages []string
	for pkg := range imports {
		packages = append(packages, pkg)
		if layerOf(layers, pkg) == "" {
			t.Errorf("%s is not in the table", pkg)
		}
	}
	for dir := range layers {
		if !slices.ContainsFunc(packages, func(pkg string) bool { return within(pkg, dir) }) {
			t.Errorf("%s is in the table, and not in the tree", dir)
		}
	}
}

func TestThePageNamesRealFiles(t *testing.T) {
	page := string(testenv.Must(os.ReadFile(testenv.Repo(t, "docs/architecture.md"))))
	_, section, _ := strings.Cut(page, "## Where to add things")
	matches := regexp.MustCompile("`([^` ]+/[^` ]+)`").FindAllStringSubmatch(section, -1)
	if len(matches) == 0 {
		t.Fatal("the section names no file")
	}
	for _, match := range matches {
		if found, _ := fs.Glob(os.DirFS(testenv.Repo(t)), match[1]); len(found) == 0 {
			t.Errorf("there is no %s", match[1])
		}
	}
}

func TestImportsFollowTheLayers(t *testing.T) {
	imports, layers := productImports(t), documentedLayers(t)
	for pkg, list := range imports {
		from := layerOf(layers, pkg)
		for _, imported := range list {
			if within(imported, "internal/testutil") {
				t.Errorf("%s imports %s", pkg, imported)
			}
			if _, isOwn := imports[imported]; !isOwn {
				continue
			}
			if to := layerOf(layers, imported); to != from && !slices.Contains(mayImport[from], to) {
				t.Errorf("%s (%s) imports %s (%s)", pkg, from, imported, to)
			}
		}
	}
}

func TestOnlySomePackagesReachTheSystem(t *testing.T) {
	imports, layers := productImports(t), documentedLayers(t)
	for pkg, list := range imports {
		layer := layerOf(layers, pkg)
		// Besides vfs, two packages write temporary files.
		mayUseFiles := within(pkg, "internal/source/vfs", "internal/source/archive", "internal/format/splice")
		isPure := layer == "Software" || layer == "Judging" || within(pkg, "internal/rocm", "internal/format")
		for _, imported := range list {
			switch {
			case within(imported, "os") && isPure && !mayUseFiles,
				(imported == "net" || imported == "net/http") && pkg != "internal/source/remote",
				imported == "internal/source/remote" && layer != "Command",
				within(imported, "github.com/spf13") && layer != "Command":
				t.Errorf("%s imports %s", pkg, imported)
			}
		}
	}
}
