package main

import (
	"slices"
	"strings"
)

// These follow "Two promises" in CONTRIBUTING.md. A package is named by its folder in the module.
var (
	unpromised = []string{
		"rollback/framecodec", "netplay/wire", "netplay/refclient", "netplay/grouplog", "netplay/keystore", "netplay/pasted", "netplay/textfile",
		"netplay/tournament/display",
		"game/online", "game/pack", "game/pad", "game/framedata", "game/combo", "game/loopsearch", "game/modes", "game/spar", "relay/cli", "relay/pgtest",
	}
	// partlyPromised gives the only promised names of a package. A type includes its methods.
	partlyPromised = map[string][]string{"game/profile": {"Dir", "Locate"}}
)

func isPromisedPackage(folder string) bool {
	return !slices.Contains(unpromised, folder) && !slices.Contains(strings.Split(folder, "/"), "internal")
}

// isPromisedChange takes one of apidiff's messages about a promised package, such as
// "Locate: removed", "Dir.Open: removed" or "(*Profile).Close: removed".
func isPromisedChange(folder, message string) bool {
	names, partly := partlyPromised[folder]
	if !partly {
		return true
	}
	name := strings.TrimPrefix(message, "(*")
	if end := strings.IndexAny(name, ".:,)["); end >= 0 {
		name = name[:end]
	}
	return slices.Contains(names, name)
}
