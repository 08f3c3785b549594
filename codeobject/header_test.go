package codeobject_test

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/gfxkit/gfxkit/codeobject"
	"github.com/gfxkit/gfxkit/internal/testutil/hiptest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func headerOf(code []byte) (codeobject.Header, error) {
	return codeobject.ReadHeader(bytes.NewReader(code), int64(len(code)))
}

func TestHeaderStatesWhatClangWasAskedFor(t *testing.T) {
	for _, c := range []struct {
		clang, version int
		asked, want    string
	}{
		{15, 2, "gfx803", "gfx803"},
		{15, 2, "gfx801:xnack+", "gfx801:xnack+"},
		{15, 2, "gfx900:xnack-", "gfx900:xnack-"},
		{15, 2, "gfx900:xnack+", "gfx900:xnack+"},
		{15, 2, "gfx906:sramecc-:xnack+", "gfx906:sramecc-:xnack+"},
		{15, 3, "gfx906:sramecc+:xnack-", "gfx906:sramecc+:xnack-"},
		{15, 3, "gfx908:sramecc-:xnack+", "gfx908:sramecc-:xnack+"},
		{15, 3, "gfx1030", "gfx1030"},
		{19, 4, "gfx90a", "gfx90a"},
		{19, 5, "gfx940:xnack+:sramecc-", "gfx940:sramecc-:xnack+"},
		{22, 5, "gfx1010:xnack-", "gfx1010:xnack-"},
		{22, 6, "gfx950:sramecc+", "gfx950:sramecc+"},
		{22, 6, "gfx9-generic:xnack+", "gfx9-generic:xnack+"},
		{22, 6, "gfx10-3-generic", "gfx10-3-generic"},
	} {
		t.Run(fmt.Sprintf("v%d %s", c.version, c.asked), func(t *testing.T) {
			build := hiptest.Build{Clang: c.clang, Targets: []string{c.asked}, Flags: []string{fmt.Sprint("-mcode-object-version=", c.version)}}
			got, err := headerOf(hiptest.ReadFile(t, build.CodeObject(t)))
			generic := got.Target.Processor.IsGeneric()
			if err != nil || got.Target.String() != c.want || got.Version != c.version || !got.HSA || got.Relocatable || (got.GenericVersion == 1) != generic {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}

func TestHeaderOfUnlinkedCodeAndOfOtherSystems(t *testing.T) {
	for _, c := range []struct {
		triple, processor string
		hsa               bool
	}{
		{"amdgcn-amd-amdhsa", "gfx1100", true},
		{"amdgcn-amd-amdpal", "gfx1100", false},
		{"amdgcn-mesa-mesa3d", "gfx1030", false},
		{"r600--", "cypress", false},
	} {
		dir := t.TempDir()
		hiptest.Write(t, filepath.Join(dir, "k.ll"), []byte("define amdgpu_cs void @k() { ret void }\n"))
		if c.hsa {
			hiptest.Write(t, filepath.Join(dir, "k.ll"), []byte("define amdgpu_kernel void @k() { ret void }\n"))
		}
		code := testenv.Run(t, dir, "llc-22", "-mtriple="+c.triple, "-mcpu="+c.processor, "-filetype=obj", "k.ll", "-o", "-")
		got, err := headerOf([]byte(code))
		if err != nil || got.Target.String() != c.processor || got.HSA != c.hsa || !got.Relocatable || (got.Version != 0) != c.hsa {
			t.Errorf("%s: got %+v, %v", c.triple, got, err)
		}
	}
}

func TestHeaderOfANewerProcessor(t *testing.T) {
	code := hiptest.CodeObject("gfx1100", 6)
	code[48] = 0xee
	if got, err := headerOf(code); err != nil || got.Target.Processor != "unknown-0xee" {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestHeaderRejectsTruncatedAndCPUCode(t *testing.T) {
	code := hiptest.ReadFile(t, testenv.Repo(t, "testdata", "sample.hsaco"))
	for size := range code {
		if got, err := headerOf(code[:size]); err == nil {
			t.Fatalf("the first %d of %d bytes read as %+v", size, len(code), got)
		}
	}
	if _, err := headerOf(hiptest.ReadFile(t, hiptest.Sample(t))); !errors.Is(err, codeobject.ErrNotGPUCode) {
		t.Errorf("a host library gives %v", err)
	}
}

func FuzzReadHeader(f *testing.F) {
	f.Add(hiptest.SPIRV())
	for version := 2; version <= 6; version++ {
		f.Add(hiptest.CodeObject("gfx906:xnack+", version))
	}
	f.Fuzz(func(t *testing.T, code []byte) {
		if got, err := headerOf(code); err == nil && got.Format != codeobject.Bitcode && got.Target.Processor == "" {
			t.Errorf("no error and no target: %+v", got)
		}
	})
}
