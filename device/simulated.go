package device

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gfxkit/gfxkit/internal/simulate/simdir"
	"github.com/gfxkit/gfxkit/target"
)

// simulatedMachine returns the machine of the simulation in dir. If that cannot be read, the machine
// has no device: a program that was meant for a simulation must not be given the real GPUs.
func simulatedMachine(dir string, env Env) Machine {
	m := Machine{OS: target.Linux, Env: env}
	gpus, err := simulatedGPUs(dir)
	if err != nil {
		m.Backends = []BackendStatus{kfdError(fmt.Sprintf(
			"%s names a simulation that has ended or cannot be read (%v); unset it to use the real GPUs",
			simdir.Variable, err))}
		return m
	}
	m.Devices = gpus
	m.Backends = []BackendStatus{kfdOK()}
	m.Notes = []string{simdir.Note}
	return m
}

// simulatedGPUs reads the machine file, which has what a topology lacks, such as names and the xnack mode.
// Only the UUIDs come from the topology.
func simulatedGPUs(dir string) ([]Device, error) {
	text, err := os.ReadFile(filepath.Join(dir, simdir.MachineFile))
	if err != nil {
		return nil, err
	}
	m, _, err := parseMachineFile(text)
	if err != nil {
		return nil, err
	}
	t := topology{files: sysfsDir(filepath.Join(dir, simdir.Root)), dir: classNodeDir}
	for i, gpu := range m.Devices {
		if gpu.Node == nil {
			return nil, fmt.Errorf("GPU %d has no KFD node", i)
		}
		p, err := readProperties(t.files, t.path(*gpu.Node, "properties"))
		if err != nil {
			return nil, err
		}
		m.Devices[i].UUID = p.device().UUID
	}
	return m.Devices, nil
}
