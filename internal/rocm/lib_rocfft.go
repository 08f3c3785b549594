package rocm

func init() { register(&rocFFT) }

var rocFFT = Library{
	Name:              "rocFFT",
	Source:            `rocFFT's documentation, "Runtime compilation"`,
	Keys:              "rocfft",
	OptionalPaths:     "rocfft",
	CompilesAtRunTime: true,
	KernelDir: &KernelDir{
		Layout:      LayoutCache,
		Match:       DirMatch{Ancestor: "rocfft", FilePrefix: "rocfft_kernel_cache"},
		SearchPaths: []string{"rocfft/[0-9]*", "rocfft"},
		OwnFiles:    "rocfft_kernel_cache*.db",
	},
}
