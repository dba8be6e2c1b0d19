package moderation

import (
	"context"
	"errors"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

// Report is a player's complaint.
type Report struct {
	ID       string    `json:"id"`
	Created  time.Time `json:"created"`
	Reporter Player    `json:"reporter"`
	Reported Player    `json:"reported"`
	MatchID  string    `json:"match_id,omitempty"`
	Text     string    `json:"text"`
	Closed   time.Time `json:"closed,omitzero"`
	Note     string    `json:"note,omitempty"`
	// Lists have neither Match nor Chat. Match is also nil if the relay has deleted it.
	Match *Match     `json:"match,omitempty"`
	Chat  []ChatLine `json:"chat,omitzero"`
}

// ChatLine is one that the relay passed to the reporter.
type ChatLine struct {
	Said time.Time `json:"said"`
	Player
	Text string `json:"text"`
}

func describeReport(r store.Report) Report {
	return Report{
		ID: r.ID, Created: r.Created, Reporter: playerOf(r.Reporter), Reported: playerOf(r.Reported),
		MatchID: r.MatchID, Text: r.Text, Closed: r.Closed, Note: r.Note,
	}
}

// Reports lists a page of the open ones, or of all.
func (t *Tools) Reports(ctx context.Context, selection store.Selection, closedToo bool) ([]Report, error) {
	reports, err := t.store.Reports(ctx, selection, closedToo)
	return convert(reports, describeReport), err
}

// OpenReports counts those that wait for a moderator.
func (t *Tools) OpenReports(ctx context.Context) (int, error) { return t.store.CountOpenReports(ctx) }

// Report returns one with its match and its chat.
func (t *Tools) Report(ctx context.Context, id string) (Report, error) {
	stored, err := t.store.Report(ctx, normalID(id))
	if errors.Is(err, store.ErrNotFound) {
		err = refusal("no report has the id %.40q; see the list of reports", id)
	}
	if err != nil {
		return Report{}, err
	}
	report := describeReport(stored)
	report.Chat = convert(stored.Chat, func(line store.ChatLine) ChatLine { return ChatLine{line.Said, playerOf(line.Speaker), line.Text} })
	report.Match, err = t.Match(ctx, report.MatchID)
	return report, err
}

// Match is a 1v1 match or a group's.
type Match struct {
	ID      string        `json:"id"`
	Game    string        `json:"game"`
	Group   bool          `json:"group"`
	Players []Player      `json:"players"`
	Started time.Time     `json:"started"`
	Verdict store.Verdict `json:"verdict"`
	Reason  string        `json:"reason"`
	// Winner is a side or a seat from 1, or 0.
	Winner int  `json:"winner"`
	Rated  bool `json:"rated"`
	Voided bool `json:"voided"`
}

func describeMatch(r store.Record) Match {
	players := convert(r.Players[:], func(p store.Player) Player { return Player{p.Key, p.Name} })
	return Match{r.ID, r.Game, false, players, r.Started, r.Verdict, r.Reason, r.Winner, r.Rated, r.Voided}
}

// Match returns nil if there is none with that id.
func (t *Tools) Match(ctx context.Context, id string) (*Match, error) {
	record, _, err := t.store.Detail(ctx, normalID(id))
	if !errors.Is(err, store.ErrNotFound) {
		return new(describeMatch(record)), err
	}
	g, err := t.store.Group(ctx, normalID(id))
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	players := convert(g.Players, func(p store.GroupPlayer) Player { return Player{p.Key, p.Name} })
	return &Match{ID: g.ID, Game: g.Game, Group: true, Players: players, Started: g.Started, Verdict: g.Verdict, Reason: g.Reason, Winner: g.Winner}, err
}

// OfPastSeason reports whether Void would refuse a match because its ladder is final.
func (t *Tools) OfPastSeason(ctx context.Context, match *Match) (bool, error) {
	return t.store.OfPastSeason(ctx, match.Game, match.ID)
}

// Matches lists a player's latest 1v1 matches, or with the zero key everyone's.
func (t *Tools) Matches(ctx context.Context, key Key, limit int) ([]Match, error) {
	var filter store.Filter
	if key != (Key{}) {
		filter.Player = (*[32]byte)(&key)
	}
	records, err := t.store.Matches(ctx, filter, limit)
	return convert(records, describeMatch), err
}

// Replay returns that of a match of either kind.
func (t *Tools) Replay(ctx context.Context, id string) ([]byte, error) {
	file, err := t.store.Replay(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		file, err = t.store.GroupReplay(ctx, id)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = errNoReplay
	}
	return file, err
}

const errNoReplay RefusalError = "the relay has no replay of that match"
