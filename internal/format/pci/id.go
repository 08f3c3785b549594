package pci

import "strings"

// CanonicalID rewrites a PCI ID from the form of lspci ("[1002:73df] (rev c1)"), sysfs ("0x73df") or Windows
// ("PCI\VEN_1002&DEV_73DF&REV_C1") to the one that target.PCIID unmarshals. Other text does not become an ID.
func CanonicalID(text string) []byte {
	const (
		digits      = len("73df")
		deviceStart = len("1002&dev_")
		deviceEnd   = deviceStart + digits

		revisionDigits = len("c1")
	)
	text = strings.ToLower(strings.TrimSpace(text))
	_, windowsID, isWindows := strings.Cut(text, "ven_")
	switch {
	case isWindows && len(windowsID) >= deviceEnd && !strings.ContainsAny(text, " \t\n"):
		text = windowsID[:digits] + ":" + windowsID[deviceStart:deviceEnd]
		if _, revision, ok := strings.Cut(windowsID, "&rev_"); ok && len(revision) >= revisionDigits {
			text += ":" + revision[:revisionDigits]
		}
	case strings.HasPrefix(text, "0x") && len(text) == len("0x")+digits:
		text = "1002:" + text
	}
	if !strings.Contains(text, ":") {
		return nil
	}
	return []byte(strings.NewReplacer("0x", "", "[", "", "]", "", " ", "", "(rev", ":", ")", "").Replace(text))
}
