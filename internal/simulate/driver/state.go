package driver

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gfxkit/gfxkit/internal/rocm"
	"github.com/gfxkit/gfxkit/internal/simulate/hardware"
)

// stateFile holds a [stateHeader], and a [gpuState] for each GPU. Every process of a simulation maps it.
const stateFile = "state"

// stateHeader is the struct state of src/state.h.
type stateHeader struct {
	Loaded, Opened             uint32
	XNACKDefault, XNACKAllowed uint32
	GPUCount                   uint64
}

// gpuState is the struct gpu of src/state.h.
type gpuState struct {
	ProgramDispatches, RuntimeDispatches uint64
	MemoryBytes, VRAMBytes, GTTBytes     uint64
	ID                                   uint32
	PCIDevice, PCIRevision               uint32
	Family, Integrated                   uint32
	ComputeUnits, ClockMHz               uint32
	Padding                              uint32
}

func flag(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// writeState writes what the driver tells the runtimes about each GPU, with no activity yet.
func writeState(dir string, m hardware.Machine) error {
	header := stateHeader{
		XNACKDefault: flag(m.XNACKDefault),
		XNACKAllowed: flag(m.XNACKAllowed),
		GPUCount:     uint64(len(m.GPUs)),
	}
	names, revisions := nameTable(m.GPUs)
	gpus := make([]gpuState, len(m.GPUs))
	for i, gpu := range m.GPUs {
		gpus[i] = gpuState{
			MemoryBytes:  uint64(gpu.MemoryBytes),
			VRAMBytes:    uint64(gpu.VRAMBytes),
			GTTBytes:     uint64(gpu.GTTBytes),
			ID:           gpu.ID,
			PCIDevice:    uint32(gpu.PCIID.Device),
			PCIRevision:  revisions[i],
			Family:       rocm.DriverFamily(gpu.ISA),
			Integrated:   flag(gpu.Integrated),
			ComputeUnits: uint32(gpu.ComputeUnits),
			ClockMHz:     uint32(gpu.MaxClockMHz),
		}
	}

	var state bytes.Buffer
	for _, part := range []any{header, gpus} {
		if err := binary.Write(&state, binary.LittleEndian, part); err != nil {
			return err
		}
	}
	if err := os.WriteFile(filepath.Join(dir, stateFile), state.Bytes(), 0o644); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, nameTableFile), names, 0o644)
}

// ReadActivity returns what the processes of the simulation in dir have done.
func ReadActivity(dir string) (Activity, error) {
	header, gpus, err := readState(filepath.Join(dir, stateFile))
	if err != nil {
		return Activity{}, fmt.Errorf("reading the simulated driver's state: %w", err)
	}
	activity := Activity{Loaded: header.Loaded != 0, Opened: header.Opened != 0}
	for _, gpu := range gpus {
		counts := Dispatches{Program: gpu.ProgramDispatches, Runtime: gpu.RuntimeDispatches}
		activity.GPUs = append(activity.GPUs, counts)
	}
	activity.Escaped, err = readEscapes(dir)
	return activity, err
}

func readState(path string) (header stateHeader, gpus []gpuState, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return header, nil, err
	}
	// The program can write to the file, if only by a stray pointer.
	size, err := binary.Decode(data, binary.LittleEndian, &header)
	if err == nil && header.GPUCount <= hardware.MaxGPUs {
		gpus = make([]gpuState, header.GPUCount)
		if _, err := binary.Decode(data[size:], binary.LittleEndian, gpus); err == nil {
			return header, gpus, nil
		}
	}
	return header, nil, fmt.Errorf("%s is damaged", path)
}
