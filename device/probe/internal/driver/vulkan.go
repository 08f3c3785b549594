package driver

import "unsafe"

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
	lib, err := open(names{
		"linux":   {"libvulkan.so.1"},
		"windows": {"vulkan-1.dll"},
		// A bare name would be looked for in the working folder too.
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
	count, handles := uint32(maxDevices), make([]uintptr, maxDevices)
	switch code := vk.devices(instance, &count, handles); {
	case code == vkErrorInitializationFailed: // the loader's answer when no driver has a device
		return listing, nil
	case code < 0:
		return listing, failed("vkEnumeratePhysicalDevices", code)
	}
	for _, handle := range handles[:min(count, maxDevices)] {
		listing.Devices = append(listing.Devices, vk.device(handle))
	}
	return listing, nil
}

func (vk *vulkanAPI) instance() (instance uintptr, err error) {
	info := &vkInstanceCreateInfo{vkHeader: vkHeader{kind: vkTypeInstanceCreateInfo}}
	if vk.properties2 != nil {
		info.application = &vkApplicationInfo{vkHeader: vkHeader{kind: vkTypeApplicationInfo}, apiVersion: vkAPIVersion12}
	}
	// Without this extension the loader hides MoltenVK.
	const portability = "VK_KHR_portability_enumeration"
	if vkExtensions(func(count *uint32, list []vkExtension) int32 { return vk.instanceExtensions(nil, count, list) })[portability] {
		info.flags, info.extensionCount, info.extensions = vkEnumeratePortability, 1, new(&[]byte(portability + "\x00")[0])
	}
	switch code := vk.createInstance(info, 0, &instance); code {
	case 0:
		return instance, nil
	case vkErrorIncompatibleDriver:
		return 0, Absent("no Vulkan driver is installed")
	default:
		return 0, failed("vkCreateInstance", code)
	}
}

func vkExtensions(enumerate func(count *uint32, list []vkExtension) int32) map[string]bool {
	const room = 2048
	count, list, has := uint32(room), make([]vkExtension, room), map[string]bool{}
	if enumerate(&count, list) >= 0 {
		for i := range min(count, room) {
			has[text(list[i].name[:])] = true
		}
	}
	return has
}

func (vk *vulkanAPI) device(handle uintptr) Device {
	p, memory := new(vkProperties), new(vkMemoryProperties)
	vk.properties(handle, p)
	vk.memory(handle, memory)
	d := Device{
		Name:               text(p.name[:]),
		VendorID:           p.vendorID,
		DeviceID:           p.deviceID,
		Software:           p.deviceType == vkDeviceCPU,
		Integrated:         p.deviceType == vkDeviceIntegrated,
		ComputeVersion:     version(p.apiVersion>>22&0x7f, p.apiVersion>>12&0x3ff),
		MaxThreadsPerBlock: int(p.maxInvocations),
		MaxThreadDims:      dims(p.maxWorkGroupExtent),
		SharedMemory:       int64(p.sharedMemory),
	}
	// Heaps can be views of the same memory, so their sum says nothing.
	for _, heap := range memory.heaps[:min(memory.heapCount, uint32(len(memory.heaps)))] {
		if heap.flags&vkHeapDeviceLocal != 0 {
			d.Memory = max(d.Memory, int64(heap.size))
		}
	}
	if vk.properties2 != nil && p.apiVersion >= vkAPIVersion11 {
		vk.extend(&d, handle, p.apiVersion)
	}
	return d
}

// extend adds what Vulkan 1.1 and the extensions tell.
func (vk *vulkanAPI) extend(d *Device, handle uintptr, apiVersion uint32) {
	has := vkExtensions(func(count *uint32, list []vkExtension) int32 { return vk.deviceExtensions(handle, nil, count, list) })
	all := &vkProperties2{vkHeader: vkHeader{kind: vkTypeProperties2}}
	// A structure may only be asked of a device that knows it.
	chain := func(known bool, h *vkHeader, kind uint32) {
		if known {
			h.kind, h.next, all.next = kind, all.next, unsafe.Pointer(h)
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

	d.Driver, d.WarpSize, d.MaxAllocation = text(driver.name[:]), int(subgroup.size), int64(limits.maxAllocation)
	d.ComputeUnits, d.Multiprocessors = int(amd.activeComputeUnits), int(nvidia.count)
	if address := (Address{Domain: bus.domain, Bus: bus.bus, Device: bus.device, Function: bus.function}); address != (Address{}) {
		d.Address = &address
	}
}
