package filescan

import "encoding/binary"

const spirvMagic = "\x03\x02\x23\x07"

// isAMDSPIRV tells a module for ROCm from a shader: clang gives the former the highest generator version.
func isAMDSPIRV(head []byte) bool {
	const generatorAt, highestVersion = 8, 0xffff
	if len(head) < generatorAt+4 || !hasPrefix(head, spirvMagic) {
		return false
	}
	return binary.LittleEndian.Uint16(head[generatorAt:]) == highestVersion
}

// isKernelSPIRV reports whether a module from any compiler lists the Kernel capability, which shaders do not.
// The capabilities come first after the header, each as an instruction of two words.
func isKernelSPIRV(head []byte) bool {
	const headerSize, instructionSize = 20, 8
	const opCapability, capabilityKernel = 2<<16 | 17, 6
	if !hasPrefix(head, spirvMagic) {
		return false
	}
	for at := headerSize; at+instructionSize <= len(head); at += instructionSize {
		if binary.LittleEndian.Uint32(head[at:]) != opCapability {
			break
		}
		if binary.LittleEndian.Uint32(head[at+4:]) == capabilityKernel {
			return true
		}
	}
	return false
}
