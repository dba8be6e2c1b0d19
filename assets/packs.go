package assets

import (
	"io/fs"
	"slices"
)

// Packs returns the names of the built-in packs, in alphabetical order.
func Packs() []string {
	entries, _ := packs.ReadDir("packs") // it is embedded
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names
}

// Pack returns the built-in pack of that name, or nil.
func Pack(name string) fs.FS {
	if !slices.Contains(Packs(), name) {
		return nil
	}
	folder, _ := fs.Sub(packs, "packs/"+name) // fails only for a malformed name
	return folder
}
