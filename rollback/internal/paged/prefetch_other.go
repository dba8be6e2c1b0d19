//go:build !amd64 && !arm64

package paged

import "unsafe"

func prefetch(unsafe.Pointer) {}
