package target

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Find returns the target that a name stands for, in any case and spacing. The name may be:
//
//   - a processor, alias, generic target or target ID, for which the product is zero;
//   - a product ("rx6700xt", "AMD Radeon RX 6700 XT", "780M", "Steam Deck") or a code name ("Navi 22");
//   - a PCI id ("1002:73df").
//
// A feature that the name does not state is [Any], except that Instinct cards have sramecc+.
// A well-formed gfx name that the table lacks is returned as it is: see [Processor.Known].
// A name that fits several processors gives an [*AmbiguousError], and one that fits none an [*UnknownError].
func Find(name string) (ID, Product, error) {
	name = strings.TrimSpace(name)
	lower := strings.ToLower(name)
	if name == "" {
		return ID{}, Product{}, errors.New(`the name is empty; give one such as gfx1100 or "RX 6700 XT"`)
	}
	if id, ok := typedPCIID(lower); ok {
		return findPCI(id)
	}
	processor, _, _ := strings.Cut(strings.TrimPrefix(lower, "amdgcn-amd-amdhsa--"), ":")
	if _, known := Lookup(processor); known || Processor(processor) == SPIRV || wellFormed(processor) {
		id, err := ParseID(lower)
		if err == nil && !wellFormed(processor) || id.Processor.Known() {
			err = id.Validate()
		}
		if err != nil {
			return ID{}, Product{}, err
		}
		return id, Product{}, nil
	}
	switch fits := fitting(lower); len(fits) {
	case 0:
		return ID{}, Product{}, &UnknownError{name, suggest(processor)}
	case 1:
		return found(name, fits[0])
	default:
		return ID{}, Product{}, &AmbiguousError{Name: name, Candidates: fits}
	}
}

// found refuses a product whose processor depends on the system.
func found(name string, product Product) (ID, Product, error) {
	if onLinux := product.onLinux(); onLinux != product {
		return ID{}, Product{}, &AmbiguousError{Name: name, Candidates: []Product{product, onLinux}, BySystem: true}
	}
	return product.target(), product, nil
}

// wellFormed reports whether hardware that is newer than the table could have this name.
func wellFormed(name string) bool {
	const oldest, newest = 6, 19
	digits, ok := strings.CutPrefix(name, "gfx")
	if !ok || len(digits) < 3 || digits[0] < '1' {
		return false
	}
	major, majorErr := strconv.Atoi(digits[:len(digits)-2])
	_, restErr := strconv.ParseUint(digits[len(digits)-2:], 16, 8)
	return majorErr == nil && restErr == nil && major >= oldest && major <= newest
}

// typedPCIID reads "1002:73df" as lspci, sysfs and Windows spell it.
func typedPCIID(text string) (id PCIID, ok bool) {
	if _, rest, windows := strings.Cut(text, "ven_"); windows && len(rest) >= len("1002&dev_73df") {
		text = rest[:4] + ":" + rest[9:13]
	} else if len(text) == len("0x73df") && strings.HasPrefix(text, "0x") {
		text = "1002:" + text
	}
	if !strings.Contains(text, ":") {
		return PCIID{}, false
	}
	text = strings.NewReplacer("0x", "", "[", "", "]", "", " ", "", "(rev", ":", ")", "").Replace(text)
	return id, id.UnmarshalText([]byte(text)) == nil
}

func findPCI(id PCIID) (ID, Product, error) {
	product, ok := id.Product(0)
	switch {
	case id.Vendor != VendorAMD:
		return ID{}, Product{}, fmt.Errorf("%s is not an AMD GPU: their PCI ids start with 1002", id)
	case !ok:
		return ID{}, Product{}, fmt.Errorf("%s is not the PCI id of a known AMD GPU; %s", id, howToFindOut)
	}
	return found(id.String(), product)
}

func (p Product) target() ID {
	id := ID{Processor: p.Processor}
	// Only Instinct cards have a processor with AGPRs, so that code names count too.
	if p.Processor.Has(SRAMECC) && (p.Processor.Has(AGPRs) || strings.HasPrefix(p.Name, "Instinct") && !strings.Contains(p.Name, "Radeon")) {
		id.SRAMECC = On
	}
	return id
}

const howToFindOut = "to find out its processor, run 'gfxkit detect' on that machine, or 'rocminfo | grep gfx' (on Windows, hipInfo)"

// AmbiguousError is the error for a name that does not settle the processor.
type AmbiguousError struct {
	Name string
	// Candidates has one product for each processor.
	Candidates []Product
	// BySystem is set if the two candidates are one card: as it is, and as ROCm on Linux takes it.
	BySystem bool
}

func (e *AmbiguousError) Error() string {
	if c := e.Candidates; e.BySystem && len(c) == 2 {
		return fmt.Sprintf("%q is ambiguous: the %s is %s on Windows, but ROCm on Linux takes it for %s; %s",
			e.Name, c[0].Name, c[0].Processor, c[1].Processor, howToFindOut)
	}
	candidates := make([]string, len(e.Candidates))
	for i, c := range e.Candidates {
		candidates[i] = string(c.Processor)
		if c.Name != "" && productKey(c.Name) != productKey(e.Name) {
			candidates[i] += " (" + c.Name + ")"
		}
	}
	if productKey(e.Name) == "" {
		candidates = append(candidates, "a card that is newer than its driver")
	}
	return fmt.Sprintf("%q is ambiguous: it may be %s; %s", e.Name, alternatives(candidates), howToFindOut)
}

// UnknownError is the error for a name that is no processor or product.
type UnknownError struct {
	Name string
	// Suggestions are the known names that are most like it, if any is.
	Suggestions []string
}

func (e *UnknownError) Error() string {
	advice := "'gfxkit targets --products' lists them"
	if isCPU(e.Name) {
		advice = "name the CPU's graphics, such as 780M; " + howToFindOut
	} else if len(e.Suggestions) > 0 {
		advice = "did you mean " + alternatives(e.Suggestions) + "?"
	}
	return fmt.Sprintf("%.80q is not a known AMD GPU or processor; %s", e.Name, advice)
}

func alternatives(words []string) string {
	if len(words) < 2 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:len(words)-1], ", ") + " or " + words[len(words)-1]
}

// onePerProcessor keeps the first product of each processor.
func onePerProcessor(products []Product) []Product {
	slices.SortStableFunc(products, func(a, b Product) int { return a.Processor.Compare(b.Processor) })
	return slices.CompactFunc(products, func(a, b Product) bool { return a.Processor == b.Processor })
}
