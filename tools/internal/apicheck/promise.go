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

	// frozen packages are promised only as the first release exported them, and for the later names given here.
	frozen = map[string][]string{
		"assets": nil, "game/bot": nil, "game/client": nil, "game/duel": nil, "game/fight": nil, "game/roster": {"NewestRules"},
	}
	// unpromisedNames are newer than the first release, and are exported only for our own packages.
	unpromisedNames = map[string][]string{
		"rollback": {"GroupSession", "NewGroupSession", "GroupConfig", "GroupCheckFrames"},
		"relay":    {"OpenAwayArchive", "Server.Log"},
	}
)

func isPromisedPackage(folder string) bool {
	return !slices.Contains(unpromised, folder) && !slices.Contains(strings.Split(folder, "/"), "internal")
}

// isPromisedChange takes one of apidiff's messages about a promised package, such as
// "Locate: removed", "Dir.Open: removed" or "(*Profile).Close: removed".
func isPromisedChange(folder, message string) bool {
	names, partly := partlyPromised[folder]
	return !partly || isAboutAny(message, names)
}

// isPromisedAfterFirstRelease takes a change since a later release, as its package's folder, a colon and apidiff's
// message. Whatever the first release exported is guarded by the comparison with that release.
func isPromisedAfterFirstRelease(change string) bool {
	folder, message, _ := strings.Cut(change, ": ")
	if names, isFrozen := frozen[folder]; isFrozen {
		return isAboutAny(message, names)
	}
	return !isAboutAny(message, unpromisedNames[folder])
}

// isAboutAny reports whether apidiff's message is about one of the names, or about a method or field of one.
func isAboutAny(message string, names []string) bool {
	subject := strings.NewReplacer("(*", "", ")", "").Replace(message)
	return slices.ContainsFunc(names, func(name string) bool {
		rest, found := strings.CutPrefix(subject, name)
		return found && strings.IndexAny(rest, ".:,[") == 0
	})
}
