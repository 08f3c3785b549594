package rocm

func init() { register(&bitsandbytes) }

// bitsandbytes ships files such as libbitsandbytes_rocm62.so, and picks one by torch.version.hip.
var bitsandbytes = Library{
	Name:           "bitsandbytes",
	Source:         "bitsandbytes, bitsandbytes/cextension.py (9da71092, 746cd64a)",
	PicksByRelease: true,
	Python:         &PythonPackage{Dir: "bitsandbytes", Serves: torch},
}
