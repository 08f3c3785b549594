package main

import (
	"cmp"
	"path/filepath"
	"slices"
	"time"

	"github.com/gfxkit/gfxkit/internal/english"
)

// benchCase makes the inputs of a claim, at a multiple of the usual size, and says what to run on them.
type benchCase struct {
	name  string
	setUp func(l *lab, scale int) (*trial, error)
}

func allCases() []benchCase {
	return []benchCase{
		{"library", library}, {"kernels", kernels}, {"fleet", fleet}, {"wheel", wheel}, {"deb", deb},
		{"detect", detect}, {"spirv", spirv}, {"hipblaslt", hipBLASLt}, {"rocblas", rocBLAS}, {"files", files},
	}
}

// What Debian 12's librocsparse holds, by roc-obj-ls and llvm-readelf.
const (
	sparseObjects = 777
	sparseKernels = 88_137
	sparseSpills  = 6
)

func (l *lab) gfxkit(name string, want answer, args ...string) *command {
	return &command{name: name, args: slices.Concat([]string{l.program("gfxkit")}, args), answer: want}
}

func (l *lab) bulk(name, job string, items int, paths ...string) *command {
	return &command{name: name, args: slices.Concat([]string{l.program("bulk"), job}, paths), answer: once("read %d\n", items)}
}

// shell runs a script on the paths. It fails with the first command that does.
func shell(name string, want answer, script string, paths ...string) *command {
	return &command{name: name, args: slices.Concat([]string{"bash", "-eo", "pipefail", "-c", script, "bash"}, paths), answer: want}
}

func (c *command) with(goals ...goal) *command { c.goals = goals; return c }
func (c *command) exits(status int) *command   { c.status = status; return c }
func (c *command) runOnce() *command           { c.slow = true; return c }

// repeat gives a peer the original again and again, so that it never meets the holes of a copy.
func repeat(path string, scale int) []string { return slices.Repeat([]string{path}, scale) }

// checkSparse is the verdict that needs a search for fixes: the library has gfx1030, and the GPU is a gfx1031.
func (l *lab) checkSparse(paths ...string) *command {
	return l.gfxkit("`check`", once("export HSA_OVERRIDE_GFX_VERSION=10.3.0\n"), slices.Concat([]string{"check", "--gpu", "RX 6700 XT"}, paths)...).exits(1)
}

func library(l *lab, scale int) (*trial, error) {
	original, paths, err := l.sparseLibraries(scale)
	if err != nil {
		return nil, err
	}
	listed := answer{"hipv4-amdgcn-amd-amdhsa--", scale * sparseObjects}
	t := &trial{
		input: "librocsparse, 1.3 GB",
		subjects: []*command{
			l.gfxkit("`inspect`", once(" %s  ", english.Number(scale*sparseObjects)), slices.Concat([]string{"inspect"}, paths)...).
				with(faster(30), under(40), faster(50), withinTwiceFloor()),
			l.checkSparse(paths...).with(faster(30), under(40)),
		},
		peers: []*command{
			{name: "`roc-obj-ls`", args: slices.Concat([]string{"roc-obj-ls"}, repeat(original, scale)), answer: listed},
			{name: "`llvm-readobj --offloading`", args: slices.Concat([]string{"llvm-readobj-22", "--offloading"}, repeat(original, scale)), answer: listed},
		},
		floor: &command{name: "the headers", args: slices.Concat([]string{l.program("headers")}, paths), answer: once("read %d\n", scale*sparseObjects)},
	}
	for _, c := range t.subjects {
		released := *c
		released.name += ", release build"
		released.args = slices.Concat([]string{l.program("gfxkit-release")}, c.args[1:])
		t.subjects = append(t.subjects, &released)
	}
	return t, nil
}

func kernels(l *lab, scale int) (*trial, error) {
	original, paths, err := l.sparseLibraries(scale)
	// llvm-objdump writes the code objects beside the name that it is given.
	const extractAndRead = `for library; do
		dir=$(mktemp -d); ln -s "$library" "$dir/lib"
		llvm-objdump-22 --offloading "$dir/lib" >/dev/null
		llvm-readelf-22 --notes "$dir"/lib.*amdgcn*
		rm -r "$dir"
	done`
	return &trial{
		input: "librocsparse, 88,137 kernels", warm: []string{original},
		subjects: []*command{
			l.gfxkit("`kernels --spills`", once("\n%d spill VGPRs", scale*sparseSpills), slices.Concat([]string{"kernels", "--spills"}, paths)...).
				with(faster(20), under(250)),
			l.gfxkit("`kernels --json`", answer{`"vgpr_spills"`, scale * sparseKernels}, slices.Concat([]string{"kernels", "--json"}, paths)...).
				with(faster(6), under(250)),
		},
		peers: []*command{
			shell("extract, `llvm-readelf --notes`", answer{".vgpr_spill_count", scale * sparseKernels}, extractAndRead, repeat(original, scale)...).runOnce(),
		},
		floor: l.bulk("the notes", "notes", scale*sparseObjects, paths...),
	}, err
}

func fleet(l *lab, scale int) (*trial, error) {
	machines := scale * 10_000
	original, err := l.sparse()
	dir, dirErr := l.fleet(machines)
	oneScan := l.checkSparse(original)
	oneScan.name = "one scan"
	return &trial{
		input: "10,000 machine files",
		subjects: []*command{
			l.gfxkit("`check --machine`", once(" of %s machines\n", english.Number(machines)), "check", original, "--machine", dir).exits(1).
				with(within("2× (scan + floor)", func(t *trial) time.Duration { return 2 * (t.base.median() + t.floor.median()) }), under(200)),
		},
		floor: l.bulk("read and parse", "json", machines, dir), base: oneScan,
	}, cmp.Or(err, dirErr)
}

func wheel(l *lab, scale int) (*trial, error) {
	path, err := l.wheel(scale)
	return &trial{
		input: "librocsparse in a wheel", warm: []string{path}, long: scale > 1,
		subjects: []*command{l.checkSparse(path).with(faster(2), under(300))},
		peers:    []*command{{name: "`unzip -t`", args: []string{"unzip", "-tq", path}, answer: once("No errors detected"), slow: true}},
		floor:    l.bulk("inflate", "unzip", scale+1, path),
	}, err
}

func deb(l *lab, scale int) (*trial, error) {
	original, path, err := l.debs(scale)
	check := l.checkSparse(path).with(withinTwicePeer(), under(300))
	if scale > 1 {
		check.answer = once("FAILS  the worst of %d installs", scale)
	}
	return &trial{
		input: "librocsparse's .deb", warm: []string{original, path}, long: scale > 1,
		subjects: []*command{check},
		peers:    []*command{shell("`dpkg-deb --fsys-tarfile`", answer{}, `for deb; do dpkg-deb --fsys-tarfile "$deb"; done`, repeat(original, scale)...).runOnce()},
		floor:    shell("`xz -t -T0`", answer{}, `for deb; do ar p "$deb" data.tar.xz | xz -t -T0; done`, repeat(original, scale)...).runOnce(),
	}, err
}

func detect(l *lab, scale int) (*trial, error) {
	const gpus = 63
	dir, paths, err := l.topology(scale)
	return &trial{
		input: "KFD tree of 63 GPUs",
		subjects: []*command{
			l.gfxkit("`detect`", once("\n0-%d ", scale*gpus-1), "detect", "--backend", "kfd", "--machine", dir).
				with(within("2× the peer + start-up", func(t *trial) time.Duration { return 2*t.fastestPeer() + t.base.median() })),
		},
		peers: []*command{{name: "`cat`", args: slices.Concat([]string{"cat"}, paths), answer: answer{"gfx_target_version 90402", scale * gpus}}},
		floor: l.bulk("the files", "whole", len(paths), dir),
		base:  l.gfxkit("start-up", once("gfxkit version"), "--version"),
	}, err
}

func spirv(l *lab, scale int) (*trial, error) {
	read := func(name string, megabytes int) (*command, string, error) {
		path, err := l.spirvModule(megabytes)
		return l.gfxkit(name, answer{`"amdgpu-flat-work-group-size"="1,64"`, megabytes * kernelsPerMB}, "attrs", "--top", "0", path), path, err
	}
	whole, path, err := read("`attrs`", scale*100)
	tenth, _, tenthErr := read("a tenth", scale*10)
	return &trial{
		input:    "SPIR-V module, 100 MB",
		subjects: []*command{whole.with(proportional()...)},
		floor:    l.bulk("read it", "whole", 1, path), base: tenth,
	}, cmp.Or(err, tenthErr)
}

func hipBLASLt(l *lab, scale int) (*trial, error) {
	original, dir, err := l.hipBLASLt(scale)
	if err != nil {
		return nil, err
	}
	code, err := surveyKernelFiles(original)
	if err != nil {
		return nil, err
	}
	const list = `for bundle; do clang-offload-bundler-22 --list --type=o --input="$bundle"; done`
	return &trial{
		input: "hipBLASLt's kernels, 0.7 GB", warm: []string{original},
		subjects: []*command{
			l.gfxkit("`inspect`", once(" %s  ", english.Number(scale*(len(code.bundles)+code.bare))), "inspect", dir).with(faster(100), under(200)),
		},
		peers: []*command{
			shell("`clang-offload-bundler --list`", answer{"-amdgcn-amd-amdhsa-", scale * len(code.bundles)}, list, slices.Repeat(code.bundles, scale)...).runOnce(),
		},
		floor: l.bulk("inflate the tables", "tables", scale*code.compressed, dir),
	}, nil
}

func rocBLAS(l *lab, scale int) (*trial, error) {
	original, dir, err := l.rocBLAS(scale)
	if err != nil {
		return nil, err
	}
	objects, err := codeObjects(filepath.Join(original, libraryDir, "librocblas.so.4"))
	return &trial{
		input: "rocBLAS, 3.9 GB",
		subjects: []*command{
			l.gfxkit("`check`", answer{"gfx1030: both parts have code", scale}, "check", dir, "--gpu", "gfx1030").with(faster(4), under(200)),
		},
		peers: []*command{shell("`cat`", answer{}, `find "$@" -type f -exec cat {} +`, repeat(original, scale)...)},
		floor: l.bulk("headers and indexes", "tensile", scale*len(objects), dir),
	}, err
}

func files(l *lab, scale int) (*trial, error) {
	count := scale * 100_000
	dir, err := l.ordinaryFiles(count)
	return &trial{
		input: "100,000 ordinary files", warm: []string{dir},
		subjects: []*command{
			l.gfxkit("`check`", once("no AMD GPU code was found"), "check", dir, "--gpu", "gfx1030").exits(1).with(withinTwicePeer(), under(200)),
		},
		peers: []*command{shell("`find`, `head`", answer{ordinaryStart, count}, `find "$1" -type f -exec head -qc 64 {} +`, dir)},
		floor: l.bulk("the first bytes", "heads", count, dir),
	}, err
}
