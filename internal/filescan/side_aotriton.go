package filescan

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/mikelolasagasti/xz"

	"github.com/gfxkit/gfxkit/inventory"
	"github.com/gfxkit/gfxkit/target"
)

const aks2Magic = "AKS2"

// oldImageNames are the GPUs in the names of a family's images up to AOTriton 0.9. Later names end in the processor.
var oldImageNames = [...]struct {
	suffix    string
	processor target.Processor
}{{"-Gpu-Navi31", "gfx1100"}, {"-Gpu-Navi32", "gfx1101"}, {"-Gpu-RX9070XT", "gfx1201"}}

// xzReaders saves a dictionary of 8 MiB for each of the hundreds of archives that a wheel streams past.
var xzReaders = sync.Pool{New: func() any {
	r, _ := xz.NewReader(nil, 0) // it can fail only on input
	return r
}}

var errShortAKS2 = errors.New("it is cut short")

// IsFamilySample reports whether a file is one of those by which a family's folder of AOTriton's,
// such as amd-gfx11xx, shows the members that were built: an archive of the main kernel.
func IsFamilySample(name string) bool {
	dir := path.Dir(name)
	return path.Ext(name) == ".aks2" && path.Base(dir) == "attn_fwd" && strings.HasSuffix(path.Dir(path.Dir(dir)), "x")
}

// readAKS2 reads the archive of one of AOTriton's kernels. Its images are costly to inflate and
// no verdict needs them, so they are read for listings alone.
func readAKS2(f *File, file sideFile) error {
	if !file.opts.AllFiles && !IsFamilySample(file.name) {
		return nil
	}
	if err := readAKS2Images(f, file); err != nil && file.opts.AllFiles {
		return fmt.Errorf("damaged AKS2 archive: %w", err)
	} else if err != nil {
		f.FamilyMembers = nil // a sample that tells nothing; the verdict says that the members are not known
	}
	return nil
}

func readAKS2Images(f *File, file sideFile) error {
	var head struct{ Magic, Size, Count, DirectorySize uint32 }
	if err := binary.Read(file, binary.LittleEndian, &head); err != nil {
		return err
	}
	stream := xzReaders.Get().(*xz.Reader)
	defer xzReaders.Put(stream)
	if err := stream.Reset(file); err != nil {
		return err
	}
	wanted := head.DirectorySize
	if file.opts.AllFiles {
		wanted = head.Size
	}
	data, err := io.ReadAll(io.LimitReader(stream, min(int64(wanted), maxInflated)))
	if err != nil {
		return err
	}
	if int64(head.DirectorySize) > int64(len(data)) {
		return errShortAKS2
	}
	directory, images := data[:head.DirectorySize], data[head.DirectorySize:]
	for range head.Count {
		var row struct{ SharedMemory, Threads, Offset, Size, NameLength uint32 }
		n, err := binary.Decode(directory, binary.LittleEndian, &row)
		if err != nil || int64(row.NameLength) > int64(len(directory)-n) {
			return errShortAKS2
		}
		name := strings.TrimSuffix(string(directory[n:n+int(row.NameLength)]), "\x00")
		directory = directory[n+int(row.NameLength):]
		if row.Size == 0 { // a variant that did not compile
			continue
		}
		if p := imageProcessor(name); p != "" && !slices.Contains(f.FamilyMembers, p) {
			f.FamilyMembers = append(f.FamilyMembers, p)
		}
		if !file.opts.AllFiles {
			continue
		}
		if int64(row.Offset)+int64(row.Size) > int64(len(images)) {
			return errShortAKS2
		}
		entry := inventory.Entry{Size: int64(row.Size)}
		if err := readStreamedCode(&entry, bytes.NewReader(images[row.Offset:]), file.opts); err != nil {
			return err
		}
		entry.Target, f.Loading = entry.Header.Target, inventory.Module
		f.Bundles = append(f.Bundles, inventory.Bundle{Container: inventory.Bare, Entries: []inventory.Entry{entry}})
	}
	return nil
}

func imageProcessor(name string) target.Processor {
	for _, old := range oldImageNames {
		if strings.HasSuffix(name, old.suffix) {
			return old.processor
		}
	}
	if id, _, after, ok := TargetInName(name); ok && after == "" {
		return id.Processor
	}
	return ""
}
