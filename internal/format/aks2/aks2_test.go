package aks2_test

import (
	"bytes"
	"maps"
	"testing"

	"github.com/gfxkit/gfxkit/internal/format/aks2"
	"github.com/gfxkit/gfxkit/internal/testutil/installtest"
	"github.com/gfxkit/gfxkit/internal/testutil/testenv"
)

func sampleImages() map[string][]byte {
	return map[string][]byte{"first": []byte("some code"), "not compiled": nil, "second": []byte("more")}
}

// readCode returns the code of each image, by name.
func readCode(data []byte) (map[string][]byte, error) {
	archive, err := aks2.ReadAll(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	images := map[string][]byte{}
	for image, err := range archive.Images() {
		if err != nil {
			return nil, err
		}
		images[image.Name], err = archive.Code(image)
		if err != nil {
			return nil, err
		}
	}
	return images, nil
}

func TestArchiveCompressedByXZ(t *testing.T) {
	got, err := readCode(installtest.AKS2(t, sampleImages()))
	if err != nil || !maps.EqualFunc(got, sampleImages(), bytes.Equal) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestReadDirectoryLeavesTheCode(t *testing.T) {
	want := sampleImages()
	archive := testenv.Must(aks2.ReadDirectory(bytes.NewReader(installtest.StoredAKS2(want))))
	count := 0
	for image, err := range archive.Images() {
		count++
		if err != nil || image.Size != int64(len(want[image.Name])) || image.Compiled() != (want[image.Name] != nil) {
			t.Errorf("got %+v, %v", image, err)
		}
		if code, _ := archive.Code(image); len(code) > 0 {
			t.Errorf("the code of %s was decompressed", image.Name)
		}
	}
	if count != len(want) {
		t.Errorf("got %d images, want %d", count, len(want))
	}
}

func TestAForgedHeaderIsAnError(t *testing.T) {
	for field, offset := range map[string]int{"the image count": 8, "the directory's size": 12} {
		data := installtest.StoredAKS2(sampleImages())
		copy(data[offset:], "\xff\xff\xff\xff")
		if _, err := readCode(data); err == nil {
			t.Errorf("%s gave no error", field)
		}
	}
}

func FuzzArchive(f *testing.F) {
	f.Add(installtest.StoredAKS2(sampleImages()))
	f.Add([]byte(aks2.Magic + "\xff\xff\xff\xff\xff\xff\xff\xff\x01\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, allErr := readCode(data)
		_, directoryErr := aks2.ReadDirectory(bytes.NewReader(data))
		if allErr == nil && directoryErr != nil {
			t.Errorf("all of it can be read, but not the directory: %v", directoryErr)
		}
	})
}
