package tensile_test

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/tinylib/msgp/msgp"

	"github.com/gfxkit/gfxkit/internal/format/tensile"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
	"github.com/gfxkit/gfxkit/target"
)

func TestKindOf(t *testing.T) {
	for name, want := range map[string]tensile.Kind{
		"TensileLibrary_lazy_gfx1100.dat":          tensile.LazyIndex,
		"TensileLibrary_lazy_gfx1100.dat.zlib":     tensile.LazyIndex,
		"TensileLibrary_lazy_gfx1100.yaml":         tensile.LazyIndexYAML,
		"TensileLibrary.dat":                       tensile.WholeIndex,
		"TensileLibrary_gfx906.dat":                tensile.WholeIndex,
		installtest.AssemblyStem + "_gfx1100.dat":  tensile.Table,
		installtest.AssemblyStem + "_gfx1100.co":   tensile.Other,
		installtest.FallbackStem + ".dat":          tensile.Other,
		"TensileLibrary_HH_HH_HA_Bias_gfx1100.dat": tensile.Other,
		"Kernels.so-000-gfx1100.hsaco":             tensile.Other,
	} {
		if got := tensile.KindOf(name); got != want {
			t.Errorf("%s: got %d, want %d", name, got, want)
		}
	}
}

func TestLazyIndex(t *testing.T) {
	index := installtest.TensileIndex("b", "a", "b")
	for name, data := range map[string][]byte{"index.dat": index, "index.dat.zlib": installtest.Zlib(index)} {
		stems, err := tensile.ReadLazyIndex(testenv.Must(tensile.Decompress(name, bytes.NewReader(data))))
		if err != nil || !slices.Equal(stems, []string{"a", "b"}) {
			t.Errorf("%s: got %q, %v", name, stems, err)
		}
	}
	for size := range len(index) {
		if _, err := tensile.ReadLazyIndex(bytes.NewReader(index[:size])); err == nil {
			t.Fatalf("%d of %d bytes gave no error", size, len(index))
		}
	}
}

const yamlIndex = `library:
  rows:
  - library: {type: Placeholder, value: TensileLibrary_B}
  - library:
      type: Placeholder
      value: "TensileLibrary_A"
`

func TestLazyIndexYAML(t *testing.T) {
	stems, err := tensile.ReadLazyIndexYAML(strings.NewReader(yamlIndex))
	if err != nil || !slices.Equal(stems, []string{"TensileLibrary_A", "TensileLibrary_B"}) {
		t.Errorf("got %q, %v", stems, err)
	}
}

func TestTable(t *testing.T) {
	for _, isSource := range [][]bool{nil, {true}, {false}, {false, false, true}} {
		source, assembly, err := tensile.ReadTable(bytes.NewReader(installtest.TensileTable(isSource...)))
		if err != nil || source != slices.Contains(isSource, true) || assembly != slices.Contains(isSource, false) {
			t.Errorf("%v: got %v, %v, %v", isSource, source, assembly, err)
		}
	}
}

// wholeIndex returns a predicate for each processor, encoded by the MessagePack library.
func wholeIndex(processors ...string) []byte {
	var data []byte
	for _, p := range processors {
		data = msgp.AppendMapHeader(data, 2)
		for _, text := range []string{"type", "Processor", "value", p} {
			data = msgp.AppendString(data, text)
		}
	}
	return data
}

func TestWholeIndex(t *testing.T) {
	got, err := tensile.ReadWholeIndex(bytes.NewReader(wholeIndex("gfx906", "nonsense", "gfx1030", "gfx906")))
	if err != nil || !slices.Equal(got, []target.Processor{"gfx906", "gfx1030"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzDataFiles(f *testing.F) {
	f.Add(installtest.TensileIndex("b", "a"))
	f.Add(installtest.TensileTable(true, false))
	f.Add(wholeIndex("gfx906"))
	f.Add([]byte(yamlIndex))
	f.Add(bytes.Repeat([]byte("\x81\xa1a"), 1000)) // deeply nested maps
	f.Fuzz(func(t *testing.T, data []byte) {
		stems, err := tensile.ReadLazyIndex(bytes.NewReader(data))
		if err == nil && (!slices.IsSorted(stems) || slices.Contains(stems, "")) {
			t.Errorf("got the stems %q", stems)
		}
		_, _ = tensile.ReadLazyIndexYAML(bytes.NewReader(data))
		_, _, _ = tensile.ReadTable(bytes.NewReader(data))
		_, _ = tensile.ReadWholeIndex(bytes.NewReader(data))
	})
}
