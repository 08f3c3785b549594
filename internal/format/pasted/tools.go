package pasted

// Tool is a program whose output can be read.
type Tool struct {
	Name string
	// SeesOverride is set if the tool asks the runtime, and so prints the processor that an override names.
	SeesOverride bool
	// RuntimeOrder is set if the tool lists GPUs in the order in which programs see them.
	RuntimeOrder bool
	LinuxOnly    bool
	// OnlyAMD is set if every entry is an AMD GPU.
	OnlyAMD bool
	// NameFirst is set if every device starts with its Name, which on a GPU is the processor.
	NameFirst bool
	// Advice says how to get text that tells the processor.
	Advice string

	// keys are the labels that only this tool prints, so that they show whose text this is.
	// sharedKeys count only once that is known.
	keys, sharedKeys []key
}

// key is a label, in lower case, and the fact that its value gives. A label that ends
// in a space needs no colon after it.
type key struct {
	label string
	fact  Fact
}

// Fact is something that tools print about a GPU.
type Fact int

// The facts. Those up to Type identify a GPU, so that a second value starts another GPU.
const (
	Product         Fact = iota // the marketing name
	Name                        // the driver's name for the device, which on AMD's runtimes is the processor
	ISA                         // the target ID
	DeviceID                    // the PCI device number
	Type                        // CPU, GPU, integrated and so on
	ModelID                     // a PCI device number, or in older releases a subsystem's
	VendorID                    // the PCI vendor number
	Revision                    // the PCI revision
	Address                     // the PCI address, in one of several spellings
	Bus                         // the PCI bus
	Slot                        // the PCI slot
	Domain                      // the PCI domain
	Node                        // the KFD node
	UUID                        // what the visibility variables take
	CUs                         // compute units
	Multiprocessors             // CUs, or WGPs on RDNA
	WarpSize
	MaxThreads
	MaxThreadsX
	MaxThreadsY
	MaxThreadsZ
	ClockMHz
	Memory       // a size, with or without a unit
	SharedMemory // a size, with or without a unit
	Integrated
	Cooperative
	factCount

	nothing  // a label that only shows whose text this is
	platform // the start of another OpenCL platform's devices
	segment  // the kind of the memory pool whose size follows
	poolSize
)

// The tools, in the order in which they are trusted.
var (
	rocminfo = Tool{
		Name: "rocminfo", SeesOverride: true, RuntimeOrder: true, LinuxOnly: true, NameFirst: true,
		Advice: "paste all of its output, or at least the Name lines",
		keys:   []key{{"marketing name", Product}, {"chip id", DeviceID}, {"runtime version", nothing}},
		sharedKeys: []key{
			{"name", Name}, {"uuid", UUID}, {"node", Node}, {"device type", Type}, {"compute unit", CUs},
			{"max clock freq. (mhz)", ClockMHz}, {"wavefront size", WarpSize}, {"workgroup max size", MaxThreads},
			{"x ", MaxThreadsX}, {"y ", MaxThreadsY}, {"z ", MaxThreadsZ},
			{"memory properties", Integrated}, {"segment", segment}, {"size", poolSize},
		},
	}
	hipInfo = Tool{
		Name: "hipInfo", SeesOverride: true, RuntimeOrder: true,
		Advice: "include its gcnArchName line",
		keys:   []key{{"gcnarchname ", ISA}, {"multiprocessorcount ", Multiprocessors}, {"pcibusid ", Bus}},
		sharedKeys: []key{
			{"name", Product}, {"pcideviceid", Slot}, {"pcidomainid", Domain}, {"clockrate", ClockMHz}, {"warpsize", WarpSize},
			{"totalglobalmem", Memory}, {"sharedmemperblock", SharedMemory}, {"maxthreadsperblock", MaxThreads},
			{"maxthreadsdim.x", MaxThreadsX}, {"maxthreadsdim.y", MaxThreadsY}, {"maxthreadsdim.z", MaxThreadsZ},
			{"isintegrated", Integrated}, {"cooperativelaunch", Cooperative},
		},
	}
	amdSMI = Tool{
		Name: "amd-smi", LinuxOnly: true, OnlyAMD: true,
		Advice: "paste the output of 'amd-smi static --asic' or rocminfo",
		keys:   []key{{"market_name", Product}, {"target_graphics_version", Name}},
		sharedKeys: []key{
			{"device_id", DeviceID}, {"rev_id", Revision}, {"num_compute_units", CUs}, {"bdf", Address}, {"node_id", Node}, {"size", Memory},
		},
	}
	rocmSMI = Tool{
		Name: "rocm-smi", LinuxOnly: true, OnlyAMD: true,
		Advice: "paste the output of 'rocm-smi --showproductname --showid' or rocminfo",
		keys:   []key{{"card series", Product}, {"gfx version", Name}},
		sharedKeys: []key{
			{"device name", Product}, {"device id", DeviceID}, {"gpu id", DeviceID}, {"card model", ModelID}, {"device rev", Revision},
			{"node id", Node}, {"pci bus", Address}, {"vram total memory (b)", Memory},
		},
	}
	// Two programs have this name, AMD's and the one in distributions, which also prints raw and JSON forms.
	clinfo = Tool{
		Name: "clinfo", SeesOverride: true,
		Advice: "include the device's Name line, or paste the output of rocminfo",
		keys: []key{
			{"platform name ", platform}, {"number of devices ", platform}, {"online", platform},
			{"board name", Product}, {"device board name (amd) ", Product}, {"cl_device_board_name_amd ", Product},
			{"device name ", Name}, {"cl_device_name ", Name},
		},
		sharedKeys: []key{
			{"name", Name}, {"device type ", Type}, {"cl_device_type ", Type},
			{"vendor id", VendorID}, {"device vendor id ", VendorID}, {"cl_device_vendor_id ", VendorID},
			{"device pci-e id (amd) ", DeviceID}, {"cl_device_pcie_id_amd ", DeviceID},
			{"device topology (amd) ", Address}, {"device topology", Address}, {"cl_device_topology_amd ", Address},
			{"device pci bus info (khr) ", Address}, {"cl_device_pci_bus_info_khr ", Address},
			{"max compute units ", Multiprocessors}, {"cl_device_max_compute_units ", Multiprocessors},
			{"max clock frequency ", ClockMHz}, {"cl_device_max_clock_frequency ", ClockMHz},
			{"global memory size ", Memory}, {"cl_device_global_mem_size ", Memory},
			{"wavefront width (amd) ", WarpSize}, {"cl_device_wavefront_width_amd ", WarpSize},
		},
	}
	vulkaninfo = Tool{
		Name:   "vulkaninfo",
		Advice: "paste the output of 'vulkaninfo --summary' with its deviceID lines, or of rocminfo",
		keys:   []key{{"devicename", Product}, {"deviceid", DeviceID}, {"vendorid", VendorID}, {"devicetype", Type}},
	}
	lspci = Tool{
		Name: "lspci", LinuxOnly: true, OnlyAMD: true,
		Advice: "paste the output of 'lspci -nn', which has the PCI ids, or of rocminfo",
	}
	// It comes last because a line that holds only a gfx name may be the writer's own.
	enumerator = Tool{
		Name: "rocm_agent_enumerator", LinuxOnly: true, OnlyAMD: true,
		Advice: "paste the output of rocminfo",
	}
)

var tools = [...]*Tool{&rocminfo, &hipInfo, &amdSMI, &rocmSMI, &clinfo, &vulkaninfo, &lspci, &enumerator}

// lineForm is a line that is not a label and a value. Its pattern's named groups are facts,
// but for "id", which numbers the GPU, and "rest", which is read as a line of its own.
type lineForm struct {
	tool    *Tool
	pattern string
	// inside is set for a form that counts only within the tool's text.
	inside bool
	// has is text that the line must hold, which spares other lines a slow pattern.
	has string
}

const (
	busAddress   = `(?:[0-9a-f]{4,8}:)?[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]`
	displayClass = `(?:VGA compatible controller|Display controller|3D controller|Processing accelerators)(?: \[\w{4}\])?`
)

var lineForms = [...]lineForm{
	{tool: &rocminfo, pattern: `Agent (?P<id>\d+)$`},
	{tool: &rocminfo, pattern: `(?:ROCk module|WSL environment detected|HSA System Attributes|rocminfo:|hsa api call failure|Unable to open /dev/kfd)`},
	{tool: &hipInfo, pattern: `device#\s+(?P<id>\d+)$`},
	{tool: &amdSMI, pattern: `GPU\s*:\s*(?P<id>\d+)$`},
	{tool: &amdSMI, pattern: `\|\s*(?P<id>(?P<address>` + busAddress + `))\s+(?P<product>[^|]*?)\s*\|`},
	{tool: &rocmSMI, pattern: `GPU\[(?P<id>\d+)\]\s*:\s*(?P<rest>.*)`},
	{tool: &rocmSMI, pattern: `card(?P<id>\d+):$`},
	{tool: &rocmSMI, pattern: `(?:=+ ROCm System Management|GPU\s+(?:NODE\s+)?DID\s|Device\s+Node\s+IDs)`},
	{tool: &rocmSMI, inside: true, pattern: `(?P<id>\d+)\s+(?:(?P<node>\d{1,3})\s+)?(?:0x)?(?P<hexdevice>[0-9a-f]{4})[\s,]` +
		`(?:.*?\s(?P<name>gfx\w+))?(?:.*\s(?P<address>` + busAddress + `))?`},
	{tool: &clinfo, pattern: `Platform #\d+(?P<platform>:)`},
	{tool: &clinfo, pattern: `[-+ ]*Device #\d+: (?P<name>.*)`},
	{tool: &vulkaninfo, pattern: `GPU(?P<id>\d+):$`},
	{tool: &vulkaninfo, pattern: `GPU id\s*[:=]\s*(?P<id>\d+) \((?P<product>.*)\)(?: \[.*\])?:?$`},
	{tool: &vulkaninfo, pattern: `GPU (?P<id>\d+): (?P<hexvendor>[0-9a-f]+):(?P<hexdevice>[0-9a-f]+) "(?P<product>.*)" (?P<type>[a-z ]+?)\s*(?P<address>` + busAddress + `)?$`},
	{tool: &lspci, has: "ATI", pattern: `(?:.*\s)?(?P<id>(?P<address>` + busAddress + `))\s+` + displayClass + `:\s+(?:Advanced Micro Devices.*?\[AMD/ATI\]|ATI Technologies Inc)\s+` +
		`(?P<product>.*?)(?:\s+\[1002:(?P<hexdevice>[0-9a-f]{4})\](?:\s+\(rev (?P<hexrevision>\w\w)\))?|\s+\(rev (?P<hexrevision>\w\w)\)|\s+\(prog-if|$)`},
	{tool: &lspci, pattern: `(?P<id>(?P<address>` + busAddress + `))\s+(?:03\w\w|1200):\s+1002:(?P<hexdevice>[0-9a-f]{4})(?:\s+\(rev (?P<hexrevision>\w\w)\))?`},
	{tool: &lspci, pattern: busAddress + `\s+` + displayClass + `:`},
	{tool: &enumerator, pattern: `(?P<isa>gfx[0-9a-z]+(?::[a-z]+[-+])*)$`},
}

// groupFact returns the fact that a pattern's group gives, and what its text lacks to be read as a label's value is.
func groupFact(group string) (fact Fact, prefix string) {
	switch group {
	case "product":
		return Product, ""
	case "name":
		return Name, ""
	case "isa":
		return ISA, ""
	case "type":
		return Type, ""
	case "node":
		return Node, ""
	case "address":
		return Address, ""
	case "platform":
		return platform, ""
	case "hexvendor":
		return VendorID, "0x"
	case "hexdevice":
		return DeviceID, "0x"
	case "hexrevision":
		return Revision, "0x"
	}
	return nothing, ""
}
