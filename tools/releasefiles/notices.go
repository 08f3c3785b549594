package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// linkedPackage is the part of the output of "go list" that says where a package comes from.
type linkedPackage struct {
	Dir, ImportPath string
	Standard        bool
	Module          struct {
		Path, Version, Dir string
		Main               bool
	}
}

// writeNotices copies the licences of all that is linked into the command on any system.
func writeNotices(w io.Writer) error {
	const command = "github.com/gfxkit/gfxkit/cmd/gfxkit"
	paths := map[string]string{} // by title
	for _, system := range []string{"linux", "windows", "darwin"} {
		list := exec.Command("go", "list", "-deps", "-json=Dir,ImportPath,Standard,Module", command)
		list.Env = append(os.Environ(), "GOOS="+system, "GOARCH=amd64", "CGO_ENABLED=0")
		list.Stderr = os.Stderr
		out, err := list.Output()
		if err != nil {
			return fmt.Errorf("go list: %w", err)
		}
		for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
			var p linkedPackage
			if err := decoder.Decode(&p); err != nil {
				return err
			}
			if err := p.addLicences(paths); err != nil {
				return err
			}
		}
	}

	var notices strings.Builder
	notices.WriteString("gfxkit is linked with the software below. Not every build holds all of it.\n")
	rule := strings.Repeat("=", 80)
	for _, title := range slices.Sorted(maps.Keys(paths)) {
		text, err := os.ReadFile(paths[title])
		if err != nil {
			return err
		}
		fmt.Fprintf(&notices, "\n%s\n%s\n%s\n\n%s", rule, title, rule, text)
	}
	return writeText(w, notices.String())
}

// addLicences looks in every directory from the package's up to its module's, since code that a
// module has copied keeps a licence of its own.
func (p linkedPackage) addLicences(paths map[string]string) error {
	if p.Module.Main {
		return nil
	}
	owner, root := p.Module.Path+" "+p.Module.Version, p.Module.Dir
	if p.Standard {
		owner = "The standard library of " + runtime.Version()
		root = strings.TrimSuffix(p.Dir, filepath.FromSlash("/src/"+p.ImportPath))
	}
	found := false
	for dir := p.Dir; root != "" && strings.HasPrefix(dir, root); dir = filepath.Dir(dir) {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			if isLicence(entry.Name()) {
				path := filepath.Join(dir, entry.Name())
				paths[owner+": "+filepath.ToSlash(path[len(root)+1:])] = path
				found = true
			}
		}
	}
	if !found {
		return fmt.Errorf("%s has no licence file", owner)
	}
	return nil
}

func isLicence(name string) bool {
	name = strings.ToUpper(strings.TrimSuffix(strings.TrimSuffix(name, ".txt"), ".md"))
	return slices.Contains([]string{"LICENSE", "LICENCE", "UNLICENSE", "COPYING", "NOTICE", "PATENTS"}, name)
}
