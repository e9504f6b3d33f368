// Package graph finds the cycles of a directed graph.
package graph

import "slices"

// Components returns the groups of nodes that lead to one another, among those
// that the roots lead to. A node on no cycle is a group by itself. Each group
// comes after all that it leads to. This is Tarjan's algorithm.
func Components[Node comparable](roots []Node, next func(Node) []Node) (groups [][]Node) {
	const grouped = -1
	var stack []Node
	depths := map[Node]int{} // on the stack

	// visit returns the least depth that a node leads back to, or grouped.
	var visit func(Node) int
	visit = func(node Node) int {
		if depth, seen := depths[node]; seen {
			return depth
		}
		depth := len(stack)
		depths[node], stack = depth, append(stack, node)
		least := depth
		for _, other := range next(node) {
			reached := visit(other)
			if reached != grouped {
				least = min(least, reached)
			}
		}
		if least < depth {
			return least
		}
		for _, member := range stack[depth:] {
			depths[member] = grouped
		}
		groups, stack = append(groups, slices.Clone(stack[depth:])), stack[:depth]
		return grouped
	}
	for _, root := range roots {
		visit(root)
	}
	return groups
}
