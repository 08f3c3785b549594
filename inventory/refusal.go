package inventory

// Refusal is a binary that cannot be loaded, whatever the GPU.
type Refusal struct { // HOOK(loading)
	// Path is the binary.
	Path string
	Role Role
}
