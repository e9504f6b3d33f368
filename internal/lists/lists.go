// Package lists has what package slices lacks. Each function takes linear time,
// and leaves its arguments as they are.
package lists

import "slices"

// Map returns what f makes of each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}

// Keep returns the items that pass the test, or nil if none does.
func Keep[T any](items []T, test func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if test(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Drop returns the items that fail the test, or nil if none does.
func Drop[T any](items []T, test func(T) bool) []T {
	return Keep(items, func(item T) bool { return !test(item) })
}

// All reports whether every item passes the test.
func All[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// Set returns a map in which each item is true.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// Without returns the items that are not among the unwanted.
func Without[T comparable](items, unwanted []T) []T {
	isUnwanted := Set(unwanted)
	return Drop(items, func(item T) bool { return isUnwanted[item] })
}

// Distinct returns each item once, in order of first appearance.
func Distinct[T comparable](items []T) []T {
	seen := make(map[T]bool, len(items))
	return Keep(items, func(item T) bool {
		isFirst := !seen[item]
		seen[item] = true
		return isFirst
	})
}

// ByKey returns the items by their keys. Of several with one key, the last counts.
func ByKey[T any, K comparable](items []T, key func(T) K) map[K]T {
	index := make(map[K]T, len(items))
	for _, item := range items {
		index[key(item)] = item
	}
	return index
}
