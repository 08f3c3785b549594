package pasted

import (
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
	"github.com/gfxkit/gfxkit/internal/util/strutil"
)

// mention collects the GPUs that any line names, so that none is lost for want of a pattern.
var mention = Tool{
	Name: "the text", output: "text", UsesRuntime: true, Partial: true, Incidental: true, Repeats: true, Hearsay: true,
	Advice: askTheRuntime,
	Caveat: "this is not the output of a known tool, so the GPUs are only those that it mentions",
}

// shortMention collects names without the brand, such as "RX 6800", which people write and programs do not.
var shortMention = Tool{
	Name: "the text", output: "text", Incidental: true, Repeats: true, Hearsay: true, OnlyNoted: true,
}

// cpuMention collects the iGPUs in the names of CPUs, where they stay even if they are turned off.
var cpuMention = Tool{
	Name: "the CPU's name", output: "name of the CPU", Incidental: true, Repeats: true, Hearsay: true, OnlyNoted: true,
}

const productName = `(?P<product>(?:Radeon|Instinct)(?: ?\(TM\)|™)?(?: (?i:RX|PRO|AI|HD|R[579]|Vega|Instinct))*` +
	` (?:(?:[A-Z]{1,2} ?)?\d{1,4}[A-Z]{0,3}|V?II|Fury|Nano|M G[HL]|Graphics)\b(?: (?:(?i:XTX|XT|GRE)|[MS])\b)*)`

var (
	cpuNamePattern = linePattern{
		tool: &cpuMention, anywhere: true, substring: "Radeon", identity: distinctValues,
		pattern: `(?P<igpu>w/|with) ` + productName,
	}
	namePatterns = [...]linePattern{
		{tool: &mention, anywhere: true, substring: "Radeon", identity: distinctValues, pattern: productName},
		{tool: &mention, anywhere: true, substring: "Instinct", identity: distinctValues, pattern: productName},
	}
	otherPatterns = [...]linePattern{
		{
			tool: &shortMention, anywhere: true, substring: "RX", identity: distinctValues,
			pattern: `\b(?P<product>RX ?[5-9]\d[05]0 ?(?:XTX|XT|GRE|M XT|[MS])?)\b`,
		},
		{
			tool: &mention, anywhere: true, substring: "1002:", identity: distinctValues,
			pattern: `\b1002:` + deviceGroup + `\b`,
		},
		{
			tool: &mention, anywhere: true, substring: ":0x1002]", identity: distinctValues,
			pattern: `\[0x` + deviceGroup + `:0x1002\]`,
		},
		{
			tool: &mention, anywhere: true, substring: "Graphics Processor", identity: distinctValues,
			pattern: windowsChip,
		},
		{
			tool: &mention, anywhere: true, substring: "VEN_1002", identity: distinctValues,
			pattern: `VEN_1002&DEV_(?P<hexdevice>\w{4})`,
		},
	}
	anyTargetPattern = linePattern{tool: &mention, anywhere: true, identity: distinctValues, pattern: targetGroup}
	// processorPattern wants a word for the hardware just before the processor, and no file name around it.
	processorPattern = linePattern{
		tool: &mention, anywhere: true, substring: "gfx", identity: distinctValues,
		pattern: `(?i:\b(?:gcnArchName|arch|architecture|isa|device|gpu|agent))\b(?:[^/\\]{0,30}?[\s(:='"])` +
			targetGroup + `(?:$|[\s)\]'",;]|\.$|\.\s)`,
	}
)

var (
	anyProcessor = lazy.Regexp{Pattern: processorName}
	// aboutSoftware matches a line whose processor is one that software was built for.
	aboutSoftware = lazy.Regexp{
		Pattern: `(?i)(?:^-- |-arch\b|\bsupport|compil|\bbuil[dt]|targets|\blist|available|` +
			`minimum|invalid target|\bexport\b).*gfx`,
	}
	listOfGPUs = lazy.Regexp{Pattern: `(?i)\b(?:GPUs|devices|agents)\W{1,4}gfx`}
	aboutCPU   = lazy.Regexp{Pattern: `(?i)\b(?:Ryzen|Athlon|CPU)\b.*(?:w/|with) Radeon`}
)

// findMentions notes the GPUs that line names. If a tool's pattern or label has read the line, only product
// names count: they make up for an entry that the tool's other lines garble.
func (p *parser) findMentions(line string, isKnown bool) {
	// A card's audio function and its subsystem have names and IDs like a GPU's.
	if strutil.ContainsOneOf(line, "Audio", "Subsystem") {
		return
	}
	if strings.Contains(line, "Radeon") && aboutCPU.Get().MatchString(line) {
		if !isKnown {
			p.apply(&cpuNamePattern, line)
		}
		return
	}
	for i := range namePatterns {
		// Windows has this one name for every chip.
		p.apply(&namePatterns[i], strings.ReplaceAll(line, "Radeon Graphics Processor", ""))
	}
	if isKnown {
		return
	}
	for i := range otherPatterns {
		p.apply(&otherPatterns[i], line)
	}
	switch {
	case !strings.Contains(line, "gfx") || aboutSoftware.Get().MatchString(line):
	case listOfGPUs.Get().MatchString(line):
		p.apply(&anyTargetPattern, line)
	case namesOneProcessor(line):
		p.apply(&processorPattern, line)
	}
}

func namesOneProcessor(line string) bool {
	first := anyProcessor.Get().FindString(line)
	return first != "" && !anyProcessor.Get().MatchString(strings.ReplaceAll(line, first, ""))
}
