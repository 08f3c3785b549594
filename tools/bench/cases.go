package main

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/gfxkit/gfxkit/internal/util/english"
)

// benchCase makes the inputs of a claim, at a multiple of the usual size, and says what to run on them.
type benchCase struct {
	name  string
	setUp func(ws *workspace, scale int) (*benchmark, error)
}

func allCases() []benchCase {
	return []benchCase{
		{"library", library}, {"kernels", kernels}, {"fleet", fleet}, {"wheel", wheel}, {"deb", deb},
		{"llama", llamaRoot}, {"image", image}, {"venv", pythonEnvironment},
		{"detect", detect}, {"spirv", spirv}, {"hipblaslt", hipBLASLt}, {"rocblas", rocBLAS}, {"files", files},
		{"hipblaslt-kernels", hipBLASLtKernels},
		{"run", runLlama}, {"doctor", doctor}, {"explain", explainQuiet}, {"explain-dense", explainDense},
		{"simulate", simulateLaunch}, {"simulate-llama", simulateLlama},
		{"slim", slimLlama}, {"slim-generated", slimGenerated}, {"slim-compressed", slimCompressed},
		{"gpus", growthGPUs}, {"wheels", growthWheels}, {"depth", growthDepth},
	}
}

// What Debian 12's librocsparse holds, by roc-obj-ls and llvm-readelf.
const (
	sparseObjects = 777
	sparseKernels = 88_137
	sparseSpills  = 6
)

func (ws *workspace) gfxkit(name string, want answer, args ...string) *command {
	return &command{name: name, args: argv(args, ws.program("gfxkit")), answer: want}
}

// bulk runs a job of the floor program "bulk", which must read that many items.
func (ws *workspace) bulk(name, job string, items int, paths ...string) *command {
	return &command{name: name, args: argv(paths, ws.program("bulk"), job), answer: once("read %d\n", items)}
}

// shell runs a script on the paths. It fails with the first command that does.
func shell(name string, want answer, script string, paths ...string) *command {
	return &command{name: name, args: argv(paths, "bash", "-eo", "pipefail", "-c", script, "bash"), answer: want}
}

// argv returns the leading words followed by the operands.
func argv(operands []string, leading ...string) []string { return slices.Concat(leading, operands) }

// answersNo expects exit status 1.
func (c *command) answersNo() *command {
	c.status = 1
	return c
}

func (c *command) runOnce() *command {
	c.slow = true
	return c
}

// repeat lists the original file scale times, so that a peer never reads a sparse copy.
func repeat(path string, scale int) []string { return slices.Repeat([]string{path}, scale) }

// checkSparse is a check that needs a search for fixes: librocsparse has gfx1030, and the GPU is a gfx1031.
func (ws *workspace) checkSparse(paths ...string) *command {
	want := once("export HSA_OVERRIDE_GFX_VERSION=10.3.0\n")
	return ws.gfxkit("`check`", want, argv(paths, "check", "--gpu", "RX 6700 XT")...).answersNo()
}

func library(ws *workspace, scale int) (*benchmark, error) {
	original, paths, err := ws.sparseLibraries(scale)
	if err != nil {
		return nil, err
	}
	objects := scale * sparseObjects
	originals := repeat(original, scale)
	listed := answer{"hipv4-amdgcn-amd-amdhsa--", objects}
	b := &benchmark{
		input: "librocsparse, 1.3 GB",
		subjects: []*command{
			ws.gfxkit("`inspect`", once(" %s  ", english.Number(objects)), argv(paths, "inspect")...),
			ws.checkSparse(paths...),
		},
		peers: []*command{
			{name: "`roc-obj-ls`", args: argv(originals, "roc-obj-ls"), answer: listed},
			{
				name:   "`llvm-readobj --offloading`",
				args:   argv(originals, "llvm-readobj-22", "--offloading"),
				answer: listed,
			},
		},
		floor: &command{
			name:   "the headers",
			args:   argv(paths, ws.program("headers")),
			answer: once("read %d\n", objects),
		},
	}
	for _, c := range b.subjects {
		released := *c
		released.name += ", release build"
		released.args = argv(c.args[1:], ws.program("gfxkit-release"))
		b.subjects = append(b.subjects, &released)
	}
	return b, nil
}

func kernels(ws *workspace, scale int) (*benchmark, error) {
	original, paths, err := ws.sparseLibraries(scale)
	// llvm-objdump writes the code objects beside the name that it is given.
	const extractAndRead = `for library; do
		dir=$(mktemp -d); ln -s "$library" "$dir/lib"
		llvm-objdump-22 --offloading "$dir/lib" >/dev/null
		llvm-readelf-22 --notes "$dir"/lib.*amdgcn*
		rm -r "$dir"
	done`
	spills := once("\n%d spill VGPRs", scale*sparseSpills)
	records := answer{`"vgpr_spills"`, scale * sparseKernels}
	notes := answer{".vgpr_spill_count", scale * sparseKernels}
	return &benchmark{
		input: "librocsparse, 88,137 kernels",
		warm:  []string{original},
		subjects: []*command{
			ws.gfxkit("`kernels --spills`", spills, argv(paths, "kernels", "--spills")...),
			ws.gfxkit("`kernels --json`", records, argv(paths, "kernels", "--json")...),
		},
		peers: []*command{
			shell("extract, `llvm-readelf --notes`", notes, extractAndRead, repeat(original, scale)...).runOnce(),
		},
		floor: ws.bulk("the notes", "notes", scale*sparseObjects, paths...),
	}, err
}

func fleet(ws *workspace, scale int) (*benchmark, error) {
	machines := scale * 10_000
	original, err := ws.sparse()
	dir, dirErr := ws.fleet(machines)
	oneScan := ws.checkSparse(original)
	oneScan.name = "one scan"
	want := once(" of %s machines\n", english.Number(machines))
	return &benchmark{
		input: "10,000 machine files",
		subjects: []*command{
			ws.gfxkit("`check --machine`", want, "check", original, "--machine", dir).answersNo(),
		},
		floor:   ws.bulk("read and parse", "json", machines, dir),
		control: oneScan,
	}, cmp.Or(err, dirErr)
}

func wheel(ws *workspace, scale int) (*benchmark, error) {
	path, err := ws.wheel(scale)
	unzip := &command{name: "`unzip -t`", args: []string{"unzip", "-tq", path}, answer: once("No errors detected")}
	return &benchmark{
		input:       "librocsparse in a wheel",
		showsWrites: true,
		warm:        []string{path},
		long:        scale > 1,
		subjects:    []*command{ws.checkSparse(path)},
		peers:       []*command{unzip.runOnce()},
		floor:       ws.bulk("inflate", "unzip", scale+1, path),
	}, err
}

func deb(ws *workspace, scale int) (*benchmark, error) {
	const (
		extract    = `for deb; do dpkg-deb --fsys-tarfile "$deb"; done`
		decompress = `for deb; do ar p "$deb" data.tar.xz | xz -t -T0; done`
	)
	original, path, err := ws.debs(scale)
	originals := repeat(original, scale)
	check := ws.checkSparse(path)
	if scale > 1 {
		check.answer = once("FAILS  the worst verdict of %d installs", scale)
	}
	peer := shell("`dpkg-deb --fsys-tarfile`", answer{}, extract, originals...)
	floor := shell("`xz -t -T0`", answer{}, decompress, originals...)
	peer.slow, floor.slow = scale > 1, scale > 1
	return &benchmark{
		input:       "librocsparse's .deb",
		showsWrites: true,
		warm:        []string{original, path},
		long:        scale > 1,
		subjects:    []*command{check},
		peers:       []*command{peer},
		floor:       floor,
	}, err
}

func detect(ws *workspace, scale int) (*benchmark, error) {
	gpus := scale * 63
	dir, paths, err := ws.topology(scale)
	cat := &command{name: "`cat`", args: argv(paths, "cat"), answer: answer{"gfx_target_version 90402", gpus}}
	return &benchmark{
		input: "KFD tree of 63 GPUs",
		subjects: []*command{
			ws.gfxkit("`detect`", once("\n0-%d ", gpus-1), "detect", "--backend", "kfd", "--machine", dir),
		},
		peers:   []*command{cat},
		floor:   ws.bulk("the files", "whole", len(paths), dir),
		control: ws.gfxkit("start-up", once("gfxkit version"), "--version"),
	}, err
}

func spirv(ws *workspace, scale int) (*benchmark, error) {
	read := func(name string, megabytes int) (*command, string, error) {
		path, err := ws.spirvModule(megabytes)
		want := answer{`"amdgpu-flat-work-group-size"="1,64"`, megabytes * kernelsPerMB}
		return ws.gfxkit(name, want, "attrs", "--top", "0", path), path, err
	}
	whole, path, err := read("`attrs`", scale*100)
	tenth, _, tenthErr := read("a tenth", scale*10)
	return &benchmark{
		input:    "SPIR-V module, 100 MB",
		subjects: []*command{whole},
		floor:    ws.bulk("read it", "whole", 1, path),
		control:  tenth,
	}, cmp.Or(err, tenthErr)
}

func hipBLASLt(ws *workspace, scale int) (*benchmark, error) {
	original, dir, err := ws.hipBLASLt(scale)
	if err != nil {
		return nil, err
	}
	code, err := classifyKernelFiles(original)
	if err != nil {
		return nil, err
	}
	const list = `for bundle; do clang-offload-bundler-22 --list --type=o --input="$bundle"; done`
	total := once(" %s  ", english.Number(scale*(len(code.bundles)+code.bare)))
	listed := answer{"-amdgcn-amd-amdhsa-", scale * len(code.bundles)}
	return &benchmark{
		input:    "hipBLASLt's kernels, 0.7 GB",
		warm:     []string{original},
		subjects: []*command{ws.gfxkit("`inspect`", total, "inspect", dir)},
		peers: []*command{
			shell("`clang-offload-bundler --list`", listed, list, slices.Repeat(code.bundles, scale)...).runOnce(),
		},
		floor: ws.bulk("inflate the tables", "tables", scale*code.compressed, dir),
	}, nil
}

// hipBLASLtKernels has only the usual size. The copies lack their indexes, which a list of kernels reads.
func hipBLASLtKernels(ws *workspace, scale int) (*benchmark, error) {
	dir, _, err := ws.hipBLASLt(1)
	b := &benchmark{input: "hipBLASLt's kernels, 0.7 GB"}
	if scale > 1 {
		return b, err
	}
	b.warm = []string{dir}
	text := ws.gfxkit("`kernels`", once(" kernels in "), "kernels", dir)
	asJSON := ws.gfxkit("`kernels --json`", once(`"problems": []`), "kernels", "--json", dir)
	asCSV := ws.gfxkit("`kernels --csv`", once("path,target,"), "kernels", "--csv", dir)
	manyCores := ws.gfxkit("`kernels --json`, `GOMAXPROCS=16`", asJSON.answer, "kernels", "--json", dir)
	manyCores.args = argv(manyCores.args, "env", "GOMAXPROCS=16")
	b.subjects = []*command{text, asJSON, asCSV, manyCores}
	return b, err
}

func rocBLAS(ws *workspace, scale int) (*benchmark, error) {
	original, dir, err := ws.rocBLAS(scale)
	if err != nil {
		return nil, err
	}
	objects, err := codeObjects(filepath.Join(original, libraryDir, "librocblas.so.4"))
	want := answer{"gfx1030: ROCm can load the GPU code of both parts", scale}
	return &benchmark{
		input:    "rocBLAS, 3.9 GB",
		subjects: []*command{ws.gfxkit("`check`", want, "check", dir, "--gpu", "gfx1030")},
		peers:    []*command{shell("`cat`", answer{}, `find "$@" -type f -exec cat {} +`, repeat(original, scale)...)},
		floor:    ws.bulk("headers and indexes", "tensile", scale*len(objects), dir),
	}, err
}

func files(ws *workspace, scale int) (*benchmark, error) {
	count := scale * 100_000
	dir, err := ws.ordinaryFiles(count)
	return &benchmark{
		input: "100,000 ordinary files",
		warm:  []string{dir},
		subjects: []*command{
			ws.gfxkit("`check`", once("no AMD GPU code was found"), "check", dir, "--gpu", "gfx1030").answersNo(),
		},
		peers: []*command{shell("`find`, `head`", answer{ordinaryStart, count}, readHeads, dir)},
		floor: ws.bulk("the first bytes", "heads", count, dir),
	}, err
}
