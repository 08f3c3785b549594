package target

import (
	"slices"
	"strconv"
	"strings"
)

// wordSet is a list of lower-case words with a space between them and at each end. It is searched as text,
// so it costs nothing at start-up.
type wordSet string

func (s wordSet) has(word string) bool { return strings.Contains(string(s), " "+word+" ") }

// The words that may stand beside a GPU's name. For any other, see parsedName.contextWords.
const (
	// laptopWords say that the GPU is in a laptop, where the same number can mean another chip.
	laptopWords wordSet = " laptop laptops notebook mobile mobility portable portatil portátil portatile macbook" +
		" zephyrus ноутбук 笔记本 "
	// iGPUWords say that the GPU is part of a CPU.
	iGPUWords wordSet = " igpu apu integrated onboard "

	// brandWords start a name, and say nothing of the model.
	brandWords wordSet = " amd ati instinct radeon radv "
	// makers are the companies that build cards, and their largest brands.
	makers wordSet = " acer aorus asrock asus biostar colorful dell diamond gigabyte his hp lenovo maxsun msi" +
		" powercolor rog sapphire sparkle vastarmor visiontek xfx yeston "
	// cardWords describe a card or its packaging, and leave the processor the same.
	cardWords wordSet = " accelerator adapter card d6 desktop dgpu discrete edition egpu fan gddr5 gddr6 gfx gpu" +
		" graphic graphics hbm2 hbm2e hbm3 hbm3e memory mxgpu oam oem pcie reference series tm unlocked vf video" +
		" vram ws" +
		// The makers' lines of cards.
		" 2x 3x black challenger core creator devil dragon dual eagle elite evo fighter gaming ghz hellhound" +
		" legend limited mech merc mercury nitro oc phantom prime pulse pure qick quicksilver reaper red speedster" +
		" steel swft swift taichi toxic trio triple tuf ultra white windforce" +
		" lc liquid spectral thicc used "
	// toolWords are what tools and people put around a name.
	toolWords wordSet = " accelerators aco advanced an angle chip compatible controller cpu d3d11 d3d12 device" +
		" devicename devices direct3d12 display inc marketing micro microsoft model my name processing radeonsi" +
		" secondary the type vga linux windows wsl wsl2" +
		" amdgpu amdvlk driver open proprietary rusticl source virgl zluda "
	// remarkWords start a driver's remark, such as "LLVM 21.1.6".
	remarkWords wordSet = " direct3d11 driver drm llvm mesa opengl rev rocm ubuntu virtio vulkan zink "

	// codeNameLines are ASUS's lines of cards that are also code names.
	codeNameLines wordSet = " phoenix strix "
	// suffixWords end a model's name.
	suffixWords wordSet = " gre m mxm s xt xtx "
	// modelWords start a model's name, and so end the name of a maker's line.
	modelWords wordSet = " athlon embedded firepro fury instinct nano navi polaris radeon ryzen steam vega "
	// otherVendors name a GPU that is not AMD's.
	otherVendors wordSet = " arc geforce gtx intel nvidia quadro rtx tesla "
)

// isNeutral reports whether a word beside a name leaves the processor the same.
func isNeutral(word string) bool {
	switch strings.TrimRight(word, digits) {
	case "merc", "qick", "swft", "gpu": // these are numbered: MERC319, GPU0
		return true
	}
	return brandWords.has(word) || makers.has(word) || cardWords.has(word) || toolWords.has(word)
}

func isLocation(word string) bool { return laptopWords.has(word) || iGPUWords.has(word) }

// startsWithBrand reports whether a known name starts with a brand or a line, so that no word before it is
// part of the model.
func startsWithBrand(name string) bool {
	return hasPrefixAmong(name, "amd", "ati", "radeon", "instinct", "firepro", "rx", "mi", "ryzen", "athlon", "steam")
}

// mayNameGPU reports whether an unknown word may be part of the name of a GPU, a CPU or a family, even a mistyped one.
func mayNameGPU(word string) bool {
	if suffixWords.has(word) || modelWords.has(word) || otherVendors.has(word) {
		return true
	}
	_, isAlias := Lookup(word)
	number := modelNumber(word)
	line, suffix, _ := strings.Cut(word, number)
	switch {
	case isAlias, hasPrefixAmong(word, "gfx", "rx", "navi", "rdna", "cdna", "gcn"):
		return true
	case number == "", len(number) == seriesDigits && strings.HasPrefix(word, "20"): // a year
		return false
	}
	// "9999", "W9999", "999M" and "MI30X", but not "UM790" or "G14".
	isShortWithSuffix := len(number) == seriesDigits-1 && suffix != ""
	return len(number) >= seriesDigits || isShortWithSuffix || line == "mi"
}

func hasPrefixAmong(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// mayBeCardLine reports whether a word between a maker and a model can be the maker's name for a line of cards.
func mayBeCardLine(word string) bool {
	const minLength = 4 // shorter words, such as XT and PRO, tend to be part of a model
	isPlain := len(word) >= minLength && strings.Trim(word, letters) == ""
	return isPlain && !modelWords.has(word) && !otherVendors.has(word)
}

// cutSize reads a size of memory, such as "12gb" or "12 gb", from the start of words.
// It returns the size in GiB and the number of words that it takes, which is 0 if there is none.
func cutSize(words []string) (gibibytes, length int) {
	const mibPerGiB = 1024
	unit := strings.TrimLeft(words[0], digits)
	number, err := strconv.Atoi(strings.TrimSuffix(words[0], unit))
	if err != nil {
		return 0, 0
	}
	length = 1
	// "5600 G" is a CPU.
	if unit == "" && len(words) > 1 && words[1] != "g" {
		unit, length = words[1], 2
	}
	const maxGibibytes = 999
	switch unit {
	case "g", "gb", "gib", "go": // "Go" is French
		if number <= maxGibibytes {
			return number, length
		}
	case "mb", "mib": // drivers keep a little for themselves
		return (number + mibPerGiB/2) / mibPerGiB, length
	}
	return 0, 0
}
