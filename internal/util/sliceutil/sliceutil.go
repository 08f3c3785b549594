// Package sliceutil has the few slice helpers that package slices lacks.
package sliceutil

import "slices"

// NonNil turns nil into an empty slice, which JSON prints as [] and not as null.
func NonNil[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// AppendUnique appends the items that are neither the zero value nor already in the slice.
func AppendUnique[T comparable](to []T, items ...T) []T {
	var zero T
	for _, item := range items {
		if item != zero && !slices.Contains(to, item) {
			to = append(to, item)
		}
	}
	return to
}

// Filter returns a new slice of the items for which keep is true.
func Filter[T any](items []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// FalseFirst compares two conditions for sorting.
func FalseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
