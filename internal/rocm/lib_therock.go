package rocm

func init() { register(&theRock) }

// TheRock is AMD's build of all of ROCm as wheels.
// HIP is in _rocm_sdk_core, and the maths libraries are in _rocm_sdk_libraries*.
var theRock = Library{
	Name:   "TheRock",
	Source: "ROCm/TheRock docs/packaging/python_packaging.md and versioning.md",
	Python: &PythonPackage{
		Dir:    "_rocm_sdk_*",
		Serves: torch,
		Runtime: &BundledRuntime{
			PreloadedDirs: []string{
				"_rocm_sdk_core/lib", "_rocm_sdk_core/bin", "_rocm_sdk_libraries*/lib", "_rocm_sdk_libraries*/bin",
			},
			Package:      "_rocm_sdk_core",
			Distribution: "rocm-sdk-core",
			SiteDirs:     []string{"_rocm_sdk_core/[lb]i[bn]"}, // lib, or bin on Windows
			EnvironmentDirs: []string{
				"lib/python*/site-packages/_rocm_sdk_core/lib", "Lib/site-packages/_rocm_sdk_core/bin",
			},
		},
		DevicePackages: []DevicePackage{{
			Name:          "rocm-sdk-device-" + ArchPlaceholder,
			Host:          "rocm-sdk-libraries",
			Dir:           "_rocm_sdk_*",
			HasKernelDirs: true,
		}},
	},
}
