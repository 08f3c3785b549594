package kernels_test

import (
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/internal/testutil/clitest"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func TestFileIsTheRealFile(t *testing.T) {
	files := installtest.Files{}
	for _, gpu := range []string{"gfx1030", "gfx1100"} {
		code := hiptest.ReadFile(t, hiptest.Build{Targets: []string{gpu}}.CodeObject(t))
		files["app/0000_"+gpu+".co"] = code
		files["rocblas/library/Kernels.so-000-"+gpu+".hsaco"] = code
	}
	files["rocblas/library/TensileLibrary_lazy_gfx1030.dat"] = installtest.TensileIndex()
	dir, archive := files.Write(t), files.Tar(t)
	for root, prefix := range map[string]string{dir: dir + "/", archive: archive + "!"} {
		saved := clitest.Run(t, "kernels", "--json", root)
		saved.Expect(t, 0)
		table := testenv.Must(csv.NewReader(strings.NewReader(clitest.Run(t, "kernels", "--csv", root).Stdout)).ReadAll())
		var got []string
		for i, k := range clitest.Decode[struct {
			Kernels []struct{ Path, File, Target string }
		}](t, saved).Kernels {
			name := strings.TrimPrefix(k.File, prefix)
			if files[name] == nil || !strings.Contains(name, k.Target) || k.Path == k.File {
				t.Errorf("got %+v", k)
			}
			if row := table[1+i]; row[len(row)-1] != k.File {
				t.Errorf("the CSV has %q for %s", row, k.File)
			}
			clitest.Run(t, "kernels", "-v", root).Expect(t, 0, k.Target+" in "+k.File)
			clitest.Run(t, "kernels", k.File).Expect(t, 0, "1 kernel in ", k.Target)
			got = append(got, name)
		}
		if slices.Sort(got); len(slices.Compact(got)) != 4 {
			t.Errorf("got %q", got)
		}
		withoutFile := regexp.MustCompile(`"file":"[^"]*",`).ReplaceAllString(saved.Stdout, "")
		if withoutFile == saved.Stdout {
			t.Fatal("no field was removed")
		}
		for _, report := range []string{saved.Stdout, withoutFile} {
			clitest.Command{Args: []string{"diff", "-", root}, Stdin: report}.Run(t).Expect(t, 0, "4 kernels in both")
		}
	}
}

// Each message's command is run as printed, and must give a file whose kernel is listed.
func TestSourceIsAnErrorThatSaysHowToCompileIt(t *testing.T) {
	testenv.Slow(t)
	testenv.Tool(t, "hipcc")
	testenv.Tool(t, "clang-15")
	dir := t.TempDir()
	t.Chdir(dir)
	const kernel = "__global__ void add(float *p) { p[threadIdx.x] += 1; }\n"
	const hip = "#include <hip/hip_runtime.h>\n" + kernel
	compile := func(flags ...string) string {
		build := hiptest.Build{Targets: []string{"gfx90a:xnack-"}, Flags: flags}
		return string(hiptest.ReadFile(t, build.CodeObject(t)))
	}
	// hipcc is of LLVM 15, and so is the device library that OpenCL needs.
	const llvm22, llvm15 = "PATH=/usr/lib/llvm-22/bin:$PATH ", "PATH=/usr/lib/llvm-15/bin:$PATH "
	const deviceLibrary = "ROCM_PATH=$(dirname /usr/lib/*/amdgcn) "
	for _, source := range []struct{ name, text, language, environ string }{
		{"a b.hip", hip, "HIP source", ""},
		{"k.cu", kernel, "CUDA source", ""},
		{"k.cl", "kernel void add(global float *p) { p[get_global_id(0)] += 1; }\n", "OpenCL", llvm15 + deviceLibrary},
		{"k.s", compile("-S"), "AMD GPU assembly", llvm22},
		{"k.ll", compile("-S", "-emit-llvm"), "LLVM IR text", llvm22},
	} {
		hiptest.Write(t, source.name, []byte(source.text))
		result := clitest.Run(t, "kernels", source.name)
		result.Expect(t, 2, source.name+": is "+source.language, "compile it")
		_, command, _ := strings.Cut(result.Stderr, "as in: ")
		testenv.Run(t, dir, "sh", "-c", source.environ+command)
		object := strings.TrimSuffix(source.name, filepath.Ext(source.name)) + ".o"
		clitest.Run(t, "kernels", object).Expect(t, 0, "1 kernel in ")

		clitest.Run(t, "kernels", object, source.name, "--json").Expect(t, 2, `"vgprs"`, "compile it")
		clitest.Run(t, "diff", source.name, object).Expect(t, 2, source.name+": is ", "compile it")
		clitest.Run(t, "diff", object, source.name).Expect(t, 2, source.name+": is ", "compile it")
		clitest.Command{Args: []string{"diff", object, "-"}, Stdin: source.text}.Run(t).Expect(t, 2, "compile it")
		testenv.Check(os.Remove(object))
	}
	clitest.Run(t, "kernels", dir).Expect(t, 0, "No AMD GPU code")
	clitest.Run(t, "kernels", "k.cu", "--gpu", "gfx1100").Expect(t, 2, "--offload-arch=gfx1100")
	archive := installtest.Files{"k.hip": []byte(hip)}.Tar(t)
	clitest.Run(t, "kernels", archive+"!k.hip").Expect(t, 2, "is HIP source")
	clitest.Run(t, "kernels", archive).Expect(t, 0)
}

func TestSourceInAPipe(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it names a pipe by its file descriptor")
	}
	reader, writer, err := os.Pipe()
	testenv.Check(err)
	defer reader.Close() //nolint:errcheck // only read
	testenv.Must(writer.WriteString(hiptest.Prelude + "__global__ void add() {}\n"))
	testenv.Check(writer.Close())
	path := fmt.Sprintf("/dev/fd/%d", reader.Fd())
	clitest.Run(t, "kernels", path).Expect(t, 2, path+": is HIP source", "compile it")
}
