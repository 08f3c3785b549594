package target

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/internal/format/pci"
	"github.com/gfxkit/gfxkit/internal/format/triple"
)

// Find returns the target that a name means, in any case and spacing. The name may be:
//
//   - a processor, alias, generic target or target ID, for which the product is zero;
//   - a product ("rx6700xt", "AMD Radeon RX 6700 XT", "780M", "Steam Deck") or a code name ("Navi 22");
//   - a CPU ("Ryzen 9 7950X", "5600G"), for which the product is its iGPU;
//   - a PCI ID ("1002:73df").
//
// A name may choose among the sizes that a product is sold in: "RX 9060 XT 8GB". It may have the words
// that shops, drivers and computers' makers add, but none is dropped that could change the processor, such as "laptop".
// A feature that the name does not state is [Any], except that Instinct cards have sramecc+.
// A well-formed gfx name that the table lacks is returned as it is: see [Processor.Known].
// A name that matches several processors gives an [*AmbiguousError], and one that matches none
// an [*UnknownError]. For lists and families, see [SplitList] and [FindFamily].
func Find(name string) (ID, Product, error) {
	name = strings.TrimSpace(plainText(name))
	if name == "" {
		return ID{}, Product{}, errors.New(`the name is empty; give one such as gfx1100 or "RX 6700 XT"`)
	}
	lower := strings.ToLower(name)
	if pciID, ok := parsePCIName(lower); ok {
		return findPCIID(pciID)
	}
	if processor, ok := targetIDProcessor(lower); ok {
		id, err := findTargetID(lower, processor)
		return id, Product{}, err
	}
	pn := parseName(lower)
	switch found := pn.resolve(); {
	case len(found.products) == 0:
		return ID{}, Product{}, pn.unknownError(name, found)
	case len(found.products) > 1 || found.cpuWithoutIGPU != "":
		return ID{}, Product{},
			&AmbiguousError{Name: name, Candidates: found.products, cpuWithoutIGPU: found.cpuWithoutIGPU}
	case pn.targetID.SRAMECC != Any || pn.targetID.XNACK != Any:
		return pn.targetID, found.products[0], nil
	default:
		return resolveProduct(name, found.products[0])
	}
}

// parsePCIName parses a PCI ID as any tool writes it.
func parsePCIName(name string) (PCIID, bool) {
	var id PCIID
	err := id.UnmarshalText(pci.CanonicalID(name))
	return id, err == nil
}

// targetIDProcessor returns the processor's name in a lower-case name that is meant as a target ID.
func targetIDProcessor(name string) (string, bool) {
	processor, _, _ := strings.Cut(triple.TrimHSA(name), ":")
	_, known := Lookup(processor)
	return processor, known || Processor(processor) == SPIRV || isGfxName(processor)
}

// findTargetID parses a target ID that starts with processor, and validates it unless that
// processor is newer than the table.
func findTargetID(text, processor string) (ID, error) {
	id, err := ParseID(text)
	if err != nil {
		return ID{}, err
	}
	if isGfxName(processor) && !id.Processor.Known() {
		return id, nil
	}
	if err := id.Validate(); err != nil {
		return ID{}, err
	}
	return id, nil
}

// isGfxName reports whether name has the form of a processor's: "gfx", a plausible major
// version in decimal, and two hexadecimal digits.
func isGfxName(name string) bool {
	const minMajor, maxMajor = 6, 19
	const hexDigits = 2
	version, ok := strings.CutPrefix(name, "gfx")
	if !ok || len(version) <= hexDigits || version[0] < '1' {
		return false
	}
	split := len(version) - hexDigits
	major, majorErr := strconv.Atoi(version[:split])
	_, restErr := strconv.ParseUint(version[split:], 16, 8)
	return majorErr == nil && restErr == nil && major >= minMajor && major <= maxMajor
}

func findPCIID(id PCIID) (ID, Product, error) {
	if id.Vendor != VendorAMD {
		return ID{}, Product{}, fmt.Errorf("%s is not an AMD GPU: AMD's PCI IDs start with 1002", id)
	}
	product, ok := id.Product(0)
	if !ok {
		return ID{}, Product{}, fmt.Errorf("%s is not the PCI ID of a known AMD GPU; %s", id, howToFindOut)
	}
	return resolveProduct(id.String(), product)
}

// resolveProduct returns Find's results for the one product that name matches. It fails if
// the product's processor depends on the operating system.
func resolveProduct(name string, product Product) (ID, Product, error) {
	if product.dependsOnSystem() {
		candidates := []Product{product, product.onLinux()}
		return ID{}, Product{}, &AmbiguousError{Name: name, Candidates: candidates, BySystem: true}
	}
	id := ID{Processor: product.Processor}
	if product.Processor.Has(SRAMECC) && product.isInstinct() {
		id.SRAMECC = On
	}
	return id, product, nil
}
