package rocm

// EnvBitsAndBytesRelease names the release of ROCm whose library bitsandbytes loads.
const EnvBitsAndBytesRelease = "BNB_ROCM_VERSION"

func init() { register(&bitsandbytes) }

// bitsandbytes ships files such as libbitsandbytes_rocm62.so, each with its own list of targets.
// It picks one by torch.version.hip, which is 7.2 in TheRock's 7.10. Up to 0.49, 7.14 comes out as "84".
var bitsandbytes = Library{
	Name: "bitsandbytes",
	Source: "bitsandbytes-foundation/bitsandbytes bitsandbytes/cextension.py, bitsandbytes/cuda_specs.py and " +
		".github/scripts/build-rocm.sh, in 0.47.0 to 0.49.2 and at 95f9af30 (2026-08-19)",
	Picker: &ReleasePicker{RevisedIn: SoftwareVersion{0, 50}, Variable: EnvBitsAndBytesRelease},
	Python: &PythonPackage{Dir: "bitsandbytes", Serves: torch},
}
