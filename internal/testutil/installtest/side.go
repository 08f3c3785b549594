package installtest

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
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

// pack encodes a value as MessagePack, with sorted keys so that the bytes are the same in every run.
func pack(value any) []byte {
	switch value := value.(type) {
	case object:
		data := msgp.AppendMapHeader(nil, uint32(len(value)))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			data = append(msgp.AppendString(data, key), pack(value[key])...)
		}
		return data
	case []any:
		data := msgp.AppendArrayHeader(nil, uint32(len(value)))
		for _, element := range value {
			data = append(data, pack(element)...)
		}
		return data
	}
	return testenv.Must(msgp.AppendIntf(nil, value))
}

// TensileIndex returns a lazy index that points to the stems.
func TensileIndex(stems ...string) []byte {
	var rows []any
	for _, stem := range stems {
		rows = append(rows, object{
			"predicate": object{"type": "TruePred"},
			"library":   object{"type": "Placeholder", "value": stem},
		})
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

// Tensile returns a small directory in rocBLAS's lazy layout.
func Tensile(processors ...string) Files {
	files := Files{FallbackStem + ".dat": TensileTable(true)}
	for _, p := range processors {
		code := hiptest.CodeObject(p, 4)
		assembly, mixed := AssemblyStem+"_"+p, MixedStem+"_"+p
		files["TensileLibrary_lazy_"+p+".dat"] = TensileIndex(assembly, mixed, FallbackStem)
		files[assembly+".dat"] = TensileTable(false)
		files[mixed+".dat"] = TensileTable(false, true)
		for _, name := range []string{
			assembly + ".co", mixed + ".co", mixed + ".hsaco",
			FallbackStem + "_" + p + ".hsaco", "Kernels.so-000-" + p + ".hsaco",
		} {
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
		"format_version": 1, "toc": toc, "compression_scheme": "zstd-per-kernel",
		"zstd_offset": dataStart, "zstd_size": len(data) - dataStart,
	})...)
}

// AKS2 returns one of AOTriton's archives, with the images by their names. It needs the xz program.
func AKS2(t testing.TB, images map[string][]byte) []byte {
	t.Helper()
	return aks2(images, func(data []byte) []byte {
		xz := exec.Command(testenv.Tool(t, "xz"), "-c")
		xz.Stdin = bytes.NewReader(data)
		return testenv.Must(xz.Output())
	})
}

// StoredAKS2 is [AKS2] without compression. It needs no program, and holds at most 64 KiB.
func StoredAKS2(images map[string][]byte) []byte { return aks2(images, storedXZ) }

func aks2(images map[string][]byte, compress func([]byte) []byte) []byte {
	var directory, code []byte
	for _, name := range slices.Sorted(maps.Keys(images)) {
		directory = appendUint32s(directory, 0, 256, len(code), len(images[name]), len(name)+1)
		directory = append(directory, name+"\x00"...)
		code = append(code, images[name]...)
	}
	header := appendUint32s([]byte("AKS2"), len(directory)+len(code), len(images), len(directory))
	return append(header, compress(slices.Concat(directory, code))...)
}

func appendUint32s(data []byte, values ...int) []byte {
	for _, value := range values {
		data = binary.LittleEndian.AppendUint32(data, uint32(value))
	}
	return data
}

// storedXZ returns an xz stream with no integrity check, and one block of one uncompressed LZMA2 chunk.
func storedXZ(data []byte) []byte {
	crc := func(data []byte) []byte { return binary.LittleEndian.AppendUint32(nil, crc32.ChecksumIEEE(data)) }
	pad := func(data []byte) []byte { return append(data, make([]byte, -len(data)&3)...) }

	flags := []byte{0, 0}
	blockHeader := []byte{2, 0, 0x21, 1, 8, 0, 0, 0} // one filter: LZMA2 with a 64 KiB dictionary
	chunkHeader := binary.BigEndian.AppendUint16([]byte{1}, uint16(len(data)-1))
	block := slices.Concat(blockHeader, crc(blockHeader), chunkHeader, data, []byte{0})
	index := binary.AppendUvarint([]byte{0, 1}, uint64(len(block)))
	index = pad(binary.AppendUvarint(index, uint64(len(data))))
	footer := append(appendUint32s(nil, len(index)/4), flags...)
	return slices.Concat(
		[]byte("\xfd7zXZ\x00"), flags, crc(flags), pad(block), index, crc(index), crc(footer), footer, []byte("YZ"))
}

// Site is the directory of packages in [Venv].
const Site = "lib/python3.12/site-packages"

// Venv returns a virtual environment that holds the packages' files.
func Venv(packages ...Files) Files {
	base := Files{"pyvenv.cfg": []byte("home = /usr/bin\n"), "lib64": Link("lib")}
	return Merge(base, Merge(packages...).In(Site))
}

// Torch returns a wheel of torch 2.5 for ROCm 6.2, which bundles its own runtime and rocBLAS.
func Torch(torch, rocblas []string) Files {
	const version = "__version__ = '2.5.1+rocm6.2'\n" +
		"cuda: Optional[str] = None\n" +
		"hip: Optional[str] = '6.2.41133-dd7f95766'\n"
	needed := []string{"librocblas.so", "libamdhip64.so", "libc.so.6"}
	return Merge(Files{
		"torch-2.5.1+rocm6.2.dist-info/METADATA": nil,
		"torch/version.py":                       []byte(version),
		"torch/lib/libamdhip64.so":               Library("libamdhip64.so.6", nil).Bytes(),
		"torch/lib/libtorch_hip.so":              Beside("libtorch_hip.so", needed, torch...),
		"torch/lib/librocblas.so":                Beside("librocblas.so.4", []string{"libamdhip64.so"}, rocblas...),
	}, Tensile(rocblas...).In("torch/lib/rocblas/library"))
}
