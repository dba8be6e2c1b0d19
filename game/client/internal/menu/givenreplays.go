package menu

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/profile"
)

// maxKeptBytes keeps one file from pushing all the others out of a browser's storage. A match needs far less.
const maxKeptBytes = 1 << 20

// GivenReplay is a file from outside the profile, or the reason that it could not be read.
type GivenReplay struct {
	Name string
	Data []byte
	// Pack is set in place of Data if the file or folder is one.
	Pack *pack.Pack
	Err  error
}

func (f GivenReplay) viewer(g *Game) (*viewer, error) {
	if f.Err != nil {
		return nil, f.Err
	}
	r, d, err := decodeReplay(bytes.NewReader(f.Data))
	if err != nil {
		return nil, err
	}
	return newViewer(g, r, d)
}

// takeGiven returns a viewer if the file is a replay, even with an error about keeping it.
func (g *Game) takeGiven(file GivenReplay) (*viewer, error) {
	if file.Pack != nil {
		return nil, g.installPack(file.Pack)
	}
	v, err := file.viewer(g)
	if err != nil {
		return nil, err
	}
	return v, g.keepReplay(v, file.Data)
}

// takeGivenReplays adds files to the player's replays or packs, and plays the last replay. It never interrupts a fight or a lobby.
func (g *Game) takeGivenReplays() {
	if g.config.GivenReplays == nil {
		return
	}
	files := g.config.GivenReplays()
	if len(files) == 0 {
		return
	}
	var last *viewer
	var failures error
	for _, file := range files {
		v, err := g.takeGiven(file)
		last = cmp.Or(v, last)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", file.Name, err))
		}
	}
	report := g.config.Log
	if g.onlyInMenus() {
		report = g.alert
		if last != nil {
			g.show(1, newReplayList(g), last)
		}
	}
	if failures != nil {
		report(failures.Error())
	}
}

func (g *Game) onlyInMenus() bool {
	return g.lobby == nil && !slices.ContainsFunc(g.screens, func(s screen) bool {
		switch s.(type) {
		case *list, *viewer:
			return false
		}
		return true
	})
}

// keepReplay copies a file into the profile, unless it is there already.
func (g *Game) keepReplay(v *viewer, data []byte) error {
	if len(data) > maxKeptBytes {
		return fmt.Errorf("it is not added to your replays, since it is larger than %d MiB", maxKeptBytes>>20)
	}
	names, err := replayNames(g.config.Profile.Replays())
	if err != nil || slices.ContainsFunc(names, func(name string) bool { return fileHolds(g.replayPath(name), data) }) {
		return err
	}
	now := g.config.Now()
	file, err := profile.NewReplayFile(g.config.Profile, cmp.Or(v.replay.Started, now).In(now.Location()))
	if err == nil {
		_, err = file.Write(data)
	}
	path, closeErr := file.Close()
	if err := cmp.Or(err, closeErr); err != nil {
		return fmt.Errorf("it cannot be added to your replays: %w", err)
	}
	g.config.Log("replay: " + path)
	return nil
}

func fileHolds(path string, data []byte) bool {
	if info, err := os.Stat(path); err != nil || info.Size() != int64(len(data)) {
		return false
	}
	stored, err := os.ReadFile(path)
	return err == nil && bytes.Equal(stored, data)
}
