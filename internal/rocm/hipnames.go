package rocm

// HIPNameStem and one of [HIPNameEndings] are together in every name by which a program opens HIP or hipRTC
// when it runs. The name can be a format, such as "hiprtc%02d%02d.dll".
//
// Source: the strings of Debian's hashcat and Blender (unstable, 2026-12).
const HIPNameStem = "hip"

// HIPNameEndings returns what can follow [HIPNameStem]. They leave out the names of functions.
func HIPNameEndings() []string {
	return []string{"64.so", "64.dll", "64_", "rtc.so", "rtc.dll", "rtc0", "rtc%"}
}
