//go:build !js

package assets

import "embed"

//go:embed packs
var packs embed.FS
