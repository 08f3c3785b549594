package rocm

func init() { register(&theRock) }

// TheRock is AMD's build of all of ROCm as wheels.
// HIP is in _rocm_sdk_core, and the maths libraries are in _rocm_sdk_libraries*.
var theRock = Library{
	Name: "TheRock",
	Source: "ROCm/TheRock docs/packaging/python_packaging.md and versioning.md; " +
		"build_tools/build_python_packages.py and cmake/therock_amdgpu_targets.cmake (89553ce37, 2026-08-22)",
	HostKeys: "rocm_kpack rocm-openblas hipfile",
	// The wheels bring these libraries for images and video, which torch does not load.
	StandalonePaths: "_rocm_sdk_*/lib/librpp* _rocm_sdk_*/lib/librocdecode* _rocm_sdk_*/lib/librocjpeg*",
	Python: &PythonPackage{
		Dir:     "_rocm_sdk_*",
		Name:    "rocm-sdk",
		Modules: "_rocm_sdk_*",
		Serves:  torch,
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
			Name: "rocm-sdk-device-" + ArchPlaceholder,
			Host: "rocm-sdk-libraries",
			Dir:  "_rocm_sdk_*",
			// Wheels that are not split add a family of GPUs to this name, or "custom" on repo.radeon.com.
			KernelDirsIn: "_rocm_sdk_libraries",
		}},
	},
}
