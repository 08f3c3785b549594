package rocm

import (
	"slices"
	"strings"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

// rocBLAS72 returns the processors of the rocBLAS in AMD's ROCm 7.2 for Linux, which several builds bundle or need.
//
// Source: the files that it lists in pytorch/pytorch#179865.
func rocBLAS72() processors {
	return processors{
		"gfx908", "gfx90a", "gfx942", "gfx950", "gfx1030",
		"gfx1100", "gfx1101", "gfx1102", "gfx1150", "gfx1151", "gfx1200", "gfx1201",
	}
}

// torchWheels pins torch and its companions to one build. With the local part of a version, such as "+rocm7.2",
// pip replaces a CUDA build of the same version, which it would otherwise keep.
func torchWheels(index, extras, local, torch, vision, audio string) *Wheels {
	return &Wheels{Index: index, Requirements: []string{
		"torch" + extras + "==" + torch + local,
		"torchvision" + extras + "==" + vision + local,
		"torchaudio==" + audio + local,
	}}
}

// pytorch.org has no ROCm build for Windows.
func pyTorchOrgBuilds() []PublicBuild {
	const index = "https://download.pytorch.org/whl/"
	return []PublicBuild{
		{
			Software: PyTorch, Version: "2.13.0", Channel: PyTorchOrg, OS: target.Linux, ROCm: 7_02,
			// PYTORCH_ROCM_ARCH also has gfx900, gfx906 and gfx1103, which the bundled rocBLAS lacks.
			Targets: rocBLAS72(),
			Wheels:  torchWheels(index+"rocm7.2", "", "+rocm7.2", "2.13.0", "0.28.0", "2.11.0"),
			Source: "pytorch/test-infra tools/scripts/generate_binary_build_matrix.py (61a77570f); " +
				".ci/docker/manywheel/build.sh in the fork egeboy35/pytorch (4b1eb62d3); pytorch/pytorch#179865",
			AsOf: "2026-08-21",
		},
		{
			Software: PyTorch, Version: "2.7.1", Channel: PyTorchOrg, Maturity: Superseded, OS: target.Linux,
			ROCm: 6_03, // the last whose rocBLAS has Vega
			Targets: processors{
				"gfx900", "gfx906", "gfx908", "gfx90a", "gfx942", "gfx1030",
				"gfx1100", "gfx1101", "gfx1102", "gfx1200", "gfx1201",
			},
			Wheels: torchWheels(index+"rocm6.3", "", "+rocm6.3", "2.7.1", "0.22.1", "2.7.1"),
			Source: "the wheel's own list in astral-sh/uv#14086; ROCm/rocBLAS CMakeLists.txt (2024-10-23); " +
				"ROCm/ROCm#4625",
			AsOf: "2025-06-21",
		},
	}
}

// AMD's indexes of TheRock's wheels.
const (
	amdIndex714     = "https://repo.amd.com/rocm/whl-multi-arch/"
	amdIndex        = "https://stable.repo.amd.com/rocm/whl-next/"
	amdNightlyIndex = "https://nightly.repo.amd.com/rocm/whl-next/"
)

// DeviceInstallCommand is [InstallCommand] for a version of TheRock's device packages. It names their index,
// if that is known, since PyPI does not have them.
func DeviceInstallCommand(version string) func(inventory.Package, ...string) []string {
	return func(like inventory.Package, packages ...string) []string {
		if index := devicePackageIndex(version); index != "" {
			packages = slices.Concat(packages, []string{"--index-url", index})
		}
		return InstallCommand(like, packages...)
	}
}

// devicePackageIndex returns the index that has a version of TheRock's device packages, such as "10.0.0" or
// "2.13.0+rocm10.0.0". It is "" for a nightly build or a release candidate, whose indexes have moved.
func devicePackageIndex(version string) string {
	if _, release, ok := strings.Cut(version, "+rocm"); ok {
		version = release
	}
	parsed := ParseSoftwareVersion(version)
	switch {
	case strings.Trim(version, "0123456789.") != "":
		return ""
	case parsed[0] >= 10:
		return amdIndex
	case parsed[0] == 7 && parsed[1] == 14:
		return amdIndex714
	}
	return ""
}

// SDKPathCommand prints the directory of a ROCm that was installed from wheels.
const SDKPathCommand = "rocm-sdk path --root"

// theRockBuilds are split: each processor's code is in device packages, which extras select.
func theRockBuilds() []PublicBuild {
	const (
		devices = "[" + DeviceExtras + "]"
		sdk     = "rocm[libraries,devel," + DeviceExtras + "]"
		sdkPath = `the directory from "` + SDKPathCommand + `" in place of the old ROCm`
		files   = "ROCm/TheRock RELEASES.md, SUPPORTED_GPUS.md and build_tools/_therock_utils/s3_buckets.py (89553ce37)"
	)
	radeon := slices.Concat(
		processors{"gfx1010", "gfx1011", "gfx1012"}, gfx103x,
		processors{"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"},
		processors{"gfx1200", "gfx1201"},
	)
	vega := processors{"gfx900", "gfx906"}

	var builds []PublicBuild
	for _, system := range []target.OS{target.Linux, target.Windows} {
		stable := PublicBuild{
			Channel: AMDIndex, OS: system, ROCm: 10_00, Targets: radeon,
			Source: files + `; AMD's page "Install PyTorch" for ROCm 10.0.0; the device packages in ROCm/pytorch#3518`,
			AsOf:   "2026-08-26",
		}
		if system == target.Linux {
			stable.Targets = slices.Concat(processors{"gfx908", "gfx90a", "gfx942", "gfx950"}, radeon)
		}
		nightly := PublicBuild{
			Channel: AMDNightlyIndex, Maturity: Nightly, OS: system, ROCm: 10_01,
			Targets: slices.Concat(vega, stable.Targets), Untested: vega, Source: files, AsOf: "2026-08-22",
		}
		add := func(b PublicBuild, software Software, version, needs string, wheels *Wheels) {
			b.Software, b.Version, b.Needs, b.Wheels = software, version, needs, wheels
			builds = append(builds, b)
		}
		add(stable, PyTorch, "2.13.0", "",
			torchWheels(amdIndex, devices, "+rocm10.0.0", "2.13.0", "0.28.0", "2.11.0.2"))
		add(nightly, PyTorch, "", "",
			&Wheels{amdNightlyIndex, []string{"torch" + devices, "torchvision" + devices, "torchaudio"}})
		add(stable, SDK, "10.0.0", sdkPath, &Wheels{amdIndex, []string{sdk + "==10.0.0"}})
		add(nightly, SDK, "", sdkPath, &Wheels{amdNightlyIndex, []string{sdk}})
	}
	return builds
}

// IsTheRockVersion reports whether a version of a wheel, such as "2.13.0+rocm10.0.0", is one of TheRock's.
// Those have three numbers after "rocm", and start at 7.9.
func IsTheRockVersion(version string) bool {
	_, release, _ := strings.Cut(version, "+rocm")
	return strings.Count(release, ".") >= 2 && ParseSoftwareVersion(release).AtLeast(SoftwareVersion{7, 9})
}

// InSDKWheel reports whether a path lies in one of TheRock's wheels of ROCm itself.
func InSDKWheel(name string) bool {
	isSeparator := func(r rune) bool { return r == '/' || r == '!' }
	return MatchElements(theRock.Python.Dir, strings.FieldsFunc(name, isSeparator))
}

// SDKLacks reports whether TheRock's wheels lack a [ReleasedLibrary] for a processor that they otherwise have.
//
// Source: ROCm/TheRock build_tools/build_python_packages.py and cmake/therock_amdgpu_targets.cmake (89553ce37).
func SDKLacks(library string, p target.Processor) bool {
	switch library {
	case "MIGraphX", "rocALUTION", "hipTensor":
		return true
	case "hipSPARSELt":
		return p != "gfx942" && p != "gfx950"
	case "hipBLASLt":
		return p == "gfx900" || p == "gfx906" || p.ISA().Major == 10
	case "RCCL":
		return slices.Contains(processors{"gfx1103", "gfx1150", "gfx1152", "gfx1153"}, p)
	}
	return false
}

// WheelInstaller returns the manager and the environment with which wheels replace an installed package.
// In a conda environment that is its own pip.
func WheelInstaller(installed inventory.Package, system target.OS) inventory.Package {
	switch {
	case InstallsWheels(installed.Manager):
		return installed
	case installed.Environment == "":
		return inventory.Package{Manager: inventory.Pip}
	case system == target.Windows:
		return inventory.Package{Manager: inventory.Pip, Environment: installed.Environment + `\python.exe`}
	}
	return inventory.Package{Manager: inventory.Pip, Environment: installed.Environment + "/bin/python"}
}
