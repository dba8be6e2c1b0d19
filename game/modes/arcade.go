package modes

import (
	"cmp"
	"io/fs"
	"slices"

	"github.com/backstep/backstep/game/bot"
	"github.com/backstep/backstep/game/combo"
	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/internal/datafile"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

const (
	// arcadeFile is the ladder at the top of a game, and the ending in a fighter's folder.
	arcadeFile = "arcade.toml"

	maxLadder     = 12
	maxContinues  = 99
	maxPoints     = 100_000
	maxEndingText = 400
)

// Arcade is a game's ladder, scoring and endings.
type Arcade struct {
	content   *roster.Roster
	ladder    []ladderEntry
	continues int
	// keptPercent is the share of the score that a continue leaves.
	keptPercent int64
	// points are for a round won, for each second and each percent of health left in it, and for losing no health.
	points  struct{ round, second, health, perfect int64 }
	endings map[string]Ending
}

// ladderEntry is a match as it is written. A name that is empty is chosen for each run.
type ladderEntry struct {
	level           bot.Level
	opponent, stage string
	rounds          int32
}

// Ending is the card that a fighter gets for finishing the ladder. Either text may be empty.
type Ending struct {
	Title, Text string
	// rival is the last opponent, unless it is empty or the ladder names one.
	rival string
}

// ReadArcade returns a game's arcade. If it has no ladder, or one with a mistake, it gets the built-in game's.
func ReadArcade(fsys fs.FS, content *roster.Roster) (*Arcade, []roster.Problem) {
	a, problems := readOwnOrBuiltin(fsys, arcadeFile, func(t *datafile.Table) *Arcade { return readLadder(t, content) })
	var report datafile.Report
	for _, fighter := range content.Fighters() {
		if t := datafile.OpenOptional(&report, fsys, newestFormat, "fighters", fighter, arcadeFile); t != nil {
			a.endings[fighter] = Ending{Title: t.Prose("title", combo.MaxTitle), Text: t.Prose("text", maxEndingText), rival: optionalName(t, "rival", content.Fighters())}
			t.Finish()
		}
	}
	return a, append(problems, problemsOf(&report)...)
}

func optionalName(t *datafile.Table, key string, known []string) string {
	if index := t.Choice(key, -1, known); index >= 0 {
		return known[index]
	}
	return ""
}

func readLadder(t *datafile.Table, content *roster.Roster) *Arcade {
	t.Require("ladder", "points")
	a := &Arcade{
		content: content, endings: map[string]Ending{},
		continues:   int(t.IntOr("continues", 0, datafile.Range{Max: maxContinues})),
		keptPercent: int64(t.IntOr("kept_percent", 100, datafile.Range{Max: 100})),
	}
	table := t.Table("points")
	points := func(key string) int64 { return int64(table.IntOr(key, 0, datafile.Range{Max: maxPoints})) }
	a.points.round, a.points.second, a.points.health, a.points.perfect = points("round"), points("second"), points("health"), points("perfect")
	for _, entry := range t.Tables("ladder", maxLadder) {
		entry.Require("bot")
		a.ladder = append(a.ladder, ladderEntry{
			level:    bot.Level(entry.Choice("bot", 0, []string{"easy", "normal", "hard"})),
			opponent: optionalName(entry, "opponent", content.Fighters()),
			stage:    optionalName(entry, "stage", content.Stages()),
			rounds:   entry.IntOr("rounds", content.System().Round.Wins, datafile.Range{Min: 1, Max: maxRounds}),
		})
	}
	return a
}

// Opponent is one match of a run. The player is side 1.
type Opponent struct {
	Match *roster.Match
	Level bot.Level
}

// ArcadePhase is how a run stands between matches.
type ArcadePhase uint8

// The phases. A match leads from Ready to any of them, and Continue from Beaten to Ready.
const (
	Ready ArcadePhase = iota
	// Beaten is after a loss, with a continue left.
	Beaten
	GameOver
	Cleared
)

// ArcadeRun is one fighter's way up the ladder.
type ArcadeRun struct {
	Opponents []Opponent
	Ending    Ending
	Phase     ArcadePhase
	// Next is the opponent who is to be beaten.
	Next, Continues int
	// Score includes Earned, the points of the last match.
	Score, Earned int64

	arcade *Arcade
	// pending are the points of the match that is being played, and counted is the last round among them.
	pending int64
	counted uint8
}

// Start draws the opponents and stages that the ladder leaves open, for one of the game's fighters.
func (a *Arcade) Start(fighter string, seed uint64) (*ArcadeRun, error) {
	run := &ArcadeRun{arcade: a, Ending: a.endings[fighter], Continues: a.continues}
	random := fixed.NewRand(seed)
	last := len(a.ladder) - 1
	opponents := a.opponentOrder(fighter, cmp.Or(a.ladder[last].opponent, run.Ending.rival), &random)
	stages := shuffled(a.content.Stages(), &random)
	drawn := 0
	for i, entry := range a.ladder {
		if i == last {
			entry.opponent = cmp.Or(entry.opponent, run.Ending.rival)
		}
		if entry.opponent == "" {
			entry.opponent = opponents[drawn%len(opponents)]
			drawn++
		}
		m, err := a.content.Match(fighter, entry.opponent, cmp.Or(entry.stage, stages[i%len(stages)]))
		if err == nil {
			m, err = WithRounds(m, entry.rounds, m.System.Round.Seconds)
		}
		if err != nil {
			return nil, err
		}
		run.Opponents = append(run.Opponents, Opponent{m, entry.level})
	}
	return run, nil
}

// opponentOrder puts the player's own fighter and the final opponent last, so that they are drawn only if the others run out.
func (a *Arcade) opponentOrder(fighter, final string, random *fixed.Rand) []string {
	order := shuffled(a.content.Fighters(), random)
	lateness := func(name string) int { return slices.Index([]string{fighter, final}, name) }
	slices.SortStableFunc(order, func(a, b string) int { return lateness(a) - lateness(b) })
	return order
}

func shuffled(names []string, random *fixed.Rand) []string {
	for i := range names {
		j := random.IntN(i + 1)
		names[i], names[j] = names[j], names[i]
	}
	return names
}

// Observe takes in each frame of the match against the next opponent.
func (r *ArcadeRun) Observe(s *fight.State) {
	player := &s.Fighters[0]
	if s.Phase != fight.RoundOver || s.Round == r.counted || !player.WonRound {
		return
	}
	r.counted = s.Round
	points, full := &r.arcade.points, r.Opponents[r.Next].Match.Fighters[0].Health
	r.pending += points.round + points.second*int64(s.Seconds()) + points.health*int64(100*player.Health/full)
	if player.Health == full {
		r.pending += points.perfect
	}
}

// Finish ends that match. Only a win earns its points, which count once more for each opponent already beaten.
func (r *ArcadeRun) Finish(won bool) {
	r.Earned = 0
	if won {
		r.Next++
		r.Earned = r.pending * int64(r.Next)
	}
	r.Score += r.Earned
	r.pending, r.counted = 0, 0
	switch {
	case r.Next == len(r.Opponents):
		r.Phase = Cleared
	case won:
		r.Phase = Ready
	case r.Continues > 0:
		r.Phase = Beaten
	default:
		r.Phase = GameOver
	}
}

// ScoreAfterContinue is what Continue would leave of the score.
func (r *ArcadeRun) ScoreAfterContinue() int64 { return r.Score * r.arcade.keptPercent / 100 }

// Continue spends a continue on another try at the same opponent.
func (r *ArcadeRun) Continue() {
	r.Continues--
	r.Score = r.ScoreAfterContinue()
	r.Phase = Ready
}
