package online

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// Verdict is the relay's, even if it came only after the match had ended for us.
func (m *Match) Verdict() (netplay.Verdict, bool) {
	if m.lateVerdict != nil {
		return *m.lateVerdict, true
	}
	return m.Match.Verdict()
}

// ResultOpen says why a refereed match has no verdict yet, and is otherwise nil.
func (m *Match) ResultOpen() error {
	if m.lateVerdict != nil {
		return nil
	}
	return m.Match.ResultOpen()
}

// Winner is the one to show. In a refereed match only the relay's verdict can name one.
func (m *Match) Winner() rollback.Player {
	if verdict, judged := m.Verdict(); judged || m.ResultOpen() != nil {
		return verdict.Winner
	}
	return m.Result().Winner
}

// Headline says in a few words how a match that is Done went for us.
func (m *Match) Headline() string {
	if m.ResultOpen() != nil {
		return "The result is still open"
	}
	return headline(m.Winner(), m.Conn.Player())
}

func headline(winner, us rollback.Player) string {
	switch {
	case winner == rollback.NoPlayer:
		return "No winner"
	case us == rollback.NoPlayer:
		return fmt.Sprintf("Side %d wins", winner+1)
	case winner == us:
		return "You win"
	}
	return "You lose"
}

// checkMissedVerdict takes a verdict that the relay has given for a match that had ended without one.
func (f *Flow) checkMissedVerdict() {
	if f.relay == nil {
		return
	}
	missed, found := f.relay.MissedVerdict()
	if !found || f.Missed != nil && f.Missed.Header.MatchID == missed.Header.MatchID {
		return
	}
	f.Missed = &missed
	if f.Match != nil && f.Match.ID() == missed.Header.MatchID {
		f.Match.lateVerdict = &missed.Verdict
	}
	f.Log(DescribeMissed(f.Missed))
}

// DescribeMissed words a missed verdict in whole sentences.
func DescribeMissed(missed *netplay.MissedVerdict) string {
	names := [2]string(missed.Header.Players)
	text := "Your last match has ended."
	if us := missed.Player; us != rollback.NoPlayer {
		text = fmt.Sprintf("Your last match, against %s, has ended.", cmp.Or(names[1-us], "an opponent with no name"))
	}
	text += " " + headline(missed.Winner, missed.Player) + "."
	if missed.Reason != "" {
		text += " " + NamePlayers(Sentence(errors.New(missed.Reason)), names)
	}
	if missed.Rated {
		text += fmt.Sprintf(" Your rating is now %.0f (%+.0f).", missed.Rating, missed.Change)
	}
	return text
}

// NamePlayers replaces the relay's "side 2" and "side 2 (Ann)" with the name, if that tells the players apart.
func NamePlayers(text string, names [2]string) string {
	var pairs []string
	for player, name := range names {
		if name == "" || names[0] == names[1] {
			continue
		}
		for _, word := range []string{"Side", "side"} {
			side := fmt.Sprintf("%s %d", word, player+1)
			pairs = append(pairs, side+" ("+name+")", name, side, name)
		}
	}
	return strings.NewReplacer(pairs...).Replace(text)
}
