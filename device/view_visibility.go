package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// The runtime has two layers, ROCr and above it HIP. Each filters the GPUs by a list of visible
// devices, with its own syntax. In both, an item that names no GPU ends the list, and the items
// before it still count.

// hipListVariables are the lists that HIP reads. It uses the first that is set.
var hipListVariables = [...]string{EnvHIPVisible, EnvCUDAVisible}

// applyROCrList applies ROCR_VISIBLE_DEVICES. A repeated GPU ends that list, and an empty item is an error.
func (v *View) applyROCrList(env Env, gpus []Device) {
	list, set := env[EnvROCrVisible]
	if !set {
		return
	}
	var selected []int
	for _, item := range splitList(list) {
		if len(selected) == len(v.Order) {
			break
		}
		item = strings.ToUpper(strings.TrimSpace(item))
		if item == "" {
			v.BadVariable = EnvROCrVisible
			return
		}
		gpu, ok := v.resolveROCrItem(item, gpus)
		if !ok || slices.Contains(selected, gpu) {
			break
		}
		selected = append(selected, gpu)
	}
	v.hideAllBut(selected, EnvROCrVisible)
}

// resolveROCrItem returns the GPU that an upper-case item names: by an index in C's syntax, or by a
// prefix of exactly one UUID.
func (v *View) resolveROCrItem(item string, gpus []Device) (gpu int, ok bool) {
	if n, ok := parseCInteger(item); ok {
		return v.visibleAt(n)
	}
	matches := 0
	for _, i := range v.Order {
		if len(item) > len(uuidPrefix) && strings.HasPrefix(strings.ToUpper(gpus[i].UUID), item) {
			gpu = i
			matches++
		}
	}
	return gpu, matches == 1
}

// parseCInteger parses an upper-case decimal, octal or hexadecimal number.
func parseCInteger(text string) (int, bool) {
	onlyGoSyntax := strings.ContainsAny(text, "_O") || strings.HasPrefix(text, "0B")
	n, err := strconv.ParseInt(text, 0, 32)
	return int(n), err == nil && !onlyGoSyntax
}

// applyHIPList sets each HIPIndex, and applies HIP's list, in which a repeated GPU is ignored.
func (v *View) applyHIPList(env Env, gpus []Device, os target.OS) {
	for n, i := range v.Order {
		v.GPUs[i].HIPIndex = n
	}
	for _, name := range hipListVariables {
		list, set := env[name]
		if !set {
			continue
		}
		var selected []int
		for _, item := range splitList(list) {
			gpu, ok := v.resolveHIPItem(item, gpus)
			if !ok {
				break
			}
			if !slices.Contains(selected, gpu) {
				selected = append(selected, gpu)
			}
		}
		if os == target.Windows {
			slices.Sort(selected) // there the list filters and does not reorder
		}
		v.hideAllBut(selected, name)
		return
	}
}

// resolveHIPItem returns the GPU that an item names: by a plain decimal index, or as the first whose
// UUID contains it.
func (v *View) resolveHIPItem(item string, gpus []Device) (gpu int, ok bool) {
	if n, err := strconv.Atoi(item); err == nil && strconv.Itoa(n) == item {
		return v.visibleAt(n)
	}
	if !strings.Contains(item, uuidPrefix) {
		return 0, false
	}
	return v.visibleAt(slices.IndexFunc(v.Order, func(i int) bool { return strings.Contains(gpus[i].UUID, item) }))
}

// visibleAt returns the nth of the GPUs that are still visible.
func (v *View) visibleAt(n int) (gpu int, ok bool) {
	if n < 0 || n >= len(v.Order) {
		return 0, false
	}
	return v.Order[n], true
}

// hideAllBut makes selected the visible GPUs, and records that variable hid the others.
func (v *View) hideAllBut(selected []int, variable string) {
	for _, i := range v.Order {
		if !slices.Contains(selected, i) {
			v.GPUs[i].State = Hidden
			v.GPUs[i].HiddenBy = variable
		}
	}
	v.Order = selected
}

// splitList splits a list at its commas. It drops an empty last item, as both layers do.
func splitList(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(list, ","), ",")
}
