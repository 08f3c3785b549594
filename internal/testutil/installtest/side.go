package installtest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"maps"
	"os/exec"
	"slices"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/tinylib/msgp/msgp"

	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

type object = map[string]any

func pack(value any) []byte {
	data, err := msgp.AppendIntf(nil, value)
	testenv.Check(err)
	return data
}

// TensileIndex returns a lazy index that points to the stems.
func TensileIndex(stems ...string) []byte {
	var rows []any
	for _, stem := range stems {
		rows = append(rows, object{"predicate": object{"type": "TruePred"}, "library": object{"type": "Placeholder", "value": stem}})
	}
	return pack(object{"solutions": []any{}, "library": object{"type": "Problem", "rows": rows}})
}

// TensileTable returns a table with one solution for each flag, which says whether it is a source kernel.
func TensileTable(source ...bool) []byte {
	var solutions []any
	for _, isSource := range source {
		solutions = append(solutions, object{"sizeMapping": object{"sourceKernel": isSource}})
	}
	return pack(object{"solutions": solutions})
}

// The stems of [Tensile]. The first two take "_" and a processor.
const (
	AssemblyStem = "TensileLibrary_Type_SS_Contraction_l_Ailk_Bljk_Cijk_Dijk"
	MixedStem    = "TensileLibrary_Type_HH_Contraction_l_Ailk_Bljk_Cijk_Dijk"
	FallbackStem = "TensileLibrary_Type_ZZ_Contraction_l_Ailk_Bljk_Cijk_Dijk_fallback"
)

// Tensile returns a small folder in rocBLAS's lazy layout.
func Tensile(processors ...string) Files {
	files := Files{FallbackStem + ".dat": TensileTable(true)}
	for _, p := range processors {
		code := hiptest.CodeObject(p, 4)
		assembly, mixed := AssemblyStem+"_"+p, MixedStem+"_"+p
		files["TensileLibrary_lazy_"+p+".dat"] = TensileIndex(assembly, mixed, FallbackStem)
		files[assembly+".dat"], files[mixed+".dat"] = TensileTable(false), TensileTable(false, true)
		for _, name := range []string{assembly + ".co", mixed + ".co", mixed + ".hsaco", FallbackStem + "_" + p + ".hsaco", "Kernels.so-000-" + p + ".hsaco"} {
			files[name] = code
		}
	}
	return files
}

// Zlib compresses data as hipBLASLt's .dat.zlib files are.
func Zlib(data []byte) []byte {
	var compressed bytes.Buffer
	w := zlib.NewWriter(&compressed)
	_, err := w.Write(data)
	testenv.Check(err)
	testenv.Check(w.Close())
	return compressed.Bytes()
}

// Zstd returns one zstd frame.
func Zstd(data []byte) []byte {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithLowerEncoderMem(true))
	testenv.Check(err)
	return encoder.EncodeAll(data, nil)
}

// Kpack returns a compressed archive with a code object for each target of each key.
func Kpack(targetsByKey map[string][]string) []byte {
	const dataStart = 64
	var frames []byte
	toc, count := object{}, 0
	for _, key := range slices.Sorted(maps.Keys(targetsByKey)) {
		entries := object{}
		for _, id := range targetsByKey[key] {
			code := hiptest.CodeObject(id, 6)
			frame := Zstd(code)
			frames = append(binary.LittleEndian.AppendUint32(frames, uint32(len(frame))), frame...)
			entries[id] = object{"type": "hsaco", "ordinal": count, "original_size": len(code)}
			count++
		}
		toc[key] = entries
	}
	data := binary.LittleEndian.AppendUint32(make([]byte, dataStart), uint32(count))
	data = append(data, frames...)
	copy(data, "KPAK\x01")
	binary.LittleEndian.PutUint64(data[8:], uint64(len(data)))
	return append(data, pack(object{
		"format_version": 1, "toc": toc, "compression_scheme": "zstd-per-kernel", "zstd_offset": dataStart, "zstd_size": len(data) - dataStart,
	})...)
}

// AKS2 returns one of AOTriton's archives, with the images by their names. It needs the xz program.
func AKS2(t testing.TB, images map[string][]byte) []byte {
	t.Helper()
	words := func(to []byte, values ...int) []byte {
		for _, v := range values {
			to = binary.LittleEndian.AppendUint32(to, uint32(v))
		}
		return to
	}
	var directory, code []byte
	for _, name := range slices.Sorted(maps.Keys(images)) {
		directory = append(words(directory, 0, 256, len(code), len(images[name]), len(name)+1), name+"\x00"...)
		code = append(code, images[name]...)
	}
	xz := exec.Command(testenv.Tool(t, "xz"), "-c")
	xz.Stdin = bytes.NewReader(slices.Concat(directory, code))
	return append(words([]byte("AKS2"), len(directory)+len(code), len(images), len(directory)), testenv.Must(xz.Output())...)
}

// Site is the folder of packages in [Venv].
const Site = "lib/python3.12/site-packages"

// Venv returns a virtual environment that holds the packages' files.
func Venv(packages ...Files) Files {
	return Merge(Files{"pyvenv.cfg": []byte("home = /usr/bin\n"), "lib64": Link("lib")}, Merge(packages...).In(Site))
}

// Torch returns a wheel of torch 2.5 for ROCm 6.2, which brings its own runtime and rocBLAS.
func Torch(torch, rocblas []string) Files {
	return Merge(Files{
		"torch-2.5.1+rocm6.2.dist-info/METADATA": nil,
		"torch/version.py":                       []byte("__version__ = '2.5.1+rocm6.2'\ncuda: Optional[str] = None\nhip: Optional[str] = '6.2.41133-dd7f95766'\n"),
		"torch/lib/libamdhip64.so":               Library("libamdhip64.so.6", nil).Bytes(),
		"torch/lib/libtorch_hip.so":              Beside("libtorch_hip.so", []string{"librocblas.so", "libamdhip64.so", "libc.so.6"}, torch...),
		"torch/lib/librocblas.so":                Beside("librocblas.so.4", []string{"libamdhip64.so"}, rocblas...),
	}, Tensile(rocblas...).In("torch/lib/rocblas/library"))
}
