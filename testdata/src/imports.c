// Gives sample.dll one ordinary import and one that is loaded at first use.
int hipInit(unsigned), rocblas_initialize(void);
__declspec(dllexport) int start(void) { return hipInit(0) + rocblas_initialize(); }
void *__delayLoadHelper2(void *table, void *slot) { return 0; }
int atexit(void (*function)(void)) { return 0; }
