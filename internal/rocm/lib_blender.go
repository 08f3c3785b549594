package rocm

func init() { register(&blender) }

// Blender ships one file of kernels for each GPU, such as kernel_gfx1201.fatbin.zst.
// It can render without those for ray tracing hardware.
var blender = Library{
	Name:          "Blender",
	Source:        "this project's judgement, from the names of the files; not confirmed in Blender's source",
	OptionalPaths: "kernel_rt_gfx* hiprt*.hipfb oro_compiled_kernels*",
}
