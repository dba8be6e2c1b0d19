//go:build amd64 || arm64

package paged

import "unsafe"

// prefetch asks the processor to bring PageBytes into its cache, and does not wait. It cannot fault.
//
//go:noescape
func prefetch(start unsafe.Pointer)
