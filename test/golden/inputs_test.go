package golden

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func writeFixture(t testing.TB, ts *testscript.TestScript, args []string) {
	if len(args) != 2 || fixtures[args[0]] == nil {
		ts.Fatalf("usage: fixture NAME DIR, with a name from the fixtures table")
	}
	fixtures[args[0]]().WriteIn(t, ts.MkAbs(args[1]))
}

func writeText(t testing.TB, ts *testscript.TestScript, args []string) {
	hiptest.Write(t, ts.MkAbs(args[0]), []byte(strings.Join(args[1:], "\n")+"\n"))
}

func truncateFile(_ testing.TB, ts *testscript.TestScript, args []string) {
	ts.Check(os.Truncate(ts.MkAbs(args[0]), int64(number(ts, args[1]))))
}

func number(ts *testscript.TestScript, text string) int {
	n, err := strconv.Atoi(text)
	ts.Check(err)
	return n
}

// writeBinary writes an ELF library with an offload bundle for the targets. A "+" starts another bundle.
// A file named *.hsaco is a bare code object instead, and one named *.zst a bare bundle compressed with zstd.
//
//	-program, -nvidia      make it an executable, or give it CUDA's section
//	-soname=NAME           set DT_SONAME
//	-needs=NAME,...        set DT_NEEDED
//	-runpath=, -rpath=     set the search path; the default is a RUNPATH of $ORIGIN
//	-defines=, -requires=  define or require a symbol version, such as hip_6.2
//	-kpack=NAME            make it a split binary with two bundles, in ../.kpack/NAME_@GFXARCH@.kpack
//	-tensile               add the string that marks a rocBLAS built with Tensile
//	-code=N, -ccob=N       set the code object version (default 5), or compress the bundles with that format version
//	-label=TEXT            replace the first entry's label
//	-empty                 leave the first entry's code out
//	-poke=OFFSET:BYTE      change one byte of the first entry's code
func writeBinary(t testing.TB, ts *testscript.TestScript, args []string) {
	library := hiptest.Library{RunPath: "$ORIGIN"}
	options := bundleOptions{codeVersion: 5}
	var targets []string
	var suffix string
	for _, arg := range args[1:] {
		switch name, value, _ := strings.Cut(arg, "="); name {
		case "-program":
			library.Program = true
		case "-nvidia":
			library.NVIDIA = true
		case "-soname":
			library.Soname = value
		case "-needs":
			library.Needed = strings.Split(value, ",")
		case "-runpath":
			library.RunPath = value
		case "-rpath":
			library.RPath, library.RunPath = value, ""
		case "-defines":
			library.DefinesHIP = value
		case "-requires":
			library.NeedsHIP = value
		case "-kpack":
			pattern := "../.kpack/" + value + "_@GFXARCH@.kpack"
			library.Kpack = &hiptest.Kpack{KernelName: value, SearchPaths: []string{pattern}, Bundles: 2}
		case "-tensile":
			suffix = "ROCBLAS_TENSILE_LIBPATH\x00"
		case "-code":
			options.codeVersion = number(ts, value)
		case "-ccob":
			options.compression = number(ts, value)
		case "-label":
			options.label = value
		case "-empty":
			options.empty = true
		case "-poke":
			offset, content, _ := strings.Cut(value, ":")
			options.poke = map[int]byte{number(ts, offset): byte(number(ts, content))}
		default:
			targets = append(targets, arg)
		}
	}
	if len(targets) > 0 {
		for group := range strings.SplitSeq(strings.Join(targets, " "), " + ") {
			library.Bundles = append(library.Bundles, options.bundle(strings.Fields(group)))
		}
	}
	data := append(library.Bytes(), suffix...)
	switch filepath.Ext(args[0]) {
	case ".hsaco":
		data = hiptest.CodeObject(targets[0], options.codeVersion)
	case ".zst":
		data = installtest.Zstd(library.Bundles[0])
	}
	hiptest.Write(t, ts.MkAbs(args[0]), data)
}

type bundleOptions struct {
	codeVersion, compression int
	label                    string
	empty                    bool
	poke                     map[int]byte
}

func (o bundleOptions) bundle(targets []string) []byte {
	entries := hiptest.Entries(o.codeVersion, targets...)
	entries[0].Label = cmp.Or(o.label, entries[0].Label)
	for offset, content := range o.poke {
		entries[0].Code[offset] = content
	}
	if o.empty {
		entries[0].Code = nil
	}
	bundle := hiptest.Bundle(entries...)
	if o.compression > 0 {
		return hiptest.Compress(bundle, o.compression)
	}
	return bundle
}

// writeMachine writes a machine file. Each word is a GPU as TARGET or TARGET/ACCESS, an environment variable as
// NAME=VALUE, or "-windows". The target "unknown" is a GPU whose processor is not known.
func writeMachine(t testing.TB, ts *testscript.TestScript, args []string) {
	system, devices, env := "linux", []any{}, map[string]string{}
	for _, word := range args[1:] {
		name, value, isVariable := strings.Cut(word, "=")
		switch {
		case isVariable:
			env[name] = value
		case word == "-windows":
			system = "windows"
		default:
			id, access, _ := strings.Cut(word, "/")
			gpu := map[string]any{"backend": "kfd", "amd": true, "node": len(devices) + 1, "access": access}
			if id != "unknown" {
				gpu["target"] = id
			}
			devices = append(devices, gpu)
		}
	}
	file := map[string]any{"schema": 1, "os": system, "devices": devices, "env": env}
	hiptest.Write(t, ts.MkAbs(args[0]), testenv.Must(json.Marshal(file)))
}

// writeArchive packs a directory as *.tar, *.tgz, *.zip, *.whl, *.deb, or *.oci: a tar file of an OCI image
// with the given environment variables.
func writeArchive(t testing.TB, ts *testscript.TestScript, args []string) {
	members := readMembers(ts, ts.MkAbs(args[1]))
	var data []byte
	switch filepath.Ext(args[0]) {
	case ".tar":
		data = archivetest.Tar(members...)
	case ".tgz":
		data = archivetest.Gzip(archivetest.Tar(members...))
	case ".zip":
		data = archivetest.Zip(members...)
	case ".whl":
		data = archivetest.Wheel(filepath.Base(args[1]), members...)
	case ".deb":
		const header = "%-48s%-10d`\n"
		contents := archivetest.Tar(members...)
		data = fmt.Appendf(nil, "!<arch>\n"+header+"2.0\n", "debian-binary", 4)
		data = fmt.Appendf(data, header+"%s", "data.tar", len(contents), contents)
	case ".oci":
		data = archivetest.Tar(archivetest.Image(args[2:], archivetest.Tar(members...))...)
	default:
		ts.Fatalf("%s has no known suffix", args[0])
	}
	hiptest.Write(t, ts.MkAbs(args[0]), data)
}

func readMembers(ts *testscript.TestScript, dir string) []archivetest.Member {
	var members []archivetest.Member
	files := os.DirFS(dir)
	ts.Check(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		member := archivetest.Member{Name: name}
		if entry.Type() == fs.ModeSymlink {
			member.Symlink, err = fs.ReadLink(files, name)
		} else {
			member.Data, err = fs.ReadFile(files, name)
		}
		members = append(members, member)
		return err
	}))
	return members
}
