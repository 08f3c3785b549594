/* Stands in for OpenCL and Vulkan on a Radeon RX 6700 XT in slot 03:00.0, to reach the extensions
 * that software drivers lack. Vulkan also lists an RX 580, which ROCm would not. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_ext.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *list, cl_uint *count) { return *list = (void *)1, *count = 1, CL_SUCCESS; }
cl_int clGetPlatformInfo(cl_platform_id p, cl_platform_info name, size_t room, void *value, size_t *size) { return CL_INVALID_VALUE; }
cl_int clGetDeviceIDs(cl_platform_id p, cl_device_type type, cl_uint room, cl_device_id *list, cl_uint *count) {
  return *list = (void *)1, *count = 1, CL_SUCCESS;
}

#define ANSWER(name, type, ...) \
  case name: { type v[] = {__VA_ARGS__}; return room < sizeof v ? CL_INVALID_VALUE : (memcpy(value, v, sizeof v), CL_SUCCESS); }

cl_int clGetDeviceInfo(cl_device_id d, cl_device_info name, size_t room, void *value, size_t *size) {
  switch (name) {
    ANSWER(CL_DEVICE_NAME, char, "gfx1031")
    ANSWER(CL_DEVICE_BOARD_NAME_AMD, char, "AMD Radeon RX 6700 XT")
    ANSWER(CL_DEVICE_EXTENSIONS, char, "cl_khr_fp64 cl_amd_device_attribute_query ")
    ANSWER(CL_DEVICE_VERSION, char, "OpenCL 2.0 ")
    ANSWER(CL_DEVICE_TYPE, cl_device_type, CL_DEVICE_TYPE_GPU)
    ANSWER(CL_DEVICE_VENDOR_ID, cl_uint, 0x1002)
    ANSWER(CL_DEVICE_PCIE_ID_AMD, cl_uint, 0x73df)
    ANSWER(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint, 20)
    ANSWER(CL_DEVICE_WAVEFRONT_WIDTH_AMD, cl_uint, 32)
    ANSWER(CL_DEVICE_TOPOLOGY_AMD, cl_device_topology_amd, {.pcie = {.type = CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD, .bus = 3}})
  }
  return CL_INVALID_VALUE;
}

#define RX580 ((VkPhysicalDevice)1)
#define RX6700 ((VkPhysicalDevice)2)

VkResult vkEnumerateInstanceExtensionProperties(const char *layer, uint32_t *count, VkExtensionProperties *list) { return *count = 0; }
VkResult vkCreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *a, VkInstance *instance) { return VK_SUCCESS; }
VkResult vkEnumeratePhysicalDevices(VkInstance i, uint32_t *count, VkPhysicalDevice *list) {
  return list[0] = RX580, list[1] = RX6700, *count = 2, VK_SUCCESS;
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice d, const char *layer, uint32_t *count, VkExtensionProperties *list) {
  strcpy(list[0].extensionName, VK_EXT_PCI_BUS_INFO_EXTENSION_NAME);
  strcpy(list[1].extensionName, VK_AMD_SHADER_CORE_PROPERTIES_2_EXTENSION_NAME);
  return *count = 2, VK_SUCCESS;
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice d, VkPhysicalDeviceMemoryProperties *p) {
  const VkMemoryHeapFlags local = VK_MEMORY_HEAP_DEVICE_LOCAL_BIT;
  *p = (VkPhysicalDeviceMemoryProperties){.memoryHeapCount = 3, .memoryHeaps = {{32ull << 30}, {8ull << 30, local}, {256 << 20, local}}};
}

void vkGetPhysicalDeviceProperties(VkPhysicalDevice d, VkPhysicalDeviceProperties *p) {
  *p = (VkPhysicalDeviceProperties){.apiVersion = VK_API_VERSION_1_3, .vendorID = 0x1002, .deviceID = d == RX580 ? 0x67df : 0x73df,
                                    .deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU};
  strcpy(p->deviceName, d == RX580 ? "AMD Radeon RX 580 Series (RADV POLARIS10)" : "AMD Radeon RX 6700 XT (RADV NAVI22)");
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice d, VkPhysicalDeviceProperties2 *p) {
  vkGetPhysicalDeviceProperties(d, &p->properties);
  for (VkBaseOutStructure *s = p->pNext; s; s = s->pNext) {
    if (s->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PCI_BUS_INFO_PROPERTIES_EXT)
      ((VkPhysicalDevicePCIBusInfoPropertiesEXT *)s)->pciBus = d == RX580 ? 9 : 3;
    if (s->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_2_AMD)
      ((VkPhysicalDeviceShaderCoreProperties2AMD *)s)->activeComputeUnitCount = d == RX580 ? 36 : 40;
  }
}
