// Package winetest runs the Windows programs under Wine. It holds only tests, which have the system build tag.
package winetest
