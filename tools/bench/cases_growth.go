package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

// errUsualSizeOnly is the error of a case that has no other sizes.
var errUsualSizeOnly = errors.New("this case has one size")

// sizedCommand makes an input of size n, and returns the command to run on it.
type sizedCommand func(n int) (*command, error)

// growth compares each command at a size with the same at a tenth of that size.
func growth(input string, size, scale int, commands ...sizedCommand) (*benchmark, error) {
	if scale != 1 {
		return nil, errUsualSizeOnly
	}
	b := &benchmark{input: input}
	for _, at := range commands {
		whole, err := at(size)
		tenth, tenthErr := at(size / 10)
		if err := cmp.Or(err, tenthErr); err != nil {
			return nil, err
		}
		whole.tenth, tenth.name = tenth, "a tenth"
		b.subjects = append(b.subjects, whole)
	}
	return b, nil
}

// mixedGPUs take turns in a machine, so that no two neighbours are alike.
var mixedGPUs = []string{"gfx1030", "gfx1031", "gfx1100", "gfx1102", "gfx90a", "gfx906", "gfx1036", "gfx1201"}

// manyKinds is more than a small machine has room for, so that a larger one grows in kinds too.
var manyKinds = strings.Fields(`gfx1201 gfx1200 gfx1151 gfx1150 gfx1103 gfx1102 gfx1101 gfx1100 gfx1036 gfx1035 gfx1034
	gfx1032 gfx1031 gfx1030 gfx1012 gfx1011 gfx1010 gfx950 gfx942 gfx90a gfx908 gfx906 gfx900`)

func gpuLibrary(name string, targets ...string) []byte {
	return installtest.Library(name, nil, targets...).Bytes()
}

func growthGPUs(ws *workspace, scale int) (*benchmark, error) {
	check := func(name string, status int, kinds []string, targets ...string) sizedCommand {
		return func(n int) (*command, error) {
			library := filepath.Join(ws.work, strings.Join(targets, "-")+".so")
			machine := filepath.Join(ws.work, fmt.Sprintf("mixed-%d-%d.json", len(kinds), n))
			devices := make([]string, n)
			for i := range devices {
				const format = `{"backend": "kfd", "amd": true, "target": %q, "node": %d}`
				devices[i] = fmt.Sprintf(format, kinds[i%len(kinds)], i+1)
			}
			file := `{"schema": 1, "os": "linux", "devices": [` + strings.Join(devices, ", ") + "]}"
			c := ws.gfxkit(name, answer{"gfx1201: ", 1}, "check", library, "--machine", machine)
			c.status = status
			return c, errors.Join(
				os.WriteFile(library, gpuLibrary("libgpu.so", targets...), 0o644),
				os.WriteFile(machine, []byte(file), 0o644))
		}
	}
	return growth("80 mixed GPUs", 80, scale,
		check("`check`, 8 kinds, passing", 0, mixedGPUs, mixedGPUs...),
		check("`check`, 8 kinds, failing", 1, mixedGPUs, "gfx90a", "gfx1030", "gfx1100"),
		check("`check`, 23 kinds, failing", 1, manyKinds, "gfx90a", "gfx1030", "gfx1100"),
	)
}

// checkGrowing checks a path for one GPU. want starts with the verdict, which sets the exit status.
func (ws *workspace) checkGrowing(name, path, gpu string, want answer) *command {
	c := ws.gfxkit("`check`, "+name, want, "check", path, "--gpu", gpu)
	if !strings.HasPrefix(want.text, "OK") {
		c.answersNo()
	}
	return c
}

func growthWheels(ws *workspace, scale int) (*benchmark, error) {
	python := func(project string) installtest.Files {
		return installtest.Files{project + "/__init__.py": []byte(ordinaryStart)}
	}
	own := func(project string) installtest.Files {
		return installtest.Files{project + "/lib" + project + ".so": gpuLibrary("lib"+project+".so", "gfx1030")}
	}
	shared := func(project string) installtest.Files { return installtest.Merge(python("ns"), own(project).In("ns")) }
	conflicting := func(string) installtest.Files { return own("same") }
	kinds := map[string]func(project string) installtest.Files{
		"python": python, "own": own, "shared": shared, "conflicting": conflicting,
	}
	check := func(name, kind, gpu, verdict string) sizedCommand {
		return func(n int) (*command, error) {
			dir, err := ws.wheelhouse(kind, n, kinds[kind])
			want := answer{verdict + "  " + gpu, 1}
			if kind == "conflicting" { // each is an install of its own
				want.times = n
			}
			return ws.checkGrowing(name, dir, gpu, want), err
		}
	}
	return growth("1,000 wheels", 1000, scale,
		check("no GPU code", "python", "gfx1030", "NO CODE"),
		check("passing", "own", "gfx1030", "OK"),
		check("failing", "own", "gfx1031", "FAILS"),
		check("with a shared directory", "shared", "gfx1030", "OK"),
		check("all in conflict, passing", "conflicting", "gfx1030", "OK"),
		check("all in conflict, failing", "conflicting", "gfx1031", "FAILS"),
	)
}

func growthDepth(ws *workspace, scale int) (*benchmark, error) {
	// The names of the inputs are short, since the path on disk is near Linux's limit.
	check := func(name, nameFormat string, tree func(depth int) installtest.Files, write treeWriter) sizedCommand {
		return func(n int) (*command, error) {
			path, err := ws.cached(fmt.Sprintf(nameFormat, n), func(to string) error { return write(to, tree(n)) })
			return ws.checkGrowing(name, path, "gfx1031", once("FAILS  gfx1031")), err
		}
	}
	return growth("a path 2,000 deep", 2000, scale,
		check("on disk", "d%d", deepLibrary, writeTree),
		check("in a tar", "d%d.tar", deepLibrary, writeTar),
		check("in a zip", "d%d.zip", deepLibrary, writeZip),
		check("a file at each level, on disk", "e%d", fileAtEachLevel, writeTree),
		check("a file at each level, in a tar", "e%d.tar", fileAtEachLevel, writeTar),
	)
}

func deepLibrary(depth int) installtest.Files {
	return installtest.Files{strings.Repeat("d/", depth) + "l.so": gpuLibrary("l.so", "gfx1030")}
}

func fileAtEachLevel(depth int) installtest.Files {
	files := deepLibrary(depth)
	for level := range depth {
		files[strings.Repeat("d/", level)+"a.py"] = []byte(ordinaryStart)
	}
	return files
}

// treeWriter stores files at a path, as a directory or an archive.
type treeWriter func(path string, files installtest.Files) error

func writeTar(path string, files installtest.Files) error {
	return os.WriteFile(path, files.TarBytes(), 0o644)
}

func writeZip(path string, files installtest.Files) error {
	var members []archivetest.Member
	for _, name := range slices.Sorted(maps.Keys(files)) {
		members = append(members, archivetest.File(name, files[name]))
	}
	return os.WriteFile(path, archivetest.Zip(members...), 0o644)
}

func writeTree(dir string, files installtest.Files) error {
	var errs []error
	for name, contents := range files {
		path := filepath.Join(dir, name)
		errs = append(errs, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, contents, 0o644))
	}
	return errors.Join(errs...)
}

// wheelhouse returns a directory of wheels, each with its metadata and the files of its project.
func (ws *workspace) wheelhouse(kind string, count int, files func(project string) installtest.Files) (string, error) {
	return ws.cached(fmt.Sprintf("wheels-%s-%d", kind, count), func(dir string) error {
		err := os.Mkdir(dir, 0o755)
		for i := 0; i < count && err == nil; i++ {
			project := fmt.Sprintf("project%04d", i)
			payload := files(project)
			metadata := installtest.Files{
				"WHEEL":    []byte("Wheel-Version: 1.0\n"),
				"METADATA": []byte("Metadata-Version: 2.1\nName: " + project + "\nVersion: 1.0\n"),
				"RECORD":   []byte(strings.Join(slices.Sorted(maps.Keys(payload)), ",,\n") + ",,\n"),
			}
			all := installtest.Merge(payload, metadata.In(project+"-1.0.dist-info"))
			err = writeZip(filepath.Join(dir, project+"-1.0-py3-none-any.whl"), all)
		}
		return err
	})
}
