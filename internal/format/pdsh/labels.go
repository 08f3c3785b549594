package pdsh

import (
	"slices"
	"strings"
	"unicode"

	"github.com/gfxkit/gfxkit/internal/format/pasted"
	"github.com/gfxkit/gfxkit/internal/util/sliceutil"
)

// This file decides whether labels are names of hosts. Much of what one machine prints has the same
// form: "Name: gfx1100", "amdgpu: ...", "GPU0: ...", "INFO: ...".

// fieldWords are what tools, logs and people put before a colon, with or without a number.
// The empty one is for line numbers, and for the tasks that srun numbers.
//
//nolint:misspell // the device files are named renderD128 and so on
const fieldWords = " agent amd-smi amdgpu amdgpu-arch amdkfd apu arch architecture card chip clinfo cpu cuda debug " +
	"dev device dgpu distro dmesg driver drm edit err error example fastfetch fatal gcnarchname gfx gpu graphics " +
	"hip hipinfo host igpu info input inxi isa kernel kfd log logs lspci memory model name neofetch note " +
	"nvidia-smi os out output processor rank remote renderd rocblas rocm rocm-smi rocminfo stderr stdout " +
	"system target trace type uuid vendor version vulkan vulkaninfo warn warning "

// hostStems are the field words that, in lower case and with a number, are common names of hosts too.
const hostStems = " amdgpu cpu dev gpu host rocm "

// isField reports whether a label is a known word that names no host, or has an index: "GPU[0]", "ollama[812]".
func isField(label string) bool {
	if _, list, hasList := strings.Cut(label, "["); hasList {
		return !strings.ContainsAny(list, ",-")
	}
	stem := strings.TrimRightFunc(label, unicode.IsDigit)
	number := label[len(stem):]
	isPadded := len(number) > 1 && number[0] == '0'
	isPaddedHost := stem != "" && isPadded
	isUsualHost := number != "" && strings.Contains(hostStems, " "+stem+" ")
	if isPaddedHost || isUsualHost {
		return false
	}
	return stem == "" || strings.Contains(fieldWords, " "+strings.ToLower(stem)+" ")
}

// looksLikeHost reports whether a label is spelt as hosts usually are, and as fields and functions are not.
func looksLikeHost(label string) bool {
	return label == strings.ToLower(label) && !strings.Contains(label, "_")
}

func isNumbered(b *block) bool { return strings.ContainsFunc(b.label, unicode.IsDigit) }

// evidence is how well the text under a label describes a machine by itself.
type evidence int

const (
	noGPU evidence = iota
	// namesGPU is a line that could as well be the value of a field, such as "gfx1100".
	namesGPU
	// wholeReport is a machine file, or the output of a tool that exists to list GPUs.
	wholeReport
)

// weigh looks only at the start of the lines that had the label.
func (b *block) weigh() evidence {
	const maxLines = 1000
	hadLabel := func(line numberedLine) bool { return !line.isBare }
	return weighText(joinLines(sliceutil.Filter(b.lines[:min(len(b.lines), maxLines)], hadLabel)))
}

func (t *labelledText) weighPreamble() evidence { return weighText(strings.Join(t.preamble, "\n")) }

func weighText(text string) evidence {
	if strings.Contains(text, `"schema"`) && strings.Contains(text, `"devices"`) {
		return wholeReport
	}
	found := noGPU
	for _, l := range pasted.Parse(pasted.Clean(text)) {
		switch {
		case l.Recognized && !l.Tool.Incidental && !l.Tool.Hearsay:
			return wholeReport
		case len(l.Entries) > 0 && (l.Recognized || l.Tool.Hearsay) && !l.Tool.OnlyNoted:
			found = namesGPU
		}
	}
	return found
}

// isProse reports whether a block among those of hosts is a remark, such as "Note: ..." or "GPU: MI210".
func (b *block) isProse() bool {
	if !isField(b.label) || b.failure != "" {
		return false
	}
	found := b.weigh()
	return found == noGPU || found == namesGPU && !looksLikeHost(b.label)
}

// isFromHosts reports whether the labels, apart from known fields, name hosts.
func (t *labelledText) isFromHosts() bool {
	const maxWeighed = 64
	hosts := sliceutil.Filter(t.blocks, func(b *block) bool { return !isField(b.label) })
	lines := t.messages
	for _, b := range hosts {
		lines += len(sliceutil.Filter(b.lines, func(line numberedLine) bool { return !line.isBare }))
	}
	// A few lines of prose may stand around the output, and every line of it may have been wrapped.
	const maxProse, maxPieces = 5, 3
	if lines == 0 || t.lines > maxProse+maxPieces*lines {
		return false
	}
	if t.messages > 0 || slices.ContainsFunc(t.preamble, shellCommand.Get().MatchString) {
		return true
	}
	if t.weighPreamble() == wholeReport {
		return false
	}
	describing := 0
	for _, b := range hosts[:min(len(hosts), maxWeighed)] {
		switch found := b.weigh(); {
		case found == wholeReport && (!b.hasHeading || looksLikeHost(b.label) || isNumbered(b)):
			return true
		case found != noGPU:
			describing++
		}
	}
	return describing > 0 && t.labelsSuffice(hosts, describing)
}

// labelsSuffice reports whether labels name hosts although the text under each is only a line or two about a GPU.
func (t *labelledText) labelsSuffice(hosts []*block, describing int) bool {
	for _, b := range hosts {
		// Programs number a machine's GPUs from 0.
		if !looksLikeHost(b.label) || b.label == "gpu0" && !b.hasHeading {
			return false
		}
	}
	describesGPU := func(b *block) bool { return isField(b.label) && b.weigh() != noGPU }
	if slices.ContainsFunc(t.blocks, describesGPU) || t.weighPreamble() != noGPU {
		return false
	}
	allNumbered := !slices.ContainsFunc(hosts, func(b *block) bool { return !isNumbered(b) })
	return allNumbered || describing > 1
}
