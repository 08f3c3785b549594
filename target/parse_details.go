package target

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/util/lazy"
)

// embeddedPCIID matches a PCI ID in a longer name. Its groups are the device and the revision.
var embeddedPCIID = lazy.Regexp{
	Pattern: `(?:[\[(]1002:|\(0x(?:0000)?|\[amd/ati\] device )` + // lspci -nn, Windows, lspci on a new card
		`([0-9a-f]{4})\b(?::([0-9a-f]{2}))?[\])]?(?: ?\(rev ([0-9a-f]{2})\))?`,
}

// cutPCIIDs reads the PCI IDs in a lower-case name, and returns the rest.
func (pn *parsedName) cutPCIIDs(name string) string {
	return embeddedPCIID.Get().ReplaceAllStringFunc(name, func(text string) string {
		groups := embeddedPCIID.Get().FindStringSubmatch(text)
		id, _ := parsePCIName(strings.TrimSuffix("1002:"+groups[1]+":"+cmp.Or(groups[2], groups[3]), ":"))
		if product, ok := id.Product(0); ok {
			pn.names = append(pn.names, match{products: []Product{product}})
			pn.statesChip = true
		}
		return "()"
	})
}

// details matches the phrases around a name that say nothing of its processor, although their words alone could.
var details = lazy.Regexp{
	Pattern: `\b(?:[0-9a-f]{4,}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]\b` + // a PCI address
		`|^(?:gpu|device)[- ]\d{1,2}:|\bdriver: amdgpu(?: v: \S+)?` + // fastfetch's and inxi's labels
		`|^opengl renderer string:` +
		`|\b(?:\d{1,2}|dual|quad|six|eight|twelve|sixteen)[- ](?:core|thread)s?\b|\bprocessor\b` +
		`|\(\d{1,2}(?: cpus)?\) *(?:$|,? ?[@~])|× ?\d+` + // a count of threads
		`|[@~]? ?\b(?:\d\.\d+ ?ghz|\d+ ?mhz)\b` + // but "HD 7970 GHz Edition" is a model
		`|\b(?:microsoft surface|creator)\W+edition|\(oem only\)` +
		`|\b\d{2,4}[- ]bit\b|\bpci(?:-?e|[- ]express) ?[3-6]\.0(?: x\d{1,2})?\b` +
		`|\b\d{5}-\d\d-\d\dg\b|\brx-\d\d\w{7}\b|\bgv-r\w+` + // Sapphire's, XFX's and Gigabyte's part numbers
		`|\bpowered by\b|\barchitecture\b|\bnon[- ]xt\b|\bintel core (?:i\d|ultra \d)(?:[- ]\d{3,5}\w*)?` +
		`|\b(?:gaming [xz]|nitro\+? se|vapor-x|challenger (?:d|itx|pro)` + // lines of cards
		`|phantom gaming d|merc \d{3})\b`,
}

// fractionalSize matches a size of memory as fastfetch prints it: "15.98 GiB".
var fractionalSize = lazy.Regexp{Pattern: `\b\d{1,5}\.\d+ ?[gm]i?b\b`}

// withoutDetails removes addresses, clocks and the like from a lower-case name, and rounds its sizes of memory.
func withoutDetails(name string) string {
	name = details.Get().ReplaceAllString(name, " ")
	return fractionalSize.Get().ReplaceAllStringFunc(name, func(size string) string {
		number := strings.TrimRight(size, letters+" ")
		value, _ := strconv.ParseFloat(number, 64) // the pattern is a number's
		return strconv.Itoa(int(math.Round(value))) + size[len(number):]
	})
}
