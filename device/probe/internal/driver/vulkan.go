package driver

import (
	"unsafe"

	"github.com/gfxkit/gfxkit/internal/format/pci"
)

// vulkanAPI holds the functions of the Vulkan loader. A negative result is an error code.
type vulkanAPI struct {
	instanceExtensions func(layer *byte, count *uint32, list []vkExtension) int32
	createInstance     func(info *vkInstanceCreateInfo, allocator uintptr, instance *uintptr) int32
	devices            func(instance uintptr, count *uint32, list []uintptr) int32
	deviceExtensions   func(device uintptr, layer *byte, count *uint32, list []vkExtension) int32
	properties         func(device uintptr, into *vkProperties)
	memory             func(device uintptr, into *vkMemoryProperties)
	// properties2 is nil with a loader for Vulkan 1.0.
	properties2 func(device uintptr, into *vkProperties2)
}

// Vulkan lists the physical devices of every Vulkan driver.
func Vulkan() (Listing, error) {
	lib, err := openLibrary(libraryNames{
		"linux":   {"libvulkan.so.1"},
		"windows": {"vulkan-1.dll"},
		// A bare name would be looked for in the working directory too.
		"darwin": {"/usr/local/lib/libvulkan.1.dylib", "/opt/homebrew/lib/libvulkan.1.dylib"},
	})
	if err != nil {
		return Listing{}, err
	}
	var vk vulkanAPI
	lib.bind(&vk.instanceExtensions, "vkEnumerateInstanceExtensionProperties")
	lib.bind(&vk.createInstance, "vkCreateInstance")
	lib.bind(&vk.devices, "vkEnumeratePhysicalDevices")
	lib.bind(&vk.deviceExtensions, "vkEnumerateDeviceExtensionProperties")
	lib.bind(&vk.properties, "vkGetPhysicalDeviceProperties")
	lib.bind(&vk.memory, "vkGetPhysicalDeviceMemoryProperties")
	if lib.has("vkGetPhysicalDeviceProperties2") {
		lib.bind(&vk.properties2, "vkGetPhysicalDeviceProperties2")
	}
	if lib.err != nil {
		return Listing{}, lib.err
	}

	listing := Listing{Source: lib.name}
	instance, err := vk.instance()
	if err != nil {
		return listing, err
	}
	count := uint32(maxDevices)
	handles := make([]uintptr, maxDevices)
	switch code := vk.devices(instance, &count, handles); {
	case code == vkErrorInitializationFailed: // the loader's answer when no driver has a device
		return listing, nil
	case code < 0:
		return listing, callError("vkEnumeratePhysicalDevices", code)
	}
	for _, handle := range handles[:min(count, maxDevices)] {
		listing.Devices = append(listing.Devices, vk.device(handle))
	}
	return listing, nil
}

func (vk *vulkanAPI) instance() (instance uintptr, err error) {
	info := &vkInstanceCreateInfo{vkHeader: vkHeader{kind: vkTypeInstanceCreateInfo}}
	if vk.properties2 != nil {
		info.application = &vkApplicationInfo{
			vkHeader:   vkHeader{kind: vkTypeApplicationInfo},
			apiVersion: vkAPIVersion12,
		}
	}
	// Without this extension the loader hides MoltenVK.
	const portability = "VK_KHR_portability_enumeration"
	extensions := vkExtensions(func(count *uint32, list []vkExtension) int32 {
		return vk.instanceExtensions(nil, count, list)
	})
	if extensions[portability] {
		name := &[]byte(portability + "\x00")[0]
		info.flags = vkEnumeratePortability
		info.extensionCount = 1
		info.extensions = &name
	}
	switch code := vk.createInstance(info, 0, &instance); code {
	case 0:
		return instance, nil
	case vkErrorIncompatibleDriver:
		return 0, AbsentError("no Vulkan driver is installed")
	default:
		return 0, callError("vkCreateInstance", code)
	}
}

// vkExtensions returns the set of the extensions that enumerate lists.
func vkExtensions(enumerate func(count *uint32, list []vkExtension) int32) map[string]bool {
	const capacity = 2048
	count := uint32(capacity)
	list := make([]vkExtension, capacity)
	if enumerate(&count, list) < 0 {
		return nil
	}
	has := map[string]bool{}
	for i := range min(count, capacity) {
		has[cString(list[i].name[:])] = true
	}
	return has
}

// formatVulkanVersion returns "major.minor" of a version that VK_MAKE_API_VERSION has packed.
func formatVulkanVersion(packed uint32) string {
	return formatVersion(packed>>22&0x7f, packed>>12&0x3ff)
}

func (vk *vulkanAPI) device(handle uintptr) Device {
	p, memory := new(vkProperties), new(vkMemoryProperties)
	vk.properties(handle, p)
	vk.memory(handle, memory)
	d := Device{
		Name:               cString(p.name[:]),
		VendorID:           p.vendorID,
		DeviceID:           p.deviceID,
		Software:           p.deviceType == vkDeviceCPU,
		Integrated:         p.deviceType == vkDeviceIntegrated,
		ComputeVersion:     formatVulkanVersion(p.apiVersion),
		MaxThreadsPerBlock: int(p.maxInvocations),
		MaxThreadDims:      dims(p.maxWorkGroupExtent),
		SharedMemory:       int64(p.sharedMemory),
	}
	// Heaps can be views of the same memory, so the largest counts and not their sum.
	for _, heap := range memory.heaps[:min(memory.heapCount, uint32(len(memory.heaps)))] {
		if heap.flags&vkHeapDeviceLocal != 0 {
			d.Memory = max(d.Memory, int64(heap.size))
		}
	}
	if vk.properties2 != nil && p.apiVersion >= vkAPIVersion11 {
		vk.addProperties2(&d, handle, p.apiVersion)
	}
	return d
}

// addProperties2 adds what Vulkan 1.1 and the extensions report.
func (vk *vulkanAPI) addProperties2(d *Device, handle uintptr, apiVersion uint32) {
	has := vkExtensions(func(count *uint32, list []vkExtension) int32 {
		return vk.deviceExtensions(handle, nil, count, list)
	})
	all := &vkProperties2{vkHeader: vkHeader{kind: vkTypeProperties2}}
	// The driver fills in each structure that is linked to all. It must only be given those that it supports.
	chain := func(supported bool, h *vkHeader, kind uint32) {
		if supported {
			h.kind = kind
			h.next = all.next
			all.next = unsafe.Pointer(h)
		}
	}
	subgroup, limits, driver := new(vkSubgroup), new(vkMaintenance3), new(vkDriver)
	bus, amd, nvidia := new(vkPCIBusInfo), new(vkShaderCore2AMD), new(vkSMBuiltinsNV)
	chain(true, &subgroup.vkHeader, vkTypeSubgroup)
	chain(true, &limits.vkHeader, vkTypeMaintenance3)
	chain(apiVersion >= vkAPIVersion12 || has["VK_KHR_driver_properties"], &driver.vkHeader, vkTypeDriver)
	chain(has["VK_EXT_pci_bus_info"], &bus.vkHeader, vkTypePCIBusInfo)
	chain(has["VK_AMD_shader_core_properties2"], &amd.vkHeader, vkTypeShaderCore2AMD)
	chain(has["VK_NV_shader_sm_builtins"], &nvidia.vkHeader, vkTypeSMBuiltinsNV)
	vk.properties2(handle, all)

	d.Driver = cString(driver.name[:])
	d.DriverVersion = cString(driver.info[:])
	d.WarpSize = int(subgroup.size)
	d.MaxAllocation = int64(limits.maxAllocation)
	d.ComputeUnits = int(amd.activeComputeUnits)
	d.Multiprocessors = int(nvidia.count)
	address := pci.Address{Domain: bus.domain, Bus: bus.bus, Device: bus.device, Function: bus.function}
	if !address.IsZero() {
		d.Address = &address
	}
}
