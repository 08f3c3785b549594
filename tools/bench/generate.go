package main

import (
	"archive/zip"
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// wheel returns a wheel with count whole copies of librocsparse, which zip has compressed.
func (ws *workspace) wheel(count int) (string, error) {
	zipped, err := ws.cached("rocsparse.zip", func(path string) error {
		library, err := ws.sparse()
		if err == nil {
			_, err = output(exec.Command("zip", "-qj", path, library))
		}
		return err
	})
	if err != nil {
		return "", err
	}
	return ws.cached(fmt.Sprintf("sparse-%d.0-py3-none-any.whl", count), func(path string) error {
		in, err := zip.OpenReader(zipped)
		if err != nil {
			return err
		}
		defer in.Close() //nolint:errcheck // opened for reading
		return writeFile(path, func(file *os.File) error {
			out := zip.NewWriter(file)
			member := *in.File[0]
			for i := range count {
				member.Name = fmt.Sprintf("sparse/%s/%s", copyName(i), in.File[0].Name)
				member.Extra = nil
				if err := out.Copy(&member); err != nil {
					return err
				}
			}
			w, err := out.Create(fmt.Sprintf("sparse-%d.0.dist-info/WHEEL", count))
			if err == nil {
				_, err = io.WriteString(w, "Wheel-Version: 1.0\n")
			}
			return cmp.Or(err, out.Close())
		})
	})
}

const ordinaryStart = "# An ordinary file\n"

// ordinaryFiles returns a tree of small text files, fifty to a directory.
func (ws *workspace) ordinaryFiles(count int) (string, error) {
	const perDir = 50
	text := []byte(ordinaryStart + strings.Repeat("value = compute(value)\n", 40))
	extensions := []string{".py", ".h", ".txt", ".json", ".md"}
	return ws.cached(fmt.Sprintf("files-%d", count), func(root string) error {
		for i := range count {
			dir := filepath.Join(root, fmt.Sprintf("group%d", i/perDir/perDir), fmt.Sprintf("dir%d", i/perDir))
			if i%perDir == 0 {
				if err := os.MkdirAll(dir, 0o755); err != nil {
					return err
				}
			}
			name := fmt.Sprintf("file%d%s", i, extensions[i%len(extensions)])
			if err := os.WriteFile(filepath.Join(dir, name), text, 0o644); err != nil {
				return err
			}
		}
		return nil
	})
}

func (ws *workspace) savedMachine(name string) string {
	return filepath.Join(ws.reference, "data", "machines", name)
}

// fleet returns a directory of machine files of five kinds, with one to eight GPUs.
func (ws *workspace) fleet(count int) (string, error) {
	return ws.cached(fmt.Sprintf("fleet-%d", count), func(dir string) error {
		var kinds [][]byte
		saved := []string{"mi210-x8", "composite-six-gpus", "vega10-2018", "w6600m-laptop", "phoenix-780m"}
		for _, name := range saved {
			cmd := exec.Command(ws.program("gfxkit"), "detect", "--json", "--machine", ws.savedMachine(name))
			file, err := output(cmd)
			if err != nil {
				return err
			}
			kinds = append(kinds, file)
		}
		err := os.Mkdir(dir, 0o755)
		for i := 0; i < count && err == nil; i++ {
			err = os.WriteFile(filepath.Join(dir, fmt.Sprintf("node%06d.json", i)), kinds[i%len(kinds)], 0o644)
		}
		return err
	})
}

// topology returns the saved KFD tree of 63 GPUs, with its GPU nodes repeated, and the tree's files.
func (ws *workspace) topology(scale int) (dir string, files []string, err error) {
	const topology, cpuNodes, gpuNodes = "sys/class/kfd/kfd/topology", 2, 63
	dir, err = ws.cached(fmt.Sprintf("kfd-%d", scale), func(dir string) error {
		node := func(n int) string { return filepath.Join(dir, topology, "nodes", strconv.Itoa(cpuNodes+n)) }
		err := os.CopyFS(dir, os.DirFS(ws.savedMachine("mi300x-cpx")))
		for n := gpuNodes; n < scale*gpuNodes && err == nil; n++ {
			err = os.CopyFS(node(n), os.DirFS(node(n%gpuNodes)))
		}
		return err
	})
	files, globErr := filepath.Glob(filepath.Join(dir, topology, "nodes", "*", "properties"))
	for _, name := range []string{"generation_id", "system_properties"} {
		files = append(files, filepath.Join(dir, topology, name))
	}
	return dir, files, errors.Join(err, globErr)
}

const kernelsPerMB = 100

// spirvModule returns a module of kernels that each state a maximum of 64, and are a chain of additions.
func (ws *workspace) spirvModule(megabytes int) (string, error) {
	const (
		opExtension, opMemoryModel, opEntryPoint, opExecutionMode, opCapability = 10, 14, 15, 16, 17
		opTypeVoid, opTypeInt, opTypeFunction, opConstant                       = 19, 21, 33, 43
		opFunction, opFunctionEnd, opIAdd, opLabel, opReturn                    = 54, 56, 128, 248, 253
		addresses, kernel, kernelAttributes, maxWorkgroupSize, physical64, cl   = 4, 6, 5892, 5893, 2, 2
		void, integer, signature, one, firstKernel                              = 1, 2, 3, 4, 5
		additions                                                               = 1_000_000 / kernelsPerMB / 20
		idsPerKernel                                                            = additions + 2
	)
	text := func(s string) (words []uint32) {
		for word := range slices.Chunk([]byte(s+"\x00\x00\x00\x00"[len(s)%4:]), 4) {
			words = append(words, binary.LittleEndian.Uint32(word))
		}
		return words
	}
	return ws.cached(fmt.Sprintf("module-%d.spv", megabytes), func(path string) error {
		return writeFile(path, func(file *os.File) error {
			out := bufio.NewWriterSize(file, 1<<20)
			write := func(words ...uint32) {
				for _, word := range words {
					// Flush reports a failed write.
					_, _ = out.Write(binary.LittleEndian.AppendUint32(out.AvailableBuffer(), word))
				}
			}
			emit := func(op uint32, operands ...uint32) {
				write(uint32(len(operands)+1)<<16 | op)
				write(operands...)
			}
			bound := uint32(firstKernel + megabytes*kernelsPerMB*idsPerKernel)
			write(0x07230203, 0x00010000, 0, bound, 0)
			for _, capability := range []uint32{addresses, kernel, kernelAttributes} {
				emit(opCapability, capability)
			}
			emit(opExtension, text("SPV_INTEL_kernel_attributes")...)
			emit(opMemoryModel, physical64, cl)
			for id := uint32(firstKernel); id < bound; id += idsPerKernel {
				emit(opEntryPoint, append([]uint32{kernel, id}, text(fmt.Sprintf("kernel%d", id))...)...)
			}
			for id := uint32(firstKernel); id < bound; id += idsPerKernel {
				emit(opExecutionMode, id, maxWorkgroupSize, 64, 1, 1)
			}
			emit(opTypeVoid, void)
			emit(opTypeInt, integer, 32, 0)
			emit(opTypeFunction, signature, void)
			emit(opConstant, integer, one, 1)
			for id := uint32(firstKernel); id < bound; id += idsPerKernel {
				emit(opFunction, void, id, 0, signature)
				emit(opLabel, id+1)
				for last, sum := uint32(one), id+2; sum < id+idsPerKernel; last, sum = sum, sum+1 {
					emit(opIAdd, integer, sum, last, one)
				}
				emit(opReturn)
				emit(opFunctionEnd)
			}
			return out.Flush()
		})
	})
}
