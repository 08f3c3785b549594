package main

import (
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
)

// readHeads is the peer for a directory tree: the least that finding its binaries takes with standard tools.
const readHeads = `find "$1" -type f -exec head -qc 64 {} +`

// checkTree checks a directory that was built for gfx1030 on a gfx1031, beside reading the start of each file.
func (ws *workspace) checkTree(input, dir string) (*benchmark, error) {
	count := 0
	err := filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			count++
		}
		return err
	})
	return &benchmark{
		input:    input,
		subjects: []*command{ws.checkSparse(dir)},
		peers:    []*command{shell("`find`, `head`", answer{}, readHeads, dir)},
		floor:    ws.bulk("first bytes", "heads", count, dir),
	}, err
}

func llamaRoot(ws *workspace, scale int) (*benchmark, error) {
	if scale != 1 {
		return nil, errUsualSizeOnly
	}
	root, err := fetchLlama()
	if err != nil {
		return nil, err
	}
	return ws.checkTree("llama.cpp's root, 5.4 GB", root)
}

func pythonEnvironment(ws *workspace, scale int) (*benchmark, error) {
	if scale != 1 {
		return nil, errUsualSizeOnly
	}
	dir, err := ws.cached("venv", writeEnvironment)
	if err != nil {
		return nil, err
	}
	return ws.checkTree("Python environment, 60,000 files, 10 GB", dir)
}

// writeEnvironment makes a virtual environment whose torch bundles Debian's ROCm libraries, beside 150 other packages.
func writeEnvironment(dir string) error {
	const packages, modulesEach, torchLib = 150, 195, "lib/python3.12/site-packages/torch/lib"
	linked := []string{"libamdhip64.so.6", "librocblas.so.4", "librocsolver.so.0", "librocsparse.so.1", "libmagma.so.2"}
	torch := installtest.Library("libtorch_hip.so", linked, "gfx1030", "gfx1100")
	torch.RPath, torch.Machine = "$ORIGIN", elf.EM_X86_64
	all := []installtest.Files{pythonPackage("torch", modulesEach), {
		"torch/version.py":          []byte("__version__ = '2.8.0+rocm6.4'\nhip = '6.4.43482'\n"),
		"torch/lib/libtorch_hip.so": torch.Bytes(),
	}}
	for i := range packages {
		all = append(all, pythonPackage(fmt.Sprintf("project%03d", i), modulesEach))
	}
	errs := []error{writeTree(dir, installtest.Venv(all...))}
	llama, err := fetchLlama()
	errs = append(errs, err, linkTree(filepath.Join(llama, libraryDir), filepath.Join(dir, torchLib)))
	for _, name := range []string{"librocsolver0", "librocsparse1", "libhipsparse1", "libmagma2-rocm"} {
		root, err := fetch("package", "sid", name)
		errs = append(errs, err, linkTree(filepath.Join(root, libraryDir), filepath.Join(dir, torchLib)))
	}
	return errors.Join(errs...)
}

// pythonPackage returns an installed package: modules with their byte code, two extensions, and its metadata.
func pythonPackage(name string, modules int) installtest.Files {
	const perDir = 15
	source := []byte(ordinaryStart + strings.Repeat("value = compute(value)\n", 150))
	files := installtest.Files{name + "/__init__.py": source}
	for i := range modules {
		dir := fmt.Sprintf("%s/part%d/", name, i/perDir)
		files[fmt.Sprintf("%smodule%d.py", dir, i)] = source
		files[fmt.Sprintf("%s__pycache__/module%d.cpython-312.pyc", dir, i)] = append([]byte("\xcb\r\r\n"), source...)
	}
	for _, extension := range []string{"_core", "_fast"} {
		files[name+"/"+extension+".cpython-312-x86_64-linux-gnu.so"] = installtest.Beside("", []string{"libc.so.6"})
	}
	metadata := installtest.Files{
		"INSTALLER": []byte("pip\n"),
		"METADATA":  []byte("Metadata-Version: 2.1\nName: " + name + "\nVersion: 1.0\n"),
		"RECORD":    []byte(strings.Join(slices.Sorted(maps.Keys(files)), ",,\n") + ",,\n"),
	}
	return installtest.Merge(files, metadata.In(name+"-1.0.dist-info"))
}

// linkTree adds hard links to all that is in one directory to another.
func linkTree(from, to string) error {
	_, err := output(exec.Command("cp", "-al", from+"/.", to))
	return err
}

// imageLayers are the operands of tar for each layer, as a shell reads them: the system, rocBLAS, its kernels and ggml.
var imageLayers = []string{
	"--exclude='librocblas.so*' --exclude=rocblas --exclude=ggml .",
	libraryDir + "/librocblas.so*",
	libraryDir + "/rocblas",
	libraryDir + "/ggml",
}

func image(ws *workspace, scale int) (*benchmark, error) {
	if scale != 1 {
		return nil, errUsualSizeOnly
	}
	const testEach = `find "$1" -type f -size +1M | xargs -P "$(nproc)" -n 1 gzip -t`
	dir, err := ws.cached("image", writeImage)
	return &benchmark{
		input:       "llama.cpp's root in 4 layers",
		showsWrites: true,
		warm:        []string{dir},
		subjects:    []*command{ws.checkSparse(dir)},
		peers:       []*command{shell("`gzip -t`", answer{}, testEach, dir).runOnce()},
		floor:       ws.bulk("inflate", "gunzip", len(imageLayers), dir),
		control:     ws.bulk("with SHA-256", "verify", len(imageLayers), dir),
	}, err
}

// writeImage makes an OCI layout of llama.cpp's root.
func writeImage(dir string) error {
	root, err := fetchLlama()
	if err != nil {
		return err
	}
	script := `umoci init --layout "$1"; umoci new --image "$1:latest"; `
	for _, operands := range imageLayers {
		script += `tar --create ` + operands + ` | umoci raw add-layer --image "$1:latest" /dev/stdin; `
	}
	build := exec.Command("bash", "-eo", "pipefail", "-c", script, "bash", dir)
	build.Dir = root
	_, err = output(build)
	return err
}
