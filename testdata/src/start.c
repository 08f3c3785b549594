// The entry point of sample-app, for Linux on x86-64. The program holds GPU code, and only exits.
void _start(void) {
  enum { sys_exit = 60 };
  __asm__ volatile("syscall" : : "a"(sys_exit), "D"(0));
}
