package pasted

import (
	"regexp"
	"sync"
)

// linePattern describes a line that is not of the form "label: value".
type linePattern struct {
	tool *Tool
	// pattern must match at the start of the line, ignoring case. Its named groups are those of
	// fieldOfGroup; "id", which identifies the device; and "rest", which is read as "label: value".
	pattern string
	// onlyIfCurrent is set for a pattern that is too loose to count outside the tool's own output.
	onlyIfCurrent bool
	// substring, if set, must be in the line. It spares other lines a slow pattern.
	substring string
}

const (
	busAddress   = `(?:[0-9a-f]{4,8}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]`
	addressGroup = `(?P<address>` + busAddress + `)`
	addressAsID  = `(?P<id>` + addressGroup + `)`
	deviceGroup  = `(?P<hexdevice>[0-9a-f]{4})`

	lspciClass = `(?:VGA compatible controller|Display controller|3D controller|Processing accelerators)` +
		`(?: \[\w{4}\])?`
	lspciVendor   = `(?:Advanced Micro Devices.*?\[AMD/ATI\]|ATI Technologies Inc)`
	lspciRevision = `\s+\(rev (?P<hexrevision>\w\w)\)`
)

// linePatterns is tried in order.
var linePatterns = [...]linePattern{
	{tool: &rocminfo, pattern: `Agent (?P<id>\d+)$`},
	{
		tool: &rocminfo,
		pattern: `(?:ROCk module|WSL environment detected|HSA System Attributes|rocminfo:|` +
			`hsa api call failure|Unable to open /dev/kfd)`,
	},

	{tool: &hipInfo, pattern: `device#\s+(?P<id>\d+)$`},

	{tool: &amdSMI, pattern: `GPU\s*:\s*(?P<id>\d+)$`},
	// A row of the default table.
	{tool: &amdSMI, pattern: `\|\s*` + addressAsID + `\s+(?P<product>[^|]*?)\s*\|`},

	{tool: &rocmSMI, pattern: `GPU\[(?P<id>\d+)\]\s*:\s*(?P<rest>.*)`},
	{tool: &rocmSMI, pattern: `card(?P<id>\d+):$`},
	// The banner, or the header of a table; and then a row of one.
	{tool: &rocmSMI, pattern: `(?:=+ ROCm System Management|GPU\s+(?:NODE\s+)?DID\s|Device\s+Node\s+IDs)`},
	{
		tool: &rocmSMI, onlyIfCurrent: true,
		pattern: `(?P<id>\d+)\s+(?:(?P<node>\d{1,3})\s+)?(?:0x)?` + deviceGroup + `[\s,]` +
			`(?:.*?\s(?P<name>gfx\w+))?(?:.*\s` + addressGroup + `)?`,
	},

	// clinfo -l.
	{tool: &clinfo, pattern: `Platform #\d+(?P<platform>:)`},
	{tool: &clinfo, pattern: `[-+ ]*Device #\d+: (?P<name>.*)`},

	{tool: &vulkaninfo, pattern: `GPU(?P<id>\d+):$`},
	{tool: &vulkaninfo, pattern: `GPU id\s*[:=]\s*(?P<id>\d+) \((?P<product>.*)\)(?: \[.*\])?:?$`},
	// Mesa's list of devices.
	{
		tool: &vulkaninfo,
		pattern: `GPU (?P<id>\d+): (?P<hexvendor>[0-9a-f]+):(?P<hexdevice>[0-9a-f]+) ` +
			`"(?P<product>.*)" (?P<type>[a-z ]+?)\s*` + addressGroup + `?$`,
	},

	// Plain lspci, and lspci -nn.
	{
		tool: &lspci, substring: "ATI",
		pattern: `(?:.*\s)?` + addressAsID + `\s+` + lspciClass + `:\s+` + lspciVendor + `\s+(?P<product>.*?)` +
			`(?:\s+\[1002:` + deviceGroup + `\](?:` + lspciRevision + `)?|` + lspciRevision + `|\s+\(prog-if|$)`,
	},
	// lspci -n.
	{tool: &lspci, pattern: addressAsID + `\s+(?:03\w\w|1200):\s+1002:` + deviceGroup + `(?:` + lspciRevision + `)?`},
	// Another vendor's GPU.
	{tool: &lspci, pattern: busAddress + `\s+` + lspciClass + `:`},

	{tool: &agentEnumerator, pattern: `(?P<isa>gfx[0-9a-z]+(?:-strict)?(?::[a-z]+[-+])*)$`},
}

var compiledLinePatterns = sync.OnceValue(func() (compiled [len(linePatterns)]*regexp.Regexp) {
	for i, p := range linePatterns {
		compiled[i] = regexp.MustCompile(`(?i)^` + p.pattern)
	}
	return compiled
})

// fieldOfGroup returns the field that a pattern's named group gives. prefix goes before the group's
// text, so that hexadecimal digits are read as such.
func fieldOfGroup(group string) (field Field, prefix string) {
	switch group {
	case "product":
		return Product, ""
	case "name":
		return Name, ""
	case "isa":
		return ISA, ""
	case "type":
		return Type, ""
	case "node":
		return Node, ""
	case "address":
		return Address, ""
	case "platform":
		return platformStart, ""
	case "hexvendor":
		return VendorID, "0x"
	case "hexdevice":
		return DeviceID, "0x"
	case "hexrevision":
		return Revision, "0x"
	}
	return noField, ""
}
