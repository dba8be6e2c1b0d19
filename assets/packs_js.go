package assets

import "embed"

// A browser has no --pack, so the others would only make the download larger. It gets them as it gets any pack.
//
//go:embed packs/classic
var packs embed.FS
