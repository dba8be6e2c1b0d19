package menu

import (
	"cmp"
	"errors"
	"fmt"
	"io"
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
	"github.com/backstep/backstep/rollback"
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
	return decodeReplay(file)
}

func decodeReplay(file io.Reader) (*replay.Replay, *duel.Duel, error) {
	r, err := replay.Read(file)
	if err != nil {
		return nil, nil, err
	}
	d, err := duel.FromHeader(r.Header)
	return r, d, err
}

func (g *Game) replayPath(name string) string { return filepath.Join(g.config.Profile.Replays(), name) }

// replayRow keeps nothing of a replay but its description, since a list may be long. Only name is set until it is read.
type replayRow struct {
	name                string
	read                bool
	label, winner, hint string
	matchID             string
	result              rollback.Result
}

func (g *Game) readReplayRow(name string) replayRow {
	row := replayRow{name: name, read: true, label: strings.TrimSuffix(name, filepath.Ext(name))}
	if started, err := time.Parse(replayNameTime, row.label); err == nil {
		row.label = started.Format("2 Jan 2006, 15:04")
	}
	r, d, err := readReplay(g.replayPath(name))
	if err != nil {
		row.winner = "unreadable"
		row.hint = err.Error()
		return row
	}
	row.matchID, row.result = r.MatchID, r.Result
	var names, sides [2]string
	for side := range sides {
		names[side] = cmp.Or(r.Players[side], fmt.Sprintf("Side %d", side+1))
		sides[side] = fmt.Sprintf("%s (%s)", names[side], g.config.Art.FighterName(d.Data.Fighters[side].Name))
	}
	row.winner = "unfinished"
	row.hint = sides[0] + " against " + sides[1]
	awardedTo, awarded := r.Awarded()
	switch winner := r.Result.Winner; {
	case awarded && awardedTo <= 1:
		row.winner = names[awardedTo] + " won"
		row.hint = sides[awardedTo] + " beat " + sides[1-awardedTo] + " by the referee's verdict"
	case !r.CutShort() && (winner == 0 || winner == 1):
		row.winner = names[winner] + " won"
		row.hint = sides[winner] + " beat " + sides[1-winner]
	case r.Result.Outcome == rollback.OutcomeFinished:
		row.winner = "draw"
	}
	row.hint += fmt.Sprintf(". It is %s long.", clockTime(r.Result.Frames))
	return row
}

// covers reports whether the other is the same match, and holds no more of it. Each rejoin leaves such a file.
func (r *replayRow) covers(other *replayRow) bool {
	cutShort := other.result.Outcome == rollback.OutcomeNone && other.result.Frames <= r.result.Frames
	return r.matchID != "" && r.matchID == other.matchID && (cutShort || r.result == other.result)
}

// replayList has the rows of the profile's replays, one for each match.
type replayList struct {
	*list
	replays []replayRow
}

func (g *Game) browseReplays() {
	dir := g.config.Profile.Replays()
	switch names, err := replayNames(dir); {
	case err != nil:
		g.alert(fmt.Sprintf("The replays cannot be listed.\n%v", err))
	case len(names) == 0 && g.config.Browser == nil:
		g.alert("There are no replays yet. Every match that you play is saved in " + dir)
	default:
		g.push(newReplayList(g))
	}
}

func newReplayList(g *Game) *list {
	l := &replayList{list: &list{title: "replays", leave: controls.Back}}
	names, _ := replayNames(g.config.Profile.Replays()) // the callers have reported any error
	for _, name := range names {
		l.replays = append(l.replays, replayRow{name: name})
	}
	l.items = l.replayItems
	return l.list
}

func (l *replayList) replayItems(g *Game) (items []item) {
	l.readRowsInView(g)
	if b := g.config.Browser; b != nil {
		items = append(items, item{label: "Open a file", hint: "Or drop replay files on the page.", choose: b.ChooseReplays})
	}
	for i := range l.replays {
		row := &l.replays[i]
		items = append(items, item{label: row.label, value: row.winner, hint: row.hint, choose: func() { l.ask(g, *row) }})
	}
	if len(items) == 0 {
		return []item{{label: "No replays", hint: "Drop a replay file on the window to add it.", choose: g.pop}}
	}
	return items
}

// readRowsInView reads a file only once it can be in view, and then keeps the better of two rows of one match.
func (l *replayList) readRowsInView(g *Game) {
	const reach = scene.PageRows + 1
	for i := max(l.cursor-reach, 0); i < min(l.cursor+reach, len(l.replays)); i++ {
		if l.replays[i].read {
			continue
		}
		row := g.readReplayRow(l.replays[i].name)
		twin := slices.IndexFunc(l.replays, func(other replayRow) bool { return other.covers(&row) || row.covers(&other) })
		if twin < 0 {
			l.replays[i] = row
			continue
		}
		if !l.replays[twin].covers(&row) {
			l.replays[twin] = row
		}
		l.replays = slices.Delete(l.replays, i, i+1)
		i--
	}
}

func (l *replayList) ask(g *Game, row replayRow) {
	answers := []item{{label: "Watch", choose: func() {
		g.pop()
		g.watch(g.replayPath(row.name))
	}}}
	if g.config.Browser != nil {
		answers = append(answers, item{label: "Save as a file", choose: func() {
			g.pop()
			g.saveReplay(row.name)
		}})
	} else {
		answers[0].hint = g.replayPath(row.name)
	}
	g.question("replay choice", row.hint, append(answers, item{label: "Delete", choose: func() {
		g.pop()
		g.question("deleting", "Delete this replay for good?\n"+row.hint, item{label: "Keep it", choose: g.pop}, item{label: "Delete it", choose: func() {
			g.pop()
			l.remove(g, row)
		}})
	}})...)
}

func (g *Game) saveReplay(name string) {
	data, err := os.ReadFile(g.replayPath(name))
	if err != nil {
		g.alert(err.Error())
		return
	}
	g.config.Browser.SaveFile("backstep-"+name, data)
}

// remove also deletes the files that the row covers, or one of them would take its place.
func (l *replayList) remove(g *Game, row replayRow) {
	names, err := replayNames(g.config.Profile.Replays())
	for _, name := range names {
		if name != row.name && !g.coversFile(&row, name) {
			continue
		}
		if removeErr := os.Remove(g.replayPath(name)); removeErr != nil {
			err = errors.Join(err, removeErr)
			continue
		}
		l.replays = slices.DeleteFunc(l.replays, func(other replayRow) bool { return other.name == name })
		g.config.Log("deleted: " + name)
	}
	if err != nil {
		g.alert(fmt.Sprintf("The replay cannot be deleted.\n%v", err))
	} else { // another window may have deleted it first
		l.replays = slices.DeleteFunc(l.replays, func(other replayRow) bool { return other.name == row.name })
	}
}

// coversFile does not decode the gameplay data, since there may be a thousand files to look at.
func (g *Game) coversFile(row *replayRow, name string) bool {
	if row.matchID == "" {
		return false
	}
	file, err := os.Open(g.replayPath(name))
	if err != nil {
		return false
	}
	defer file.Close() //nolint:errcheck // only read
	r, err := replay.Read(file)
	return err == nil && row.covers(&replayRow{matchID: r.MatchID, result: r.Result})
}
