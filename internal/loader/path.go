package loader

// checkPath changes the finding on a part, for one GPU, if the runtime cannot load code from the part's path.
func (l *partLoader) checkPath(*Part, *Finding) {} // HOOK(runtime)
