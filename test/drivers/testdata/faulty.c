/* Has the functions of NVIDIA's driver, and misbehaves in cuInit as $FAULT says. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is(const char *fault) { return !strcmp(getenv("FAULT"), fault); }

int cuInit(void) {
  if (is("crash")) *(volatile int *)0 = 1;
  if (is("abort")) fputs("assertion failed in the driver\n", stderr), abort();
  if (is("exit")) puts("{\"Status\":\"ok\"}"), exit(0);
  if (is("hang")) {
    FILE *file = fopen(getenv("PID_FILE"), "w");
    fprintf(file, "%d", getpid());
    fclose(file);
    for (;;) pause();
  }
  for (int i = 0; is("noise") && i < 100000; i++) puts("{\"Status\":\"error\"} \033[31m"), fputs("noise\n", stderr);
  return fflush(stdout);
}

int cuDeviceGetCount(int *count) { return *count = is("count") ? 1 << 30 : 1, 0; }
int cuDeviceGetName(char *name) { return strcpy(name, "Noisy \033[2J GPU"), 0; }
int cuDriverGetVersion(void) { return 1; }
int cuDeviceGet(void) { return 0; }
int cuDeviceGetPCIBusId(void) { return 1; }
int cuDeviceGetAttribute(void) { return 1; }
#ifndef INCOMPLETE
int cuDeviceTotalMem_v2(void) { return 1; }
#endif
