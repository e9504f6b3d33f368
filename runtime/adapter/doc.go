// Package adapter has no code. Each package below it connects a registry to one
// SDK, which a program links only if it imports that package.
package adapter
