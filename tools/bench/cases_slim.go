package main

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/tools/bench/fatbin"
)

const keptGPU = "gfx1100"

// slim copies a path for keptGPU, and must rewrite that many libraries.
func (ws *workspace) slim(path string, libraries int) *command {
	// The copy goes beside the inputs, since the temporary directory may be in memory.
	copied := filepath.Join(ws.cache, "slim-output")
	c := ws.gfxkit("`slim --output`", answer{`"action": "rewrite"`, libraries},
		"slim", path, "--gpu", keptGPU, "--output", copied, "--json")
	c.creates = copied
	return c
}

func (ws *workspace) slimBesideCopy(input, dir string, libraries int) *benchmark {
	slim := ws.slim(dir, libraries)
	return &benchmark{
		input:    input,
		subjects: []*command{slim},
		peers:    []*command{{name: "`cp -a`", args: []string{"cp", "-a", dir, slim.creates}, creates: slim.creates}},
	}
}

// slimLlama slims Debian's llama.cpp, in which ggml's back end and rocBLAS have bundles.
func slimLlama(ws *workspace, scale int) (*benchmark, error) {
	dir, err := fetchLlama()
	if err == nil && scale > 1 {
		dir, err = ws.copies("llama", dir, scale, llamaHoles)
	}
	b := ws.slimBesideCopy("llama.cpp's root, 5.4 GB", dir, 2*scale)
	if scale > 1 { // cp keeps holes, so it would have little to do
		b.peers[0].args, b.peers[0].slow = nil, true
	}
	return b, err
}

// llamaHoles leaves out machine code, and the indexes of other GPUs. slim still writes all that it keeps.
func llamaHoles(file *os.File, size int64) ([]fatbin.Range, error) {
	const largeLibrary = 10e6
	switch name := filepath.Base(file.Name()); {
	case strings.HasPrefix(name, "librocblas.so"), name == "libggml-hip.so":
		holes, err := fatbin.CodeObjects(file)
		return afterFirstPage(holes...), err
	case strings.Contains(name, "gfx") && !strings.HasSuffix(name, keptGPU+".dat"):
		return afterFirstPage(fatbin.Range{Size: size}), nil
	case strings.Contains(name, ".so") && size > largeLibrary:
		text, err := fatbin.Section(file, 0, ".text")
		return []fatbin.Range{text}, err
	}
	return nil, nil
}

// slimGenerated is small enough for cp to copy ten times as much.
func slimGenerated(ws *workspace, scale int) (*benchmark, error) {
	const librariesPerScale = 4
	libraries := librariesPerScale * scale
	dir, err := ws.cached("libraries-"+strconv.Itoa(libraries), func(dir string) error {
		err := os.Mkdir(dir, 0o755)
		contents := generateLibrary()
		for i := range libraries {
			err = cmp.Or(err, os.WriteFile(filepath.Join(dir, "lib"+copyName(i)+".so"), contents, 0o755))
		}
		return err
	})
	return ws.slimBesideCopy("4 generated libraries, 0.5 GB", dir, libraries), err
}

// generateLibrary returns a library of 25 plain bundles, each with half a megabyte for each of ten GPUs.
func generateLibrary() []byte {
	const bundles, codeSize = 25, 500_000
	random := rand.NewChaCha8([32]byte{})
	var library hiptest.Library
	for range bundles {
		entries := hiptest.Entries(5,
			"gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx1010", "gfx1030", keptGPU, "gfx1151", "gfx1201")
		for i := range entries {
			code := make([]byte, codeSize)
			_, _ = random.Read(code) // it cannot fail
			copy(code, entries[i].Code)
			entries[i].Code = code
		}
		library.Bundles = append(library.Bundles, hiptest.Bundle(entries...))
	}
	return library.Bytes()
}

// slimCompressed slims the rocBLAS library of ROCm 7.2, whose bundles it has to decompress and compress again.
func slimCompressed(ws *workspace, scale int) (*benchmark, error) {
	root, err := fetch("package", "experimental", "librocblas5")
	if err != nil {
		return nil, err
	}
	library, err := filepath.EvalSymlinks(filepath.Join(root, libraryDir, "librocblas.so.5"))
	if err != nil {
		return nil, err
	}
	dir, err := ws.copies("rocblas-compressed", library, scale, noHoles)
	slim := ws.slim(dir, scale)
	oneCore := &command{name: "on one core", args: argv(slim.args, "env", "GOMAXPROCS=1"), creates: slim.creates}
	return &benchmark{
		input:    "librocblas 7.2, compressed, 0.2 GB",
		subjects: []*command{slim},
		control:  oneCore.runOnce(),
		long:     scale > 1,
		warm:     []string{dir},
	}, err
}
