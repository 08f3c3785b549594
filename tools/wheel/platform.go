package main

import (
	"debug/buildinfo"
	"debug/elf"
	"debug/macho"
	"errors"
	"fmt"
)

// platformTags returns the sorted tags of the systems that a Go program runs on.
func platformTags(program string) ([]string, error) {
	info, err := buildinfo.ReadFile(program)
	if err != nil {
		return nil, err
	}
	settings := map[string]string{}
	for _, setting := range info.Settings {
		settings[setting.Key] = setting.Value
	}
	switch platform := settings["GOOS"] + "/" + settings["GOARCH"]; platform {
	case "linux/amd64":
		return linuxTags(program, "x86_64")
	case "linux/arm64":
		return linuxTags(program, "aarch64")
	case "darwin/amd64":
		return macOSTags(program, "x86_64")
	case "darwin/arm64":
		return macOSTags(program, "arm64")
	case "windows/amd64":
		return []string{"win_amd64"}, nil
	default:
		return nil, fmt.Errorf("no platform tag is known for %s", platform)
	}
}

// linuxTags gives the static build to musl alone, so that an installer on glibc picks the build that can
// load drivers. That one names no symbol version, and is tested on glibc 2.17, the oldest with wheels for arm64.
func linuxTags(program, arch string) ([]string, error) {
	file, err := elf.Open(program)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if file.SectionByType(elf.SHT_DYNAMIC) == nil {
		return []string{"musllinux_1_1_" + arch}, nil
	}
	symbols, err := file.ImportedSymbols()
	if err != nil {
		return nil, err
	}
	for _, symbol := range symbols {
		if symbol.Version != "" {
			return nil, fmt.Errorf("it needs %s of %s; build it without cgo", symbol.Name, symbol.Version)
		}
	}
	// The first is the older name of the second, and the only one that pip before 20.3 knows.
	return []string{"manylinux2014_" + arch, "manylinux_2_17_" + arch}, nil
}

// macOSTags reads the oldest macOS that a program runs on, which rises with Go's releases.
func macOSTags(program, arch string) ([]string, error) {
	const buildVersionCommand, minimumOffset = 0x32, 12 // LC_BUILD_VERSION, and its field minos
	file, err := macho.Open(program)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	for _, load := range file.Loads {
		raw := load.Raw()
		if file.ByteOrder.Uint32(raw) != buildVersionCommand {
			continue
		}
		// Since macOS 11, a tag names a major version only. So a later minor one rounds up.
		major := (file.ByteOrder.Uint32(raw[minimumOffset:]) + 0xffff) >> 16
		return []string{fmt.Sprintf("macosx_%d_0_%s", major, arch)}, nil
	}
	return nil, errors.New("it does not say which macOS it needs")
}
