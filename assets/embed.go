// Package assets holds the game's built-in content: the system's constants and mechanics, and one folder for
// each fighter and each stage. A copy of this folder can replace it at run time. The folder packs
// holds other content that is built in.
package assets

import (
	"embed"
	"io/fs"
)

//go:embed art music mechanics arcade.toml lessons.toml versus.toml system.toml theme.toml fighters stages
var files embed.FS

// FS returns the built-in assets folder.
func FS() fs.FS { return files }

// Classic returns the pack "classic", an assets folder with the content of the first release. It never
// changes, so that every release can play it against every other.
func Classic() fs.FS {
	folder, _ := fs.Sub(packs, "packs/classic") // fails only for a malformed name
	return folder
}
