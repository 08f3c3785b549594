/* Stands in for Metal and for the Objective-C runtime. Linux passes these arguments and
 * results as macOS does. The selectors and their types are those of Apple's metal-cpp. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct { unsigned long width, height, depth; } MTLSize;
enum { ARRAY = 1, NEW_GPU, OLD_GPU, NEW_NAME, OLD_NAME };

const char *sel_registerName(const char *name) { return strdup(name); }
uintptr_t MTLCopyAllDevices(void) { return ARRAY; }

#define IS(name) !strcmp(selector, name)

uintptr_t objc_msgSend(uintptr_t self, const char *selector, uintptr_t argument) {
  if (self == ARRAY && IS("count")) return 2;
  if (self == ARRAY && IS("objectAtIndex:")) return NEW_GPU + argument;
  if (self == NEW_NAME && IS("UTF8String")) return (uintptr_t) "Apple M2";
  if (self == OLD_NAME && IS("UTF8String")) return (uintptr_t) "AMD Radeon Pro 560";
  if (IS("name")) return self == NEW_GPU ? NEW_NAME : OLD_NAME;
  /* Only the low byte of a BOOL is defined. */
  if (IS("respondsToSelector:")) return 0xab00 | (self == NEW_GPU || !strcmp((char *)argument, "recommendedMaxWorkingSetSize"));
  if (IS("recommendedMaxWorkingSetSize")) return self == NEW_GPU ? 11ul << 30 : 4ul << 30;
  if (self == NEW_GPU && IS("hasUnifiedMemory")) return 1;
  if (self == NEW_GPU && IS("maxThreadgroupMemoryLength")) return 32768;
  if (self == NEW_GPU && IS("maxBufferLength")) return 8ul << 30;
  abort(); /* as an unrecognised selector does */
}

MTLSize objc_msgSend_stret(uintptr_t self, const char *selector) {
  if (!IS("maxThreadsPerThreadgroup")) abort();
  return (MTLSize){1024, 512, 64};
}
