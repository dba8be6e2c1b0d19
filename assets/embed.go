// Package assets holds the game's built-in content: the system's constants, and one folder for
// each fighter and each stage. A copy of this folder can replace it at run time.
package assets

import (
	"embed"
	"io/fs"
)

//go:embed art system.toml fighters stages
var files embed.FS

// FS returns the built-in assets folder.
func FS() fs.FS { return files }
