package filescan_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gfxkit/gfxkit/internal/filescan"
	"github.com/gfxkit/gfxkit/internal/testutil/archivetest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

const sector, page = 512, 4096

// visibleFacts leaves out what doc.go says that zeros can change unnoticed: the ends of two strings.
func visibleFacts(f *filescan.File) *filescan.File {
	if f.Host != nil {
		f.Host.Soname = f.Host.Soname[:min(len(f.Host.Soname), 1)]
		f.Host.RunPath = f.Host.RunPath[:min(len(f.Host.RunPath), 1)]
		for i, dir := range f.Host.RunPath {
			f.Host.RunPath[i] = dir[:min(len(dir), 1)]
		}
	}
	return f
}

func hasError(f *filescan.File) bool {
	if f.Kpack != nil {
		for _, bundle := range f.Kpack.Bundles {
			for _, entry := range bundle.Entries {
				if entry.Damage != "" {
					return true
				}
			}
		}
	}
	return f.Err != nil
}

func readAsScanDoes(name string, data []byte) *filescan.File {
	switch head := data[:min(len(data), filescan.HeadSize)]; {
	case filescan.IsRelevant(name, head):
		return readBytes(name, data, everything())
	case filescan.MayHaveLostStart(head):
		return &filescan.File{Err: filescan.CheckLostStart(bytes.NewReader(data), int64(len(data)))}
	}
	return &filescan.File{}
}

// checkEveryPage zeroes a sector, a page and the rest of a file, from every step'th byte.
// A container's pages can start anywhere in a member, also before its start.
func checkEveryPage(t *testing.T, name string, data []byte, step int) {
	t.Helper()
	want := visibleFacts(readBytes(name, data, everything()))
	if hasError(want) {
		t.Fatalf("%s: %v", name, want.Err)
	}
	data = slices.Clone(data)
	for _, c := range []struct{ length, first, step int }{
		{sector, step - sector, step}, {page, sector - page, sector}, {len(data), sector, sector / 4},
	} {
		for at := c.first; at < len(data); at += c.step {
			region := data[max(at, 0):min(at+c.length, len(data))]
			saved := slices.Clone(region)
			clear(region)
			got := readAsScanDoes(name, data)
			if !hasError(got) && !reflect.DeepEqual(visibleFacts(got), want) {
				t.Errorf("%s with %d zeros at %d gives no error:\n%s",
					name, c.length, at, cmp.Diff(want, got, cmpopts.IgnoreUnexported(filescan.Host{})))
				return
			}
			copy(region, saved)
		}
	}
}

func TestZerosChangeNoFactOfASampleUnnoticed(t *testing.T) {
	files := samples(t)
	bundle := hiptest.BundleFor("gfx1030", "gfx1100")
	bundles := [][]byte{hiptest.Compress(bundle, 2), bundle, hiptest.Compress(bundle, 3)}
	files["/bin/program"] = hiptest.Library{
		Bundles: bundles, Needed: []string{"libamdhip64.so.6", "libc.so.6"}, RunPath: "$ORIGIN", NeedsHIP: "hip_6.0",
		Program: true, Machine: elf.EM_X86_64,
	}.Bytes()
	files["libsplit.so"] = hiptest.Library{
		Kpack: &hiptest.Kpack{KernelName: "libsplit.so", SearchPaths: []string{"a.kpack"}, Bundles: 100},
	}.Bytes()
	files["main.exe"] = hiptest.DLL{
		Bundles: bundles, Imports: []string{"amdhip64_6.dll", "rocblas.dll"}, Program: true,
	}.Bytes()
	for name, data := range files {
		checkEveryPage(t, name, data, 16)
	}
}

func TestZerosChangeNoFactOfASideFileUnnoticed(t *testing.T) {
	var stems []string
	keys := map[string][]string{}
	for i := range 40 {
		stems = append(stems, fmt.Sprint("TensileLibrary_Type_", i))
		keys[fmt.Sprint("libx.so#", i)] = []string{"gfx1100"}
	}
	oneSource := make([]bool, 200)
	oneSource[100] = true
	index, filler := installtest.TensileIndex(stems...), installtest.TensileTable(oneSource...)
	processor := []byte("\xa9Processor\xa5value\xa7gfx1100")
	for name, data := range map[string][]byte{
		"TensileLibrary_lazy_gfx1100.dat":      index,
		"TensileLibrary_lazy_gfx1100.dat.zlib": installtest.Zlib(index),
		"TensileLibrary_lazy_gfx1100.yaml":     []byte("library:\n" + strings.Join(stems, "\n") + "\n...\n"),
		"TensileLibrary_Type_SS_gfx1100.dat":   filler,
		"TensileLibrary.dat":                   slices.Concat(filler, processor, filler),
		"hipblasltExtOpLibrary.dat":            slices.Concat(filler, []byte("extop_gfx1100.co"), filler),
		"a.kpack":                              installtest.Kpack(keys),
		"a_gfx1100.fatbin.zst":                 installtest.Zstd(readTestdata(t, "sample.hsaco")),
		"/opt/rocm/.info/version":              []byte("6.3.3-60303\n"),
	} {
		checkEveryPage(t, name, data, 8)
	}
}

func TestZerosChangeNoFactOfALinkedFileUnnoticed(t *testing.T) {
	w := newToolDir(t)
	// Enough kernels for compressed data of several pages.
	var source strings.Builder
	random := rand.New(rand.NewPCG(1, 1))
	for range 40 {
		fmt.Fprintf(&source, "__global__ void k%x(int *p) { p[%d] *= %d; }\n",
			random.Uint64(), random.IntN(99), random.Int32())
	}
	large := hiptest.Build{
		Targets: []string{"gfx90a", "gfx1100"}, Flags: []string{"--offload-compress"}, Source: source.String(),
	}
	objects := []string{large.Object(t), build().Object(t), "libamdhip64.so.6"}
	w.write("hip.c", "void __hipRegisterFatBinary(void) {} void hipLaunchKernel(void) {}")
	w.write("hip.map", "hip_4.2 { __hip*; }; hip_6.2 { hip*; } hip_4.2;")
	w.write("main.c", "int main(void) { return 0; }")
	w.run("gcc -shared -fPIC hip.c -Wl,--version-script=hip.map,-soname,libamdhip64.so.6 -o libamdhip64.so.6")
	const library = " -shared -Wl,-rpath,$ORIGIN/../lib,-soname,libx.so.1"
	w.run("gcc -o libbfd.so"+library, objects...)
	w.run("gcc -fuse-ld=gold -o libgold.so"+library, objects...)
	w.run("clang-22 -fuse-ld=lld -o liblld.so"+library, objects...)
	w.run("gcc -o program main.c -Wl,--unresolved-symbols=ignore-all", objects...)
	w.run("patchelf --add-needed librocblas.so.4 --output patched program")
	for _, name := range []string{"libamdhip64.so.6", "libbfd.so", "libgold.so", "liblld.so", "program", "patched"} {
		checkEveryPage(t, name, hiptest.ReadFile(t, filepath.Join(w.dir, name)), 64)
	}

	// Without sections, the wrappers are the last bytes of the file.
	w.run("llvm-objcopy-22 --strip-sections libbfd.so libbare.so")
	data := hiptest.ReadFile(t, filepath.Join(w.dir, "libbare.so"))
	clear(data[bytes.LastIndex(data, []byte("FPIH")):])
	expectCode(t, readValid(t, data), w.read("libbfd.so").Loading, outline(w.read("libbfd.so")))
}

func TestZerosInPlaceOfTheRestOfAFileAreAnError(t *testing.T) {
	files := map[string][]byte{"bundle.co": hiptest.ReadFile(t, build().Bundle(t))}
	for _, c := range committedFiles {
		files[c.name] = readTestdata(t, c.name)
	}
	for name, whole := range files {
		for at := 0; at <= len(whole)-sector; at += sector / 4 {
			data := slices.Clone(whole)
			clear(data[at:])
			if readBytes(name, data, only("gfx1030")).Err == nil {
				t.Fatalf("%s with zeros from byte %d of %d gives no error", name, at, len(data))
			}
		}
	}
}

func TestZerosThatToolsLeaveAreNoError(t *testing.T) {
	w := newToolDir(t)
	w.write("empty.c", "int empty;")
	// CMake removes or shortens a search path in this way.
	long := "/" + strings.Repeat("x", 2*sector)
	for _, linker := range []string{"gcc", "gcc -fuse-ld=gold", "clang-22 -fuse-ld=lld"} {
		for _, flags := range []string{"", " -nostdlib -Wl,--no-as-needed -lc"} {
			w.run(linker + " -shared -fPIC empty.c -o lib.so -Wl,-soname,plain,-rpath," + long + flags)
			data := hiptest.ReadFile(t, filepath.Join(w.dir, "lib.so"))
			for _, short := range []string{"", "$ORIGIN"} {
				padded := append([]byte(short), make([]byte, len(long)-len(short))...)
				if host := readValid(t, bytes.Replace(data, []byte(long), padded, 1)).Host; host.Soname != "plain" {
					t.Errorf("%s%s: got %+v", linker, flags, host)
				}
			}
		}
	}
	padded := hiptest.BundleFor("gfx1030")
	readValid(t, append(padded, make([]byte, page-len(padded)%page)...))

	noise := make([]byte, 3*page)
	testenv.Must(rand.NewChaCha8([32]byte{}).Read(noise[page:]))
	for name, data := range map[string][]byte{
		"weights.bin": noise, "disk.img": noise, "log/lastlog": make([]byte, page),
		"/bin/empty": nil, "placeholder.exe": nil,
		"._main.exe": append([]byte("\x00\x05\x16\x07"), noise...),
	} {
		if f := readAsScanDoes(name, data); f.Err != nil {
			t.Errorf("%s: %v", name, f.Err)
		}
	}
}

// The bundler aligns an empty entry too, so a bundle whose host comes last ends with padding.
func TestPaddingBeforeAnEmptyLastEntryIsNoError(t *testing.T) {
	w := newToolDir(t)
	w.write("code", string(readTestdata(t, "sample.hsaco")))
	w.write("host", "")
	const targets = " --targets=hipv4-amdgcn-amd-amdhsa--gfx1030,host-x86_64-unknown-linux-gnu-"
	for _, alignment := range []int{256, 1024, 2048, 16 * page} {
		w.run(fmt.Sprint("clang-offload-bundler-22 --type=o --input=code --input=host --output=a.hipfb"+targets,
			" --bundle-align=", alignment))
		data := hiptest.ReadFile(t, filepath.Join(w.dir, "a.hipfb"))
		if err := readBytes("a.hipfb", data, everything()).Err; err != nil {
			t.Errorf("aligned to %d: %v", alignment, err)
		}
		clear(data[len(bytes.TrimRight(data, "\x00"))-sector:])
		if readBytes("a.hipfb", data, everything()).Err == nil {
			t.Errorf("aligned to %d: zeros in place of the end of the code give no error", alignment)
		}
	}
}

func TestAnArchiveInAStaticLibraryIsAnError(t *testing.T) {
	w := newToolDir(t)
	library := archivetest.File("libx.so", readTestdata(t, "libsample.so"))
	w.write("app.tgz", string(archivetest.Gzip(archivetest.Tar(library))))
	w.run("ar rc lib.a app.tgz")
	err := readBytes("lib.a", hiptest.ReadFile(t, filepath.Join(w.dir, "lib.a")), everything()).Err
	if err == nil || !strings.Contains(err.Error(), "member app.tgz") {
		t.Errorf("got %v", err)
	}
}
