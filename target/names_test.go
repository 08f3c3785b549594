package target_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gfxkit/gfxkit/target"
)

// outcome is Find's answer in short: "gfx1030", "gfx1030|gfx1031" for an ambiguous name, or "?" for an unknown one.
func outcome(name string) string {
	id, _, err := target.Find(name)
	if ambiguous, ok := errors.AsType[*target.AmbiguousError](err); ok {
		var processors []string
		for _, candidate := range ambiguous.Candidates {
			processors = append(processors, string(candidate.Processor))
		}
		if len(processors) == 1 {
			processors = append(processors, "none")
		}
		return strings.Join(processors, "|")
	}
	if err != nil {
		return "?"
	}
	return id.String()
}

func expectOutcomes(t *testing.T, cases map[string][]string) {
	t.Helper()
	for want, names := range cases {
		for _, name := range names {
			if got := outcome(name); got != want {
				t.Errorf("%q: got %s, want %s", name, got, want)
			}
		}
	}
}

func TestNoWordThatChangesTheProcessorIsDropped(t *testing.T) {
	expectOutcomes(t, map[string][]string{
		"gfx1030|gfx1031|gfx1032": {
			"RX 6800 laptop", "laptop RX 6800", "RX 6800 (Mobile)", "AMD Radeon RX 6800 Laptop GPU",
			"RX 6800, notebook", "RX 6800 笔记本", "ASUS laptop Radeon RX 6800", "RX 6800 (LLVM 15.0.7 mobile)",
		},
		"gfx1031|gfx1032": {"RX 6750 XT 10GB", "RX 6750 GRE 12GB 10GB"},
		"gfx1101|gfx1102": {"RX 7700 laptop", "RX 7700 8GB"},
		"gfx1030|gfx1031": {"RX 6800 12GB", "RX 6800 (12272 MiB)", "RX 6800/6800M", "RX 6800 (RADV NAVI22)"},
		"gfx600|gfx601":   {"Mobility Radeon HD 7970"},
		"gfx904|gfx906":   {"Vega 20 laptop", "Vega 20 4GB"},
		"gfx904":          {"Pro Vega 20", "AMD ATI Radeon Pro Vega 20", "Vega 12 [Radeon Pro Vega 20]", "Pro Vega 16"},
		"gfx906":          {"Instinct Vega 20", "Vega 20 32GB"},
		"gfx1031":         {"RX 6800 (M)", "AMD Radeon RX 6800 Laptop GPU (RADV NAVI22)", "6750 GRE OC 12GB"},
		"gfx1032":         {"RX 6600 laptop", "RX 6800S laptop"},
		"gfx803":          {"RX 580 laptop", "Radeon RX 550 640SP / RX 560/560X"},
		"gfx1100": {
			"RX 7900 XT/XTX", "Yeston Sakura Radeon RX 7900 XT", "XFX Speedster MERC310 RX 7900 XT Black",
		},
		"gfx1201": {"AMD Radeon RX 9999 (RADV NAVI48)"},
		"gfx1030": {
			"AMD Radeon RX 6800 (navi21, LLVM 15.0.7, DRM 3.49, 6.1.0-13-amd64)",
			"Microsoft Direct3D12 (AMD Radeon RX 6800)", "ASUS ROG Strix Radeon RX 6800 OC", "Navi 21 Radeon RX 6800",
			"Ryzen 5 5600X with RX 6800",
		},
		"gfx90a:sramecc+:xnack-": {"AMD Instinct MI250X (gfx90a:sramecc+:xnack-)"},
		"?": {
			"RX 9070 laptop", "RX 6900 XT mobile", "RX 7700M", "RX 6800 (bærbar)", "bærbar RX 6800",
			"RX 6800 Max", "MacBook Pro (Vega 20)", "MI300X Radeon RX 6800", "RX 7600 iGPU",
			"RX 6800/6999", "RX 580/5800 XT", "Radeon 7900X", "RDNA3 AMD Radeon Graphics (RADV NAVI22)",
			"Ryzen 9 7950X with RTX 4090", "Ryzen 7 9999X with RX 6800",
		},
	})
}

func TestWordsAroundACompleteNameAreHarmless(t *testing.T) {
	expectOutcomes(t, map[string][]string{
		"gfx1102": {"Framework Laptop 16 RX 7700S", "ASUS TUF Gaming A16 Radeon RX 7600S"},
		"gfx1031": {"ASUS ROG Strix G15 Advantage Edition Radeon RX 6800M", "Alienware m17 R5 RX 6850M XT", "Strix G15 RX 6800M", "Strix G513QY Radeon RX 6800M"},
		"gfx1032": {"ROG Zephyrus G14 (2022) RX 6700S"},
		"gfx1030": {
			"Grafikkarte Radeon RX 6800 XT", "RX 6800 (Linux)", "Apple Mac Pro Radeon Pro W6800X",
			"Intel Core i7-8700K with RX 6800 XT", "ASRock Phantom Gaming D Radeon RX 6800",
		},
		"gfx1100":         {"蓝宝石 RX 7900 XTX", "4x Radeon RX 7900 XTX"},
		"gfx1103":         {"Minisforum UM790 Pro Radeon 780M"},
		"gfx1151":         {"Framework Desktop (AMD Ryzen AI Max+ 395)"},
		"gfx1201":         {"GIGABYTE Radeon RX 9070 XT Gaming OC 16G (GV-R9070XTGAMING OC-16GD)"},
		"gfx942:sramecc+": {"8x MI300X", "AMD Instinct MI300X (CPX)"},
		"gfx900":          {"iMac Pro Radeon Pro Vega 56"},
		// The names are those of pci.ids and amdgpu.ids.
		"gfx600": {"AMD ATI Radeon HD 7950/8950 OEM / R9 280"},
		"gfx601": {"AMD Radeon 7800M Series"},
		"gfx602": {"AMD ATI Radeon R7 240/340 / Radeon 520"},
		// Here the words may select another product, or name a second GPU.
		"?": {
			"Framework 16 RX 7700", "ROG Strix G15 RX 6800", "Strix G15 RX 6800", "Strix G15", "Mac Pro RX 5600M", "Foo Radeon HD 7970",
			"M RX 7900 XT", "RX 7900 XT (GRE foo)", "MI30X RX 7900 XT", "RX 7600 (W9999)", "RX 7600 (RX foo)",
			"Ryzen 9 7950X with A770", "RV200 [Radeon 7500]", "RTX 4090 with Radeon 780M",
		},
	})
}

// Raven's and Cezanne's iGPUs are both called Vega 8, but drivers put the model only in Raven's name (amdgpu.ids).
func TestVega8MayBeEitherChip(t *testing.T) {
	expectOutcomes(t, map[string][]string{
		"gfx902|gfx90c": {"Radeon Vega 8", "AMD Radeon Vega 6", "Radeon RX Vega 8", "Vega 8 Graphics", "Vega 8 iGPU"},
		"gfx902":        {"AMD Radeon(TM) Vega 8 Mobile Graphics", "Radeon Vega 8 (Raven)", "Radeon Vega 11"},
		"gfx90c": {
			"Radeon Vega 8 (Cezanne)", "Radeon Vega 7", "Radeon Vega 5",
			"AMD Ryzen 7 5700G with AMD Radeon Vega 8 Graphics",
		},
	})
}

func TestANumberThatSeveralLinesShareIsNotGuessed(t *testing.T) {
	expectOutcomes(t, map[string][]string{
		"gfx600|gfx1036|gfx1100": {"7900", "AMD 7900"},
		"gfx600|gfx1100":         {"Radeon 7900", "AMD Radeon 7900 Series"},
		"gfx600|gfx1036":         {"7950"},
		"gfx601|gfx1101":         {"7800M"},
		"gfx1036|gfx1102":        {"7600"},
		"gfx1036|gfx1201":        {"9600", "9700"},
		"gfx1010|gfx1011":        {"5600"},
		"gfx1010|none":           {"5700"},
		"gfx1012|none":           {"5500"},
		"gfx600":                 {"HD 7900", "7970"},
		"gfx1036":                {"Ryzen 7900", "7600 iGPU"},
		"gfx1102":                {"Radeon 7600", "RX 7600"},
		"gfx1010":                {"5600XT", "RX 5700"},
		"gfx1201":                {"9070"},
		"?":                      {"9950", "7", "5600 iGPU", "Pro 7600", "R7 260"},
	})
	if _, _, err := target.Find("7900"); !strings.Contains(fmt.Sprint(err), "RX 7900 XTX") {
		t.Errorf("the RX cards are not listed: %v", err)
	}
}

func TestAProductThatDependsOnTheSystemIsNeverGuessed(t *testing.T) {
	for name, isThatCard := range map[string]bool{
		"RX 6750 GRE 10GB": true, "6750 GRE OC 10 GB": true, `PCI\VEN_1002&DEV_73FF&SUBSYS_0E361002&REV_DF`: true,
		"[1002:73ff] (rev df)": true, "Navi 22 [Radeon RX 6750 GRE 10GB]": true,
		// These may also be cards that are the same on every system.
		"RX 6750 GRE": false, "6750": false, "RX 6700 / RX 6750 GRE 10GB": false,
		"Navi 23 [Radeon RX 6600/6600 XT/6600M] [1002:73ff] (rev df)": false,
	} {
		_, _, err := target.Find(name)
		ambiguous, ok := errors.AsType[*target.AmbiguousError](err)
		if !ok || ambiguous.BySystem != isThatCard || outcome(name) != "gfx1031|gfx1032" {
			t.Errorf("%q: got %#v", name, err)
		}
	}
}

// The processors are those of AMD's release notes and Linux's table of APUs.
func TestACPUMeansItsIGPU(t *testing.T) {
	expectOutcomes(t, map[string][]string{
		"gfx902": {
			"2400G", "Athlon 3000G", "AMD Ryzen 5 PRO 3500U w/ Radeon Vega Mobile Gfx",
			"AMD Ryzen 5 3400G with Radeon Vega Graphics",
		},
		"gfx90c": {
			"5600G", "5600 G", "R5 5600G", "5500U", "5600U", "7530U", "7730U", "4750G",
			"AMD Ryzen 7 5800H with Radeon Graphics", "Ryzen 7 5700G with Radeon Vega 8",
			"AMD Ryzen 7 4980U Microsoft Surface (R) Edition",
		},
		"gfx1033": {"AMD Custom APU 0405"},
		"gfx1035": {"6800U", "7735HS", "7535U", "Z2 Go"},
		"gfx1036": {
			"7950X", "ryzen97950x", "AMD Ryzen 9 7950X 16-Core Processor", "AMD Ryzen 9 7950X (32) @ 5.88 GHz",
			"R7 7700", "Model name: AMD Ryzen™ 7 9800X3D × 16", "7520U", "7945HX", "7840HX", "8945HX",
		},
		"gfx1103": {
			"7840U", "7840HS laptop", "8945HS", "8700G", "Ryzen 7 260", "Z1 Extreme",
			"Ryzen 7 9999HS w/ Radeon 780M Graphics",
		},
		"gfx1150": {"HX370", "Ryzen 9 AI HX 370", "Ryzen AI 9 365", "Z2 Extreme"},
		"gfx1151": {
			"AI Max+ 395", "Max 395", "Ryzen AI Max+ PRO 395 128GB", "AMD RYZEN AI MAX+ 395 w/ Radeon 8060S",
		},
		"gfx1152":         {"AMD Ryzen AI 5 340 w/ Radeon 840M", "AMD Ryzen AI 7 H 350 w/ Radeon 860M"},
		"gfx1153":         {"Ryzen AI 7 445", "Ryzen AI 5 330", "Ryzen 330"},
		"gfx1152|gfx1153": {"Ryzen AI 5 PRO 440"},
		"gfx1036|gfx1100": {"Ryzen 9 7950X with RX 7900 XTX"},
		"?": {
			"Ryzen 7 7840", "Ryzen 7445", "Ryzen 7 7700 laptop", "Ryzen Z3", "Ryzen 7000",
			"AMD EPYC 7763 64-Core Processor",
		},
	})
	for _, name := range []string{
		"5600X", "7500F", "5950X", "Ryzen 5 5600", "7435HS", "AMD Ryzen 9 3950X 16-Core Processor",
		"AMD Ryzen 5 2600 Six-Core Processor", "AMD Ryzen Threadripper PRO 3955WX 16-Cores",
	} {
		if _, _, err := target.Find(name); !strings.Contains(fmt.Sprint(err), "has no integrated graphics") {
			t.Errorf("%q: got %v", name, err)
		}
	}
	for name, want := range map[string]int{"7950X": 2, "5600G": 7, "7335U": 4, "7535U": 6, "AI Max 385": 32} {
		if _, got, _ := target.Find(name); got.ComputeUnits != want || !got.Integrated {
			t.Errorf("%q: got %+v, want an iGPU with %d CUs", name, got, want)
		}
	}
}

// rdnaProducts returns the products from RDNA on that their own name identifies.
func rdnaProducts() []target.Product {
	return slices.DeleteFunc(target.Products(), func(p target.Product) bool {
		return p.Processor.ISA().Major < 10 || outcome(p.Name) != string(p.Processor)
	})
}

// A name with one more word is refused, or else every product that the words can describe has its processor.
func TestAQualifierGivesTheRightProcessorOrARefusal(t *testing.T) {
	model := regexp.MustCompile(`(\d{3,4})([MS]?)`)
	hasSuffix := func(suffixes ...string) func(target.Product) bool {
		return func(p target.Product) bool { return slices.Contains(suffixes, model.FindStringSubmatch(p.Name)[2]) }
	}
	hasWord := func(word string) func(target.Product) bool {
		return func(p target.Product) bool { return slices.Contains(strings.Fields(p.Name), word) }
	}
	hasSize := func(gibibytes int64) func(target.Product) bool {
		return func(p target.Product) bool { return p.MemoryBytes == gibibytes<<30 }
	}
	qualifiers := map[string]func(target.Product) bool{
		"laptop": hasSuffix("M", "S"), "Mobile": hasSuffix("M", "S"), "notebook": hasSuffix("M", "S"),
		"M": hasSuffix("M"), "S": hasSuffix("S"), "XT": hasWord("XT"), "GRE": hasWord("GRE"), "Pro": hasWord("PRO"),
		"HD": hasWord("HD"), "R9": hasWord("R9"), "Max": hasWord("Max"),
		"8GB": hasSize(8), "10GB": hasSize(10), "12 GB": hasSize(12), "16G": hasSize(16),
	}
	products := slices.DeleteFunc(rdnaProducts(), func(p target.Product) bool { return !model.MatchString(p.Name) })
	accepted := 0
	for _, p := range products {
		number := model.FindStringSubmatch(p.Name)[1]
		for word, fits := range qualifiers {
			for _, name := range []string{p.Name + " " + word, word + " " + p.Name, p.Name + " (" + word + ")"} {
				id, got, err := target.Find(name)
				if err != nil {
					continue
				}
				accepted++
				// The word may complete another product's name, or fit the one that was named.
				if fits(got) && (got.Name != p.Name || id.Processor == p.Processor) {
					continue
				}
				for _, other := range products {
					isRival := strings.Contains(other.Name, number) && model.FindStringSubmatch(other.Name)[1] == number
					if isRival && fits(other) && other.Processor != id.Processor {
						t.Errorf("%q gives %s, but may be the %s", name, id, other.Name)
					}
				}
				mayNameComputer := slices.Contains([]string{"Pro", "Max", "HD", "R9"}, word)
				if !strings.ContainsAny(word, "0123456789") && !mayNameComputer {
					t.Errorf("%q gives the %s, which the word does not fit", name, got.Name)
				}
			}
		}
	}
	if accepted < len(products) {
		t.Errorf("only %d names were accepted", accepted)
	}
}

func TestTheWayANameIsTypedChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 3))
	spaces := []string{" ", "  ", "\u00a0", "\u202f", "\u3000", "-", "\u2011", "_", "", "\t", " \u200b"}
	names := []string{"Ryzen 9 7950X", "Ryzen AI Max+ 395", "Ryzen 5 5600X", "7840U", "Radeon 7900", "Navi 22"}
	for _, p := range target.Products() {
		names = append(names, p.Name)
	}
	for _, name := range names {
		want := outcome(name)
		for range 4 {
			words := strings.Fields(name)
			if len(words) > 1 {
				words[0] += []string{"", "(TM)", "™", "®", " (tm)", "(R)"}[random.IntN(6)]
			}
			typed := []string{"", "AMD ", "\ufeff", " "}[random.IntN(4)]
			typed += strings.Join(words, spaces[random.IntN(len(spaces))])
			typed = []string{typed, strings.ToUpper(typed), strings.ToLower(typed)}[random.IntN(3)]
			if got := outcome(typed); got != want {
				t.Errorf("%q gives %s, and %q gives %s", typed, got, name, want)
			}
		}
	}
	expectOutcomes(t, map[string][]string{
		"gfx11-generic": {"gfx11\u2011generic"},
		"gfx90a:xnack-": {"gfx90a:xnack\u2212"},
		"gfx1030":       {"ＲＸ　６８００", "\ufeffgfx1030"},
	})
}

func TestNamesAsToolsAndShopsPrintThem(t *testing.T) {
	const amd = "Advanced Micro Devices, Inc. [AMD/ATI] "
	expectOutcomes(t, map[string][]string{
		"gfx942:sramecc+": {"0000:05:00.0 Processing accelerators: " + amd + "Aqua Vanjaram [Instinct MI300X]"},
		"gfx1201": {
			"03:00.0 VGA compatible controller: " + amd + "Device 7550 (rev c0)",
			"GPU 1: AMD Radeon RX 9070 XT @ 2.97 GHz (15.92 GiB) [Discrete]",
		},
		"gfx601": {"01:00.0 VGA compatible controller: " + amd + "Device 6800", "Radeon HD 7870 GHz Edition"},
		"gfx90c": {
			"GPU: AMD ATI 04:00.0 Cezanne", "AMD Ryzen 5 5600G with Radeon Graphics            3.90 GHz",
			"AMD Ryzen™ 5 5600G 6-Core 12-Thread Unlocked Desktop Processor with Radeon™ Graphics",
			"ANGLE (AMD, AMD Radeon(TM) Graphics (0x00001638) Direct3D11 vs_5_0 ps_5_0, D3D11)",
		},
		"gfx1100": {
			"OpenGL renderer string: AMD Radeon RX 7900 XTX (radeonsi, navi31, LLVM 17.0.6, DRM 3.57, 6.8.0-45)",
			"Chip type: AMD Radeon Graphics Processor (0x744C)",
			"SAPPHIRE 11322-01-40G NITRO+ AMD Radeon RX 7900 XTX Vapor-X 24 Go", "RX 7900 XTX (RDNA 3)",
			"AMD Radeon RX 7900 XTX (AMD proprietary driver)", "AMD Radeon RX 7900 XTX [ZLUDA]",
		},
		"gfx1030": {
			"Device-1: AMD Navi 21 [Radeon RX 6800/6800 XT / 6900 XT] driver: amdgpu v: kernel",
			"MSI Radeon RX 6800 XT Gaming X Trio 16G GDDR6 256-bit PCI Express 4.0 x16",
		},
		"gfx1030|gfx1031":         {"GPU: AMD Radeon RX 6800 (11.98 GiB) [Discrete]"},
		"gfx1030|gfx1200|gfx1201": {"RX 6800 (RDNA4)"},
		"gfx1151":                 {"gfx1151-igpu"},
		"?":                       {"03:00.0 VGA compatible controller: " + amd + "Device 7600"},
	})
}

// Whatever surrounds a card's name, and wherever a word stands that points to another chip, the name never
// gives the card's processor. The other chips are those of the RX 6800M, 6800S, 6700S and 7700S, and
// the one that ROCm on Linux takes the RX 6750 GRE 10GB for.
func TestAWordThatChangesTheProcessorCountsAnywhere(t *testing.T) {
	cards := []struct {
		name, processor string
		words           []string
	}{
		{"RX 6800", "gfx1030", []string{"laptop", "Mobile", "notebook", "12GB", "8 GB", "iGPU", "bærbar", "tragbar"}},
		{"RX 6700", "gfx1031", []string{"laptop", "Mobile", "8GB", "(7.98 GiB)", "笔记本", "Legion", "Omen"}},
		{"RX 7700", "gfx1101", []string{"laptop", "Mobility", "8G", "(8176 MiB)", "integrated"}},
		{"RX 6750 GRE", "gfx1031", []string{"10GB", "10 GB", "(9.98 GiB)"}},
	}
	before := [][]string{{}, {"AMD", "Radeon(TM)"}, {"GPU 1:", "AMD", "ATI", "Radeon"}, {"Sapphire", "Pulse", "Radeon"}}
	after := [][]string{
		{}, {"Gaming", "OC", "GDDR6", "256-bit"}, {"@ 2.10 GHz", "[Discrete]"}, {"(LLVM 15.0.7, DRM 3.49)"},
	}
	random := rand.New(rand.NewPCG(17, 5))
	for range 600 {
		card := cards[random.IntN(len(cards))]
		parts := slices.Concat(before[random.IntN(len(before))], []string{card.name}, after[random.IntN(len(after))])
		plain := strings.Join(parts, " ")
		if got := outcome(plain); !strings.HasPrefix(got, card.processor) {
			t.Errorf("%q gives %s", plain, got)
		}
		parts = slices.Insert(parts, random.IntN(len(parts)+1), card.words[random.IntN(len(card.words))])
		if name := strings.Join(parts, " "); outcome(name) == card.processor {
			t.Errorf("%q is taken for %q", name, plain)
		}
	}
}
