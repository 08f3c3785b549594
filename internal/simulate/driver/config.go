package driver

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"strings"

	"github.com/gfxkit/gfxkit/internal/simulate/hardware"
	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/internal/util/environ"
)

// configFile is the name of the file, in a simulation's directory, that src/config.h describes.
const configFile = "config"

// configHeader is the struct config of src/config.h. Each offset is from the start of the file.
type configHeader struct {
	RootDev, RootIno                              uint64
	Devices, FileSystems, RealDevices             span
	Directory, Library, Root, Prefixes, Variables uint32
	_                                             uint32
}

type span struct{ Offset, Count uint32 }

// writeConfig writes what the library needs to redirect paths, and to keep a process's children in the simulation.
func writeConfig(dir string, m hardware.Machine) error {
	root := filepath.Join(dir, simdir.Root)
	devices, err := findDevices(root, m)
	if err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(dir, escapedFile), nil, 0o644); err != nil {
		return err
	}
	host := surveyHost(root, hardware.Redirects())
	info, err := os.Stat(root)
	if err != nil {
		return err
	}

	header := configHeader{RootDev: numbersOf(info).dev, RootIno: numbersOf(info).ino}
	data := make([]byte, binary.Size(header))
	// The arrays come first, to be aligned.
	header.Devices = appendSpan(&data, devices)
	header.FileSystems = appendSpan(&data, host.fileSystems)
	header.RealDevices = appendSpan(&data, host.realDevices)
	header.Directory = appendTexts(&data, dir)
	header.Library = appendTexts(&data, filepath.Join(dir, simdir.Library))
	header.Root = appendTexts(&data, root)
	header.Prefixes = appendTexts(&data, host.prefixes...)
	header.Variables = appendTexts(&data, environ.Change(nil, defaultVariables(), nil)...)
	if _, err := binary.Encode(data, binary.LittleEndian, header); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, configFile), data, 0o644)
}

func appendSpan[T deviceFile | uint64](data *[]byte, items []T) span {
	s := span{uint32(len(*data)), uint32(len(items))}
	*data, _ = binary.Append(*data, binary.LittleEndian, items) // fails only for a type without a fixed size
	return s
}

// appendTexts appends C strings and an empty one, and returns the offset of the first.
func appendTexts(data *[]byte, texts ...string) uint32 {
	offset := uint32(len(*data))
	*data = append(*data, strings.Join(texts, "\x00")+"\x00\x00"...)
	return offset
}
