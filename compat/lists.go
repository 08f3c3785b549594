package compat

import "slices"

// list turns nil into an empty list, which JSON prints as one.
func list[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// addNew appends the items that are not zero and not yet there.
func addNew[T comparable](to []T, items ...T) []T {
	var zero T
	for _, item := range items {
		if item != zero && !slices.Contains(to, item) {
			to = append(to, item)
		}
	}
	return to
}
