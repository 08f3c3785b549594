package slim_test

import (
	"bytes"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

// windowsRuntime stands in for HIP. It prints each bundle that is registered, after its address and length.
const windowsRuntime = `
typedef unsigned long long u64;
void *GetStdHandle(int);
int WriteFile(void *, const void *, unsigned, unsigned *, void *);
static void print(const void *data, u64 size) { unsigned n; WriteFile(GetStdHandle(-11), data, size, &n, 0); }

static u64 length(const char *bundle) {
  if (bundle[0] == 'C') return bundle[4] == 2 ? *(unsigned *)(bundle + 8) : *(u64 *)(bundle + 8);
  u64 end = 0;
  const u64 *entry = (const u64 *)(bundle + 32);
  for (u64 n = *(u64 *)(bundle + 24); n > 0; n--) {
    if (entry[0] + entry[1] > end) end = entry[0] + entry[1];
    entry = (const u64 *)((const char *)(entry + 3) + entry[2]);
  }
  return end;
}

__declspec(dllexport) void *__hipRegisterFatBinary(const char **wrapper) {
  u64 head[2] = {(u64)wrapper[1], length(wrapper[1])};
  print(head, sizeof head);
  print(wrapper[1], head[1]);
  return wrapper;
}
__declspec(dllexport) void __hipRegisterFunction(void) {}
__declspec(dllexport) void __hipUnregisterFatBinary(void) {}
__declspec(dllexport) void __hipPopCallConfiguration(void) {}
__declspec(dllexport) void hipLaunchKernel(void) {}
`

// windowsStart runs the constructors, as a C runtime would. The result comes from a section after the bundles.
const windowsStart = `
typedef void (*constructor)(void);
__attribute__((section(".CRT$XCA"))) const constructor first = 0;
__attribute__((section(".CRT$XCZ"))) const constructor last = 0;
__attribute__((section(".zlate"))) volatile int success = 1;
void ExitProcess(int);
int atexit(constructor function) { return 0; }
int library(void *module, unsigned reason) {
  for (const volatile constructor *c = &first; reason == 1 && c < &last; c++) if (*c) (*c)();
  return success;
}
void program(void) { ExitProcess(!library(0, 1)); }
`

// windowsLoader loads the runtime first, which takes the address that every DLL was linked for.
const windowsLoader = `
void *LoadLibraryA(const char *), ExitProcess(int);
int GetEnvironmentVariableA(const char *, char *, int);
void program(void) {
  char path[1024];
  GetEnvironmentVariableA("DLL", path, sizeof path);
  ExitProcess(!(LoadLibraryA("amdhip64_6.dll") && LoadLibraryA(path)));
}
`

// windowsDir is a directory in which Windows binaries are built.
type windowsDir struct {
	*testing.T
	dir string
}

func (w windowsDir) path(name string) string { return filepath.Join(w.dir, name) }

func (w windowsDir) run(line string, more ...string) string {
	w.Helper()
	words := append(strings.Fields(line), more...)
	return testenv.Run(w, w.dir, words[0], words[1:]...)
}

// build makes the runtime, the loader and the binaries to slim, which are in the directory "old".
func (w windowsDir) build() (names []string) {
	for name, source := range map[string]string{
		"runtime.c": windowsRuntime, "start.c": windowsStart, "loader.c": windowsLoader,
		"kernel32.def": "LIBRARY kernel32.dll\nEXPORTS\nGetStdHandle\nWriteFile\nExitProcess\nLoadLibraryA\n" +
			"GetEnvironmentVariableA\n",
	} {
		hiptest.Write(w, w.path(name), []byte(source))
	}
	w.run("clang-22 -c runtime.c start.c loader.c", hiptest.Windows)
	w.run("llvm-dlltool-22 -m i386:x86-64 -d kernel32.def -l kernel32.lib")
	const link, asProgram = "lld-link-22 /nodefaultlib kernel32.lib ", "/entry:program /subsystem:console"
	w.run(link + "/dll /noentry runtime.o /out:amdhip64_6.dll")
	w.run(link + asProgram + " loader.o /out:loader.exe")

	var objects []string
	for i, flags := range [][]string{nil, {"--offload-compress"}, nil} {
		objects = append(objects, hiptest.Build{
			Targets: []string{"gfx90a", "gfx1030", "gfx1100"}, Flags: append(flags, hiptest.Windows),
			Source: fmt.Sprintf("__global__ void add%[1]d(float *p) { p[0] += %[1]d; }", i+1),
		}.Object(w))
	}
	testenv.Check(os.Mkdir(w.path("old"), 0o755))
	for name, flags := range map[string]string{
		"plain.dll":   "/dll /entry:library",
		"pdb.dll":     "/dll /entry:library /debug /pdb:a.pdb /release /filealign:4096 /merge:.rdata=.zlate",
		"dwarf.dll":   "/dll /entry:library /debug:dwarf",
		"program.exe": asProgram,
		"fixed.exe":   asProgram + " /fixed",
	} {
		w.run(link+flags+" start.o amdhip64_6.lib /out:old/"+name, objects...)
		names = append(names, name)
	}
	w.sign("old/plain.dll", "old/signed.dll")
	return append(names, "signed.dll")
}

// sign makes a signed copy, with a new certificate, and has osslsigncode verify it.
func (w windowsDir) sign(from, to string) {
	key := testenv.Must(rsa.GenerateKey(rand.Reader, 1024))
	template := &x509.Certificate{
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour),
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageCodeSigning},
	}
	template.Subject.CommonName = "a signer"
	certificate := testenv.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))
	hiptest.Write(w, w.path("signer.pem"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
	hiptest.Write(w, w.path("key.der"), x509.MarshalPKCS1PrivateKey(key))
	w.run("osslsigncode sign -certs signer.pem -key key.der -in", from, "-out", to)
	w.run("osslsigncode verify -CAfile signer.pem -in", to)
}

// load starts or loads each binary under Wine. One script does it, as Wine takes seconds to start and to stop.
func (w windowsDir) load(paths []string) {
	dir := "Z:" + w.dir
	script := "@echo off\nZ:\ncd " + dir + "\n"
	for _, path := range paths {
		program := path
		if strings.HasSuffix(path, ".dll") {
			program = "loader.exe"
		}
		const lines = "set DLL=%[1]s\n%[2]s >%[1]s.out\nif not %%errorlevel%%==0 echo %[1]s failed\n"
		script += fmt.Sprintf(lines, path, program)
	}
	toWindows := strings.NewReplacer("/", `\`, "\n", "\r\n")
	hiptest.Write(w, w.path("load.bat"), []byte(toWindows.Replace(script)))
	result := clitest.Wine(w.T, "cmd")(nil, "/c", toWindows.Replace(dir+"/load.bat"))
	if result.Status != 0 || result.Stdout != "" {
		w.Fatalf("got %+v", result)
	}
}

// registered returns what windowsRuntime printed for a binary.
func (w windowsDir) registered(path string) (addresses []uint64, bundles [][]byte) {
	for rest := hiptest.ReadFile(w, w.path(path+".out")); len(rest) > 0; {
		addresses = append(addresses, binary.LittleEndian.Uint64(rest))
		end := 16 + binary.LittleEndian.Uint64(rest[8:])
		bundles, rest = append(bundles, rest[16:end]), rest[end:]
	}
	return addresses, bundles
}

// unbundle returns a bundle's code for gfx1100, and whether it has other GPUs' code, as clang's bundler reads it.
func (w windowsDir) unbundle(bundle []byte) (code []byte, hasOthers bool) {
	const bundler = "clang-offload-bundler-22 --type=o --input=bundle "
	hiptest.Write(w, w.path("bundle"), bundle)
	w.run(bundler + "--unbundle --targets=hipv4-amdgcn-amd-amdhsa--gfx1100 --output=code")
	return hiptest.ReadFile(w, w.path("code")), strings.Count(w.run(bundler+"--list"), "gfx") > 1
}

// expectSameTables compares all that llvm-readobj reads, less what slimming has to change.
func (w windowsDir) expectSameTables(old, slimmed string) {
	const readobj = "llvm-readobj-22 --file-headers --sections --coff-imports --coff-exports --coff-basereloc " +
		"--coff-debug-directory --symbols --unwind"
	changing := regexp.MustCompile(`(?m)^ *(File|SizeOfInitializedData|CheckSum|CertificateTable\w+|RawDataSize|` +
		`PointerTo(RawData|SymbolTable)|Value): .*\n`)
	before, after := w.run(readobj, old), w.run(readobj, slimmed)
	if changing.ReplaceAllString(before, "") != changing.ReplaceAllString(after, "") {
		w.Errorf("llvm-readobj reads\n%s\nwhich was\n%s", after, before)
	}
	for _, field := range []string{"CheckSum", "CertificateTableRVA", "CertificateTableSize"} {
		if !strings.Contains(after, field+": 0x0\n") {
			w.Errorf("%s: %s is not cleared", slimmed, field)
		}
	}
}

// expectCodeView checks the offset by which debuggers find the debug data. llvm-readobj goes by its address.
func (w windowsDir) expectCodeView(name string) {
	directory := w.run("llvm-readobj-22 --coff-debug-directory", name)
	field := regexp.MustCompile(`PointerToRawData: (\w+)`).FindStringSubmatch(directory)[1]
	offset := testenv.Must(strconv.ParseUint(field, 0, 32))
	if !bytes.HasPrefix(hiptest.ReadFile(w, w.path(name))[offset:], []byte("RSDS")) {
		w.Errorf("%s has no CodeView record at offset %d", name, offset)
	}
}

func TestSlimmedWindowsBinariesLoadUnderWine(t *testing.T) {
	testenv.Slow(t)
	t.Parallel()
	w := windowsDir{t, t.TempDir()}
	names := w.build()
	clitest.Run(t, "slim", w.path("old"), "--gpu", "gfx1100", "--output", w.path("new")).Expect(t, 0, "sign")
	w.expectCodeView("new/pdb.dll") // its .rdata follows the bundles
	w.sign("new/signed.dll", "signed-again.dll")

	paths := []string{"old/plain.dll"}
	for _, name := range names {
		paths = append(paths, "new/"+name)
	}
	w.load(paths)

	var want [][]byte
	_, original := w.registered("old/plain.dll")
	for _, bundle := range original {
		code, _ := w.unbundle(bundle)
		want = append(want, code)
	}

	_, first := w.registered("new/plain.dll")
	if len(first) != 3 || len(want) != 3 {
		t.Fatalf("%d bundles are registered, and %d were", len(first), len(want))
	}
	for i, bundle := range first {
		if code, hasOthers := w.unbundle(bundle); hasOthers || !bytes.Equal(code, want[i]) {
			t.Errorf("bundle %d: has other code: %v; its own is the same: %v", i, hasOthers, bytes.Equal(code, want[i]))
		}
	}
	for _, name := range names {
		w.expectSameTables("old/"+name, "new/"+name)
		addresses, bundles := w.registered("new/" + name)
		if !slices.EqualFunc(bundles, first, bytes.Equal) {
			t.Fatalf("%s registers %d other bundles than plain.dll", name, len(bundles))
		}
		if addresses[0]>>28 == 0x180000000>>28 {
			t.Errorf("%s was not relocated: its first bundle is at %#x", name, addresses[0])
		}
	}
}
