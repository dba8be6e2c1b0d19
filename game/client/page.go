//go:build !js

package client

import "github.com/backstep/backstep/game/client/internal/menu"

// page is nil, since this is no browser.
func page() *menu.Page { return nil }
