package device

import (
	"slices"
	"strconv"
	"strings"

	"github.com/gfxkit/gfxkit/target"
)

// The two layers each filter the GPUs by a list of their own, with different syntax.
// In both, an item that names no GPU ends the list, and those before it stay.

func (v *View) applyROCrList(env Env, gpus []Device) {
	list, set := env[EnvROCrVisible]
	if !set {
		return
	}
	var chosen []int
	for _, item := range splitList(list) {
		if len(chosen) == len(v.Order) {
			break
		}
		item = strings.ToUpper(strings.TrimSpace(item))
		if item == "" {
			v.BadVariable = EnvROCrVisible
			return
		}
		gpu, ok := v.rocrItem(item, gpus)
		if !ok || slices.Contains(chosen, gpu) {
			break
		}
		chosen = append(chosen, gpu)
	}
	v.keep(chosen, EnvROCrVisible)
}

// rocrItem takes a number in C's syntax, or the start of exactly one UUID.
func (v *View) rocrItem(item string, gpus []Device) (gpu int, ok bool) {
	if n, err := strconv.ParseInt(item, 0, 32); err == nil && !strings.ContainsAny(item, "_O") && !strings.HasPrefix(item, "0B") {
		return v.nth(int(n))
	}
	matches := 0
	for _, i := range v.Order {
		if len(item) > len("GPU-") && strings.HasPrefix(strings.ToUpper(gpus[i].UUID), item) {
			gpu = i
			matches++
		}
	}
	return gpu, matches == 1
}

func (v *View) applyHIPList(env Env, gpus []Device, os target.OS) {
	for n, i := range v.Order {
		v.GPUs[i].HIPIndex = n
	}
	for _, name := range []string{EnvHIPVisible, EnvCUDAVisible} {
		list, set := env[name]
		if !set {
			continue
		}
		var chosen []int
		for _, item := range splitList(list) {
			gpu, ok := v.hipItem(item, gpus)
			if !ok {
				break
			}
			if !slices.Contains(chosen, gpu) {
				chosen = append(chosen, gpu)
			}
		}
		if os == target.Windows {
			slices.Sort(chosen) // there the list filters and does not reorder
		}
		v.keep(chosen, name)
		return
	}
}

// hipItem takes a plain decimal number, or a piece of a UUID, of which the first match wins.
func (v *View) hipItem(item string, gpus []Device) (gpu int, ok bool) {
	if n, err := strconv.Atoi(item); err == nil && strconv.Itoa(n) == item {
		return v.nth(n)
	}
	if !strings.Contains(item, "GPU-") {
		return 0, false
	}
	return v.nth(slices.IndexFunc(v.Order, func(i int) bool { return strings.Contains(gpus[i].UUID, item) }))
}

func (v *View) nth(n int) (gpu int, ok bool) {
	if n < 0 || n >= len(v.Order) {
		return 0, false
	}
	return v.Order[n], true
}

func (v *View) keep(chosen []int, variable string) {
	for _, i := range v.Order {
		if !slices.Contains(chosen, i) {
			v.GPUs[i].State, v.GPUs[i].HiddenBy = Hidden, variable
		}
	}
	v.Order = chosen
}

// splitList drops an empty last item, as both layers do.
func splitList(list string) []string {
	if list == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(list, ","), ",")
}
