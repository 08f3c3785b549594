package target

import (
	"regexp"
	"strings"
	"testing"
)

// Lookups search the tables' text, which is sound only while it has this form.
func TestTablesAreWellFormed(t *testing.T) {
	productCells := regexp.MustCompile(`^([1-9]\d*)?\t([0-9a-f]{4}(:[0-9a-f]{2}(,[0-9a-f]{2})*)?( |$))*$`)
	chipCells := regexp.MustCompile(`^(card|apu)(\t([0-9a-f]{4}( [0-9a-f]{4})*)?){2}$`)
	devices := map[string]bool{}
	for cells := range tableRows(chipTable) {
		if !Processor(cells[0]).Known() || cells[2] == "" || !chipCells.MatchString(cells[1]+"\t"+cells[3]+"\t"+cells[4]) {
			t.Errorf("chips.tsv: %q", cells)
		}
		for _, device := range strings.Fields(cells[3] + " " + cells[4]) {
			devices[device] = true
		}
	}
	for cells := range tableRows(productTable) {
		if !productCells.MatchString(cells[2] + "\t" + cells[3]) {
			t.Errorf("products.tsv: %q", cells)
		}
		for _, device := range strings.Fields(cells[3]) {
			if !devices[device[:4]] {
				t.Errorf("chips.tsv lacks %s, of the %s", device[:4], cells[1])
			}
		}
	}
}
