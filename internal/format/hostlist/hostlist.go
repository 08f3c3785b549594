// Package hostlist reads and writes lists of host names with ranges, such as "gpu[01-04,10],login",
// as Slurm, pdsh and ClusterShell use them.
package hostlist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxRange is the longest range that Slurm 22.05 reads.
	maxRange = 64 << 10
	// maxDigits keeps a number within 32 bits, beyond which the tools disagree.
	maxDigits = 9
	// maxHosts bounds what a short list can expand to.
	maxHosts = 1 << 18
	// maxNameLength is the limit of DNS.
	maxNameLength = 253
)

// IsName reports whether a list can hold name. Such a name has no meaning to a shell, and is not an option.
func IsName(name string) bool {
	isOther := func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("._-", r) }
	return name != "" && len(name) <= maxNameLength && isAlphanumeric(rune(name[0])) &&
		!strings.ContainsFunc(name, isOther)
}

func isAlphanumeric(r rune) bool { return isDigit(r) || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

// host is a name, split before the number that it ends in. digits is "" if it has none that can be in a range.
type host struct {
	prefix, digits string
	number         int
}

func splitName(name string) host {
	prefix := strings.TrimRightFunc(name, isDigit)
	digits := name[len(prefix):]
	if digits == "" || len(digits) > maxDigits {
		return host{prefix: name}
	}
	number, _ := strconv.Atoi(digits) // it has only digits, and few enough
	return host{prefix: prefix, digits: digits, number: number}
}

// compare puts numbers of one width together, so that "n8 n9 n08 n09 n10" has two ranges.
func (h host) compare(other host) int {
	return cmp.Or(cmp.Compare(h.prefix, other.prefix), len(h.digits)-len(other.digits), h.number-other.number)
}

// Compare orders names as [Fold] does: gpu9 is before gpu10.
func Compare(a, b string) int { return splitName(a).compare(splitName(b)) }

// Fold returns the list of some names, which must pass [IsName]. It is sorted and has each once.
// Only a number at the end of a name goes into a range: Slurm before 23.11 reads no text after one.
func Fold(names []string) string {
	hosts := make([]host, len(names))
	for i, name := range names {
		hosts[i] = splitName(name)
	}
	slices.SortFunc(hosts, host.compare)
	hosts = slices.Compact(hosts)

	var items []string
	for len(hosts) > 0 {
		first, count := hosts[0], 1
		for first.digits != "" && count < len(hosts) && hosts[count].prefix == first.prefix {
			count++
		}
		if count == 1 {
			items = append(items, first.prefix+first.digits)
		} else {
			items = append(items, first.prefix+"["+foldNumbers(hosts[:count])+"]")
		}
		hosts = hosts[count:]
	}
	return strings.Join(items, ",")
}

// foldNumbers returns the ranges of sorted hosts that have one prefix.
func foldNumbers(hosts []host) string {
	var ranges []string
	for len(hosts) > 0 {
		first, count := hosts[0], 1
		for count < min(len(hosts), maxRange) && hosts[count].digits == pad(first.number+count, first.digits) {
			count++
		}
		if count == 1 {
			ranges = append(ranges, first.digits)
		} else {
			ranges = append(ranges, first.digits+"-"+hosts[count-1].digits)
		}
		hosts = hosts[count:]
	}
	return strings.Join(ranges, ",")
}

// pad writes a member of the range that starts at first, which gives the width.
func pad(number int, first string) string { return fmt.Sprintf("%0*d", len(first), number) }

var (
	errSyntax  = errors.New("not a list of hosts")
	errTooMany = errors.New("a list of too many hosts")
)

// Expand returns the names in a list, in its order. A name may have several ranges, and text after them.
func Expand(list string) ([]string, error) {
	var all []string
	names := []string{""} // those of the current item, as far as it has been read
	for {
		end := strings.IndexAny(list, "[,")
		if end < 0 {
			end = len(list)
		}
		if end > maxNameLength {
			return nil, errSyntax
		}
		for i := range names {
			names[i] += list[:end]
		}
		list = list[end:]
		if strings.HasPrefix(list, "[") {
			ranges, rest, closed := strings.Cut(list[1:], "]")
			if !closed || len(names[0]) > maxNameLength {
				return nil, errSyntax
			}
			var err error
			if names, err = appendRanges(names, ranges); err != nil {
				return nil, err
			}
			list = rest
			continue
		}
		if slices.ContainsFunc(names, func(name string) bool { return !IsName(name) }) {
			return nil, errSyntax
		}
		all = append(all, names...)
		if len(all) > maxHosts {
			return nil, errTooMany
		}
		if list == "" {
			return all, nil
		}
		list, names = list[1:], []string{""}
	}
}

// appendRanges returns each prefix followed by each number of some ranges, such as "01-04,10".
func appendRanges(prefixes []string, ranges string) ([]string, error) {
	var numbers []string
	for item := range strings.SplitSeq(ranges, ",") {
		low, high, isRange := strings.Cut(item, "-")
		if !isRange {
			high = low
		}
		first, last := splitName(low), splitName(high)
		if first.prefix+last.prefix != "" || low == "" || high == "" || last.number < first.number {
			return nil, errSyntax
		}
		if count := len(numbers) + last.number - first.number + 1; count > maxHosts/len(prefixes) {
			return nil, errTooMany
		}
		for number := first.number; number <= last.number; number++ {
			numbers = append(numbers, pad(number, low))
		}
	}
	names := make([]string, 0, len(prefixes)*len(numbers))
	for _, prefix := range prefixes {
		for _, number := range numbers {
			names = append(names, prefix+number)
		}
	}
	return names, nil
}
