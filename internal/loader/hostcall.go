package loader

// checkHostCalls changes the finding on a part if its kernels make host calls that a GPU cannot serve.
func (l *partLoader) checkHostCalls(_ *Part, _ int, _ *Finding) {} // HOOK(llvm): the int is the GPU's index; append to l.bundles.unreadKernels
