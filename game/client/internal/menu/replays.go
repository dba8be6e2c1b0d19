package menu

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/game/client/internal/controls"
	"github.com/backstep/backstep/game/client/internal/scene"
	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/profile"
	"github.com/backstep/backstep/rollback/replay"
)

// replayNameTime is how profile.Dir.CreateReplay names its files.
const replayNameTime = "2006-01-02-150405"

// maxReplays is how many of the newest replays are listed.
const maxReplays = 1000

// replayNames returns those in a folder, newest first.
func replayNames(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	written := map[string]time.Time{}
	for _, entry := range entries {
		info, err := os.Stat(filepath.Join(dir, entry.Name()))
		if err == nil && info.Mode().IsRegular() && strings.EqualFold(filepath.Ext(entry.Name()), profile.ReplayExtension) {
			names = append(names, entry.Name())
			written[entry.Name()] = info.ModTime()
		}
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(written[b].Compare(written[a]), strings.Compare(b, a)) })
	return names[:min(len(names), maxReplays)], nil
}

func readReplay(path string) (*replay.Replay, *duel.Duel, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	r, err := replay.Read(file)
	if err != nil {
		return nil, nil, err
	}
	d, err := duel.FromHeader(r.Header)
	return r, d, err
}

// replayItem keeps nothing of the replay but its description, since a list may be long.
func (g *Game) replayItem(name string) item {
	path := filepath.Join(g.config.Profile.Replays(), name)
	it := item{label: strings.TrimSuffix(name, filepath.Ext(name)), choose: func() { g.watch(path) }}
	if started, err := time.Parse(replayNameTime, it.label); err == nil {
		it.label = started.Format("2 Jan 2006, 15:04")
	}
	r, d, err := readReplay(path)
	if err != nil {
		it.value = "unreadable"
		it.hint = err.Error()
		return it
	}
	it.value = scene.Display(d.Data.Fighters[0].Name + " vs " + d.Data.Fighters[1].Name)
	it.hint = fmt.Sprintf("%s long. %s against %s.", clockTime(r.Result.Frames), cmp.Or(r.Players[0], "Side 1"), cmp.Or(r.Players[1], "Side 2"))
	return it
}

func (g *Game) browseReplays() {
	dir := g.config.Profile.Replays()
	names, err := replayNames(dir)
	if err != nil {
		g.alert(fmt.Sprintf("The replays cannot be listed.\n%v", err))
		return
	}
	if len(names) == 0 {
		g.alert("There are no replays yet. Every match that you play is saved in " + dir)
		return
	}
	page := &list{title: "replays", leave: controls.Back}
	items := make([]item, len(names))
	page.items = func(g *Game) []item {
		// A file is read only once it can be in view.
		for i := max(page.cursor-scene.PageRows, 0); i < min(page.cursor+scene.PageRows, len(items)); i++ {
			if items[i].choose == nil {
				items[i] = g.replayItem(names[i])
			}
		}
		return items
	}
	g.push(page)
}
