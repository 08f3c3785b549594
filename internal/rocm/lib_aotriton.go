package rocm

import (
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// EnvAOTritonExperimental makes PyTorch use AOTriton on the GPUs whose support is experimental.
const EnvAOTritonExperimental = "TORCH_ROCM_AOTRITON_ENABLE_EXPERIMENTAL"

func init() { register(&aotriton) }

var aotriton = Library{
	Name: "AOTriton",
	Source: "ROCm/aotriton python/aks2.py, python/gpu_targets.py, v3src/packed_kernel_common.cc; " +
		"util.cc in each tag from 0.9b to 0.13b (6e00ef3e, 2026-07-07)",
	Keys:          "aotriton*",
	OptionalPaths: "libaotriton* aotriton*.dll aotriton.images",
	KernelDir: &KernelDir{
		Layout:        LayoutPacks,
		Match:         DirMatch{Suffix: "aotriton.images"},
		SearchPaths:   []string{"aotriton.images"},
		OwnFiles:      "*.aks2 *.zip __signature__",
		HoldsArchives: true,
		Experimental: &OptIn{
			Caller:   "PyTorch",
			Variable: EnvAOTritonExperimental,
			Versions: []OptInVersion{
				{SoftwareVersion{0, 9}, []target.Processor{"gfx950", "gfx1201"}},
				{SoftwareVersion{0, 10}, []target.Processor{"gfx1101", "gfx1150", "gfx1151", "gfx1200", "gfx1250"}},
				{SoftwareVersion{0, 11}, []target.Processor{
					"gfx1100", "gfx1101", "gfx1102", "gfx1150", "gfx1151", "gfx1200", "gfx1250",
				}},
				{SoftwareVersion{0, 11, 1}, []target.Processor{
					"gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1200", "gfx1250",
				}},
				{SoftwareVersion{0, 11, 2}, []target.Processor{
					"gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153", "gfx1200", "gfx1250",
				}},
				{SoftwareVersion{0, 12}, []target.Processor{
					"gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1152", "gfx1153", "gfx1200", "gfx1250",
				}},
				{SoftwareVersion{0, 12, 1}, []target.Processor{
					"gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1152", "gfx1153", "gfx1200",
				}},
			},
		},
	},
	Gap: Gap{
		Error:   NoKernelImage,
		Feature: "flash or memory-efficient attention",
		Bypass: &Bypass{
			Env:     []string{EnvAOTritonExperimental + "=0"},
			Callers: "PyTorch",
			Cost:    "Attention is slower and takes more memory; if it still fails, select SDPBackend.MATH.",
		},
	},
}

// The names in [LayoutPacks], where an archive is at amd-<pack>/<group>/<kernel>/<variant>.aks2.
const (
	// PackDirPrefix starts the name of a pack's directory.
	PackDirPrefix = "amd-"
	// PackWildcard stands for any digit in the name of a family's pack, such as gfx11xx.
	PackWildcard = "x"
	// PackSampleKernel is the main kernel. Its archives show which members of a family were built.
	PackSampleKernel = "attn_fwd"
)

// packWheels are the families whose images AMD ships in one device wheel. The first row that fits counts.
//
// Source: AotritonHandler in ROCm/rocm-kpack python/rocm_kpack/database_handlers.py;
// ROCm/TheRock build_tools/packaging/python/rocm_whl_next_ownership.yaml. Both were read on 2026-12-31.
var packWheels = [...]struct {
	// versions and members are patterns for AOTriton's version and for the processor.
	versions, members Patterns
	suffix            string
}{
	{"0.10* 0.11*", "gfx11??", "gfx11"},
	{"*", "gfx110?", "gfx110x"},
	{"*", "gfx115?", "gfx115x"},
	{"*", "gfx120?", "gfx12-0"},
}

// WheelWithPack returns the device wheel with a processor's AOTriton images, given one that has any GPU's.
// It returns "" for other side files, and for a package that is no device wheel.
func WheelWithPack(side *inventory.SideFiles, sibling string, p target.Processor) string {
	stem, _, isDeviceWheel := strings.Cut(sibling, "-device-gfx")
	if !isDeviceWheel || side.Kind != aotriton.Kind() {
		return ""
	}
	suffix := string(p)
	for _, wheel := range packWheels {
		if wheel.versions.Match(side.Version) && wheel.members.Match(string(p)) {
			suffix = wheel.suffix
			break
		}
	}
	return stem + "-device-" + suffix
}

// oldImageNames are the GPUs in the names of a family's images up to AOTriton 0.9.
// Later names end in the processor.
var oldImageNames = [...]struct {
	suffix    string
	processor target.Processor
}{
	{"-Gpu-Navi31", "gfx1100"},
	{"-Gpu-Navi32", "gfx1101"},
	{"-Gpu-RX9070XT", "gfx1201"},
}

// ProcessorOfOldImage returns the processor of an image in an AKS2 archive whose name ends in
// a chip or a product, or "" for any other name.
func ProcessorOfOldImage(name string) target.Processor {
	for _, old := range oldImageNames {
		if strings.HasSuffix(name, old.suffix) {
			return old.processor
		}
	}
	return ""
}
