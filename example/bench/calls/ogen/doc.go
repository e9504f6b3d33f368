// Package ogen is a peer: the benchmark's tools as ogen generates them.
package ogen

//go:generate go tool ogen --config ogen.yml --target . --package ogen --clean openapi.yaml
