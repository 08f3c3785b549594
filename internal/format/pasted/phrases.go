package pasted

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// phrase is evidence of a GPU that a tool prints within one line. It is searched for in the text without
// its white space, and so is found however the text was wrapped or reflowed.
//
// Both parts are in lower case. They write white space as " ", or as " ?" where it may be absent.
type phrase struct {
	// start is a literal, and rest is the regular expression that follows it. If rest has a group, that is
	// the start of a value which the parser must read.
	start, rest string
	kind        phraseKind
	// toolWraps is set if the tool itself may break the phrase at a space.
	toolWraps bool

	// spaced matches all of the phrase as it is printed, and squeezed its start without white space.
	spaced, squeezed lazy.Regexp
}

// phraseKind says what else may be in a phrase's line, in text that is intact.
type phraseKind int

const (
	word         phraseKind = iota // anything
	linePart                       // other phrases, but not this one again
	wholeLine                      // no other whole line
	labeledValue                   // no other label; prose and other programs' lines may have one too
)

func (p *phrase) isPrintedAs(text string) bool {
	return p.spaced.Get().MatchString(strings.ToLower(oneLine(text)))
}

const (
	processorForm = `gfx(?:1\d\d|[6-9]\d)[0-9a-f]`
	featuresForm  = `(?:-strict)?(?::(?:sramecc|xnack)[-+])*`
	targetForm    = processorForm + featuresForm
	// The SMI tools may print the stepping in decimal.
	smiTargetForm = `gfx(?:9|1\d)\d(?:0\d|1[0-5]|[0-9a-f])`
	brandForm     = `(?:amd|ati|radeon|instinct|navi|vega)`
	hexForm       = `[0-9a-f]{4}`
	suffixForm    = `(?:(?: ?m)? ?(?:xtx|xt|gre)| ?[msx])?(?: \(?(?:mobile|laptop|notebook))?(?: \d\d ?gb)?`
	modelForm     = `(?: ?\(tm\)| ?™)?(?: (?:rx|pro|ai|hd|r[579]|vega|instinct))*` +
		`(?: (?:(?:mi|wx|[rvw])? ?\d{1,4}[ad]?` + suffixForm + `|v?ii|fury|nano))?(?: graphics)?` +
		`(?: \(rad(?:v|eonsi,) \w+(?:\)|,)| \(` + targetForm + `\))?`
	// nameForm is the name of a GPU within a line of a log.
	nameForm = `[^,:=]{0,80}?`

	quoted       = `"[^"=]{0,80}"`
	ggmlName     = `(` + brandForm + `)` + nameForm
	ollamaFields = `(?: [a-z_]+=(?:` + quoted + `|[^"=]{0,40}?)){0,4}?`

	lspciForm = `(?: \[\w{4}\])?: advanced micro devices(?:, inc\.)? \[amd/ati\] (\w{3})` +
		`(?:[^:]{0,140} \[1002:\w{4}\]|[^:(\[]{0,40} \[(?:amd )?(?:radeon|instinct|firepro)[^\]:]{0,120}\])?` +
		`(?:[^:]{0,40}? \(rev \w\w\))?`
	csvHeaderForm     = `[^:=]{0,400}(?:market_name|target_graphics_version|card series|card model|gfx version)`
	variableValueForm = `["'\]]* ?[=:] ?["']?(?:\d+(?:[.,]\d+)*)`
)

// valueForms has the values that follow the label of each field. A field that is not here cannot change a GPU.
var valueForms = [...]struct {
	fields []Field
	form   string
}{
	{[]Field{Product, Name, ISA}, `amdgcn-amd-amdhsa--` + targetForm + `|` + smiTargetForm + `|` + brandForm},
	{[]Field{DeviceID, ModelID}, `0x` + hexForm + `|\d+\(0x[0-9a-f]+\)|\d{5}`},
	{[]Field{VendorID}, `0x` + hexForm + `|1002h|4098`},
	{[]Field{Revision}, `0x[0-9a-f]{2}`},
	{[]Field{Type}, `(?:(?:physical|cl)_device_type_(?:discrete_|integrated_)?)?[cg]pu`},
	{[]Field{Node, CUs, Multiprocessors}, `\d{1,3}`},
	{[]Field{Integrated}, `apu|1`},
	{[]Field{Instance}, `(?:enum\\)?pci\\+ven_`},
	{[]Field{Chip}, `amd radeon graphics processor`},
	{[]Field{Memory, poolSize}, `\d+(?:\.\d+)?(?:\(0x[0-9a-f]+\))?(?: [kmg]b)?`},
}

// phrases has the words first, and then the lines that hold them.
var phrases = sync.OnceValue(func() []*phrase {
	all := slices.Concat(
		wordPhrases(), ofKind(labeledValue, labelPhrases()), ofKind(wholeLine, linePhrases()),
		ofKind(linePart, partPhrases()),
	)
	for _, p := range all {
		pattern := regexp.QuoteMeta(p.start) + p.rest
		p.spaced.Pattern = `^(?:` + pattern + `)$`
		p.squeezed.Pattern = `^(?:` + strings.ReplaceAll(strings.ReplaceAll(pattern, " ?", ""), " ", "") + `)`
	}
	return all
})

func ofKind(kind phraseKind, all []*phrase) []*phrase {
	for _, p := range all {
		p.kind = kind
	}
	return all
}

// wordPhrases returns the names and numbers that mean something else once they are cut.
func wordPhrases() []*phrase {
	all := []*phrase{
		{start: "gfx", rest: strings.TrimPrefix(targetForm, "gfx")},
		{start: "amdgcn-amd-amdhsa--", rest: `(?:` + targetForm + `|gfx[\d-]+generic` + featuresForm + `)`},
		{start: "radeon", rest: modelForm + `(?: ?/ ?\w)?`},
		{start: "amd radeon", rest: modelForm},
		{start: "instinct", rest: modelForm},
		{start: "rx", rest: ` ?\d{3,4}` + suffixForm},
		{start: "device,", rest: csvHeaderForm},
		{start: "gpu,", rest: csvHeaderForm},
		{start: "navi", rest: ` ?\d\d`},
		{start: "strix", rest: ` (?:halo|point)`},
		{start: "1002:", rest: hexForm + `(?:\]? \(rev \w\w\))?`},
		{start: "ven_", rest: hexForm + `&dev_` + hexForm + `(?:&subsys_\w{1,8})?(?:&rev_\w\w)?`},
		{start: "amd radeon graphics processor", rest: ` \(0x` + hexForm + `\)`},
		{start: `":`, rest: ` ?"[^"]{0,120}"`}, // a string of JSON
		{start: "device-", rest: `\d: (?:amd|advanced micro devices)`},
		{start: "nogcnarchnameonoldpytorch"},
		{start: "[pid:", rest: `\d+ tid: ?0x\w+\] gfx major`},
		{start: "win32_videocontroller"},
		{start: "get-", rest: `(?:wmiobject|ciminstance)(?: -class(?:name)?)? win32_videocontroller`},
		{start: "wmic", rest: ` path win32_videocontroller`},
		{start: "rocm_agent_enumerator"},
		{start: "amdgpu-arch"},
		{start: "offload-arch"},
		{start: "hsa_", rest: `(?:override_gfx_version(?:_\d+)?|xnack|enable_sramecc)` + variableValueForm},
	}
	for _, layer := range []string{"hip", "rocr", "cuda"} {
		all = append(all, &phrase{start: layer + "_visible_devices", rest: variableValueForm})
	}
	return all
}

// labelPhrases returns a phrase for each label in the tables of tools whose value can change a GPU.
func labelPhrases() []*phrase {
	// rocminfo's label is too common to count with any other value.
	all := []*phrase{{start: "name", rest: ` ?: ?((?:amdgcn-amd-amdhsa--)?` + processorForm + `)`}}
	for _, tool := range tools {
		for i, l := range slices.Concat(tool.uniqueLabels, tool.commonLabels) {
			for _, value := range valueForms {
				if !slices.Contains(value.fields, l.field) {
					continue
				}
				text, spaceSuffices := strings.CutSuffix(l.text, " ")
				separator, group := `"? ?[:=] ?"?`, `(?:`
				if spaceSuffices {
					separator = `(?:` + separator + `| )`
				}
				if i < len(tool.uniqueLabels) && (l.field.isName() || l.field == DeviceID) {
					group = `(`
				}
				all = append(all, &phrase{start: text, rest: separator + group + value.form + `)`})
			}
		}
	}
	return all
}

// linePhrases returns the parts of the lines in the tables of patterns that say which GPU there is.
func linePhrases() []*phrase {
	return []*phrase{
		// GPU tools.
		{start: "card", rest: `(\d{1,3})(?:": ?\{|,[^,"]{0,80},0x)`},
		{start: "device#", rest: ` (\d{1,3})`},
		{start: "gpu[", rest: `(\d+)\] ?: (?:card \w|device \w|gpu id|gfx version|node id)`},
		{start: "0x", rest: `(` + hexForm + `),? \d{1,5} (?:` + smiTargetForm + `|\d+\.\d°c)`},
		{start: "|", rest: ` ?(` + hexForm + `:\w\w:\w\w\.\d) [^|]{1,40}\|`},
		{start: "device #", rest: `\d+: (` + processorForm + `)`},
		{start: "gpu id", rest: ` ?[:=] ?\d+ \((` + brandForm + `)[^():]{0,60}(?:\([^():]{0,40}\)[^():]{0,30})*\)`},
		{
			start: "gpu",
			rest: ` \d+: 1002:(` + hexForm + `) ` + quoted + ` (?:discrete|integrated|virtual) gpu` +
				`(?: ` + hexForm + `:\w\w:\w\w\.\d)?`,
		},
		{start: "vga compatible controller", rest: lspciForm},
		{start: "display controller", rest: lspciForm},
		{start: "3d controller", rest: lspciForm},
		{start: "processing accelerators", rest: lspciForm},
		{start: ".", rest: `\d (?:03\w\w|1200): 1002:(` + hexForm + `)`},

		// llama.cpp.
		{start: "found", rest: ` (?:(\d+) rocm|\d+ vulkan) devices`},
		{start: "device", rest: ` \d+: ?[^,:=]{0,80}, (` + processorForm + `)`},
		{start: "device", rest: ` \d+: ` + ggmlName + `, compute capability \d+\.\d`},
		{start: "rocm", rest: `\d+ ?: ` + ggmlName + ` \(\d+ mib, \d+ mib free`},
		{start: "vulkan", rest: `\d+ ?: ` + ggmlName + `(?: \(\d+ mib, \d+ mib free| \| uma: \d)`},
		{start: "ggml_vulkan:", rest: ` \d+ = ` + ggmlName + ` \| uma: \d`},
		{
			start: "using device",
			rest:  ` (?:rocm|hip|vulkan)\d+ \(` + ggmlName + `\)(?: \([\w:.]+\)| \(unknown id\))? - \d+ mib free`,
		},

		// ComfyUI, torch and HIP.
		{start: "amd arch:", rest: ` (` + processorForm + `)`},
		{start: "device: cuda:", rest: `\d+ ` + ggmlName + ` :`},
		{start: "name: cuda:", rest: `\d+ ` + ggmlName + ` :`},
		{
			start: "gpu models and configuration",
			rest: ` ?: ?(?:` + nameForm + `\((` + processorForm + `)` +
				featuresForm + `\)|` + brandForm + `|device \w{4})`,
		},
		{start: "_cudadeviceproperties(name=", rest: `'[^']{0,80}', major=\d+, minor=\d+` +
			`(?:, gcnarchname='(` + processorForm + `)` + featuresForm + `')?(?:, \w+=[\w-]+)*\)?`},
		{start: "gfx major/minor/stepping:", rest: ` (\d\d?/\d\d?/\d\d?)`},
		{start: "enumerated gpu agents", rest: ` = (\d+)`},
		{start: "hmm support:", rest: ` \d, xnack: (1)`},
		{start: "amdgcn-amd-amdhsa--", rest: `(` + processorForm + `)` + featuresForm + ` - \[(?:not )?found\]`},

		{start: "rocblas error: cannot read"},

		// System summaries.
		{start: "gpu", rest: `: (?:amd )?radeon`},
		{start: "gpu", rest: ` ?\d?: amd ati (?:\w\w:\w\w\.\d )?(\w{3})`},
		{start: "gpu", rest: ` ?\d?: (?:amd device|(amd)) [^:\[]{0,80} \[(?:discrete|integrated)\]`},
		{start: "gpu", rest: ` \d: (?:amd ati|amd device|(amd) \w{4})`},
		{
			start: "device-",
			rest:  `\d: (?:amd|advanced micro devices)[^:]{0,120}? (?:vendor|driver|bus.id):`, toolWraps: true,
		},
		{start: "chip type:", rest: ` (amd radeon graphics processor)`},
		{start: "videoprocessor", rest: ` : (amd radeon graphics processor)`},
		{start: "pnpdeviceid", rest: ` : (pci\\ven_1002)`},
		{start: "device key:", rest: ` (enum\\pci\\ven_1002)`},
	}
}

// partPhrases returns the phrases of which a line of a log may have several.
func partPhrases() []*phrase {
	return []*phrase{
		// Ollama.
		{start: ollamaSettings, rest: `"? env="map\[[^"]*\]"`},
		{start: "discovering available gpus"},
		{start: "looking for compatible gpus"},
		{start: `msg="`, rest: `[^"=]{0,200}"(?: [a-z_]+=(?:"[^"=]{0,300}"|[^"=]{0,60}?))*? ` +
			`(?:gfx|gpu_type|gfx_target|compute)=` + targetForm + `(?: gpu=[\w-])?`},
		{start: "gpu_type=", rest: `(` + processorForm + `)`},
		{start: "device=rocm", rest: `\d+ gfx_target=(` + processorForm + `)`},
		{start: "igpu detected skipping", rest: `" id=(\d)`},
		{start: "library=rocm", rest: ollamaFields + ` compute=(` + processorForm + `)`},
		{
			start: "compute=gfx",
			rest:  `\w+?` + ollamaFields + ` (?:name=1002:` + hexForm + `|pci_id=\w{4}:\w\w:\w\w\.\d)`,
		},
		{start: "compute=", rest: `[\w.]+? name=(?:rocm|vulkan)\d+ description=` + quoted},
		{start: "library=vulkan", rest: ` compute=`},
		{start: "amdgpu", rest: ` (?:too old|\[\d+\]|versions \[(?:` + processorForm + ` )*) ?` + processorForm},

		// Errors.
		{start: "for gpu arch", rest: ` ?: ?(` + processorForm + `)`},
		{start: "no compatible code objects found for:", rest: ` (` + processorForm + `)`},
		{start: "hip_fatbin.cpp", rest: `[^\]]{0,80}?(?:us:|\]) amdgcn-amd-amdhsa--(` + processorForm + `)`},
		{start: "for isa:", rest: ` amdgcn-amd-amdhsa--` + processorForm},
		{start: "for device:", rest: ` amdgcn-amd-amdhsa--` + processorForm},

		// dmesg and inxi.
		{
			start: "initializing kernel modesetting",
			rest:  ` \(\w+(?: \w+)? 0x1002:0x(` + hexForm + `)(?: [\w:]+ 0x\w\w)?`,
		},
		{start: "added device", rest: ` 1002:(` + hexForm + `)`},
		{start: "skipped device", rest: ` 1002:(` + hexForm + `)(?:, pci rejects atomics)?`},
		{start: "gc ip", rest: ` \w{6} (?:vf )?(not supported in kfd)`},
		{start: "not supported in kfd"},
		{start: "did", rest: ` ` + hexForm + ` is missing in supported_devices`},
		{start: "amdgpu 0", rest: `\w{3}:\w\w:\w\w\.\d: \w`},
		{start: "vfio-pci"},
		{start: "id:", rest: ` 1002:` + hexForm},
	}
}
