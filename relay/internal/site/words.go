package site

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"html/template"
	"math"
	"strings"
	"time"
	"unicode"

	"github.com/backstep/backstep/relay/internal/playername"
	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

// helpers all return plain values, never markup, so that the templates escape everything.
func helpers(config Config) template.FuncMap {
	return template.FuncMap{
		"playable": func() bool { return config.Playable },
		"head":     func(title, section string, refresh bool) head { return head{title, section, refresh} },
		"hex":      func(key [32]byte) string { return hex.EncodeToString(key[:]) },
		"tag":      func(key [32]byte) string { return hex.EncodeToString(key[:tagDigits/2]) },
		"whole":    func(value float64) int { return int(math.Round(value)) },
		"text":     legible, "name": displayName, "ago": ago, "length": length, "sides": sides,
		"headline": headline, "ruling": ruling, "ratingText": ratingText, "emblem": emblemOf, "chart": chartOf,
		"player": playerName, "season": seasonTitle, "scored": hasScore, "drawn": isDraw,
		"view": viewOf, "barWidth": func() int { return barWidth },
	}
}

type head struct {
	Title, Section string
	Refresh        bool
}

// legible replaces the characters with which a name could reorder the text around it.
func legible(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

func displayName(name string) string { return legible(playername.Shown(name)) }

// playerName is for a side of a 1v1 match, which has no key only if its player was forgotten.
func playerName(player store.Player) string {
	if player.Forgotten() {
		return "Forgotten player"
	}
	return displayName(player.Name)
}

func hasScore(match store.Record) bool { return match.Rounds != [2]uint8{} }

func isDraw(match store.Record) bool { return match.Verdict == store.Valid && match.Winner == 0 }

func ago(then time.Time) string {
	switch since := time.Since(then); {
	case since < time.Minute:
		return "just now"
	case since < time.Hour:
		return fmt.Sprintf("%d min ago", since/time.Minute)
	case since < 48*time.Hour:
		return fmt.Sprintf("%d h ago", since/time.Hour)
	}
	return then.Format("2 Jan 2006")
}

func playTime(match store.Record) time.Duration {
	if match.Verdict == store.Live {
		return max(time.Since(match.Started), 0)
	}
	return time.Duration(match.Frames) * cmp.Or(match.Period, rollback.DefaultPeriod)
}

func clock(length time.Duration) string {
	seconds := length.Round(time.Second) / time.Second
	return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
}

func length(match store.Record) string { return clock(playTime(match)) }

// side is one player's part in a match.
type side struct {
	store.Player
	Number            int
	Won, Lost, Blamed bool
	Rated, Gained     bool
	Rating            float64
	Change            string
	// Health is at the end.
	Health uint8
}

func sides(match store.Record) (both [2]side) {
	for i, player := range match.Players {
		both[i] = side{
			Player: player, Number: i + 1, Won: match.Winner == i+1, Lost: match.Winner == 2-i, Blamed: match.Blame == i+1,
			Rated: match.Rated, Gained: match.Change[i] >= 0, Rating: match.Rating[i], Change: signed(match.Change[i]),
		}
		if len(match.Health) > 0 {
			both[i].Health = match.Health[len(match.Health)-1][i]
		}
	}
	return both
}

func signed(change float64) string {
	format := "%+.0f"
	if math.Abs(change) < 1 {
		format = "%+.1f"
	}
	return strings.Replace(fmt.Sprintf(format, change), "-", "−", 1)
}

// headline stands in for the winner's name where there is none.
func headline(match store.Record) string {
	switch match.Verdict {
	case store.Live:
		return "Fighting now"
	case store.Valid:
		return "A draw"
	}
	return "No winner"
}

func ruling(verdict store.Verdict) string {
	return map[store.Verdict]string{
		store.Live:       "The match is under way.",
		store.Valid:      "The referee simulated every frame from the players' inputs, and this is its result.",
		store.Forfeit:    "The match was given up, or ended by the referee.",
		store.Desync:     "A player's game kept disagreeing with the referee's.",
		store.Unverified: "The referee could not check this match.",
	}[verdict]
}

func ratingText(match store.Record) string {
	switch {
	case match.Rated:
		return "Rated"
	case match.Voided:
		return "Not rated: voided by a moderator"
	case match.Modded:
		return "Not rated: played with a mod"
	case !match.Queued:
		return "Not rated: played in a room"
	case match.Verdict == store.Live:
		return "From the ranked queue"
	case match.Verdict == store.Unverified:
		return "Not rated: unverified"
	case match.Verdict != store.Valid && match.Winner == 0 && match.Blame == 0:
		return "Not rated: no one lost"
	case match.Players[0].Forgotten() || match.Players[1].Forgotten():
		return "Not rated"
	}
	return "Not rated: these two have met too often of late"
}
