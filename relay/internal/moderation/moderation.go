// Package moderation is what a relay's moderators can see and do. It checks what they type and words the answers,
// for the commands and the admin pages alike. It works on the database alone, from which package modsync takes each
// act to the running relays.
//
// Its types' JSON is what the commands print, and so is promised.
package moderation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/spool"
	"github.com/backstep/backstep/relay/internal/store"
)

const (
	// maxBanReasonBytes fits in the refusal that a banned player is sent.
	maxBanReasonBytes = 200
	announcementTerm  = Term(time.Hour)
)

// Tools is safe for concurrent use.
type Tools struct {
	store     *store.Store
	moderator store.Moderator
	source    store.Source
	spool     string
}

// New returns tools whose acts are logged with that source. Spool is the folder of this machine's relay, or is empty.
func New(db *store.Store, source store.Source, spool string) *Tools {
	return &Tools{db, db.As(source), source, spool}
}

// Done is what an act has done. Each has only the fields that concern it.
type Done struct {
	// Message says the same in a sentence.
	Message string `json:"-"`

	ID      string    `json:"id,omitempty"`
	Key     Key       `json:"key,omitzero"`
	Name    string    `json:"name,omitempty"`
	Text    string    `json:"text,omitempty"`
	Expires time.Time `json:"expires,omitzero"`
	Season  int       `json:"season,omitempty"`
	// Matches counts those that were rated again or had a player taken out, and Players the standings that changed.
	Matches *int `json:"matches,omitempty"`
	Players *int `json:"players,omitempty"`
}

// knownPlayer keeps a mistyped key from passing for an act that has worked.
func (t *Tools) knownPlayer(ctx context.Context, key Key) (Player, error) {
	known, err := t.store.Knows(ctx, key)
	if err != nil {
		return Player{}, err
	}
	if !known {
		return Player{}, refusal("this relay knows no player with the key %v; search for them by name", key)
	}
	return t.named(ctx, key)
}

func (t *Tools) named(ctx context.Context, key Key) (Player, error) {
	if key == (Key{}) {
		return Player{}, nil
	}
	name, err := t.store.NameOf(ctx, key)
	return Player{key, name}, err
}

func (t *Tools) give(ctx context.Context, order store.Order) (Player, Done, error) {
	player, err := t.knownPlayer(ctx, order.Player)
	if err == nil {
		err = t.moderator.Give(ctx, order)
	}
	return player, Done{Key: player.Key, Name: player.Name, Expires: order.Expires}, err
}

func (t *Tools) lift(ctx context.Context, key Key, kind store.OrderKind, state string) (Player, Done, error) {
	player, err := t.knownPlayer(ctx, key)
	if err == nil {
		err = t.moderator.Lift(ctx, key, kind)
	}
	if errors.Is(err, store.ErrNotFound) {
		err = refusal("%v is not %s", player, state)
	}
	return player, Done{Key: key}, err
}

// Kick ends a player's connection, and gives up their match. They may connect again.
func (t *Tools) Kick(ctx context.Context, key Key, reason string) (Done, error) {
	reason, err := checkReason(reason)
	if err != nil {
		return Done{}, err
	}
	player, done, err := t.give(ctx, store.Order{Player: key, Kind: store.Kick, Text: reason})
	done.Message = fmt.Sprintf("Kicked %v.", player)
	if connection, _ := t.store.Connection(ctx, key); !connection.Online { // it only words the answer
		done.Message = fmt.Sprintf("Kicked %v, who does not seem to be connected.", player)
	}
	return done, err
}

// Mute keeps a player's chat from everyone.
func (t *Tools) Mute(ctx context.Context, key Key, term Term, reason string) (Done, error) {
	reason, err := checkReason(reason)
	if err != nil {
		return Done{}, err
	}
	player, done, err := t.give(ctx, store.Order{Player: key, Kind: store.Mute, Text: reason, Expires: term.end()})
	done.Message = fmt.Sprintf("Muted %v until %s.", player, Until(done.Expires))
	return done, err
}

// Unmute undoes Mute.
func (t *Tools) Unmute(ctx context.Context, key Key) (Done, error) {
	player, done, err := t.lift(ctx, key, store.Mute, "muted")
	done.Message = fmt.Sprintf("%v may chat again.", player)
	return done, err
}

// Rename gives a player a name, in their stored matches too, and whatever name their game sends from now on.
func (t *Tools) Rename(ctx context.Context, key Key, name string) (Done, error) {
	name, err := checkText("a name", name, wire.MaxNameRunes)
	if err != nil {
		return Done{}, err
	}
	if name == "" || strings.EqualFold(name, wire.RelayName) {
		return Done{}, InputError(fmt.Sprintf("give a name, other than %q, which is the relay's own", wire.RelayName))
	}
	player, done, err := t.give(ctx, store.Order{Player: key, Kind: store.Rename, Text: name})
	done.Name, done.Message = name, fmt.Sprintf("Renamed %v to %s.", player, name)
	return done, err
}

// Unrename lets a player choose their name again. Their stored matches keep the one that they were given.
func (t *Tools) Unrename(ctx context.Context, key Key) (Done, error) {
	player, done, err := t.lift(ctx, key, store.Rename, "renamed")
	done.Message = fmt.Sprintf("%v may choose their own name again.", player)
	return done, err
}

// Announce shows all players a line, in place of any other. The zero term is an hour.
func (t *Tools) Announce(ctx context.Context, text string, term Term) (Done, error) {
	text, err := checkText("an announcement", text, wire.MaxChatRunes)
	if err != nil {
		return Done{}, err
	}
	if text == "" {
		return Done{}, InputError("an announcement needs some text")
	}
	end := cmp.Or(term, announcementTerm).end()
	err = t.moderator.Give(ctx, store.Order{Kind: store.Announce, Text: text, Expires: end})
	return Done{Text: text, Expires: end, Message: fmt.Sprintf("Announced until %s.", Until(end))}, err
}

// Unannounce withdraws the announcement.
func (t *Tools) Unannounce(ctx context.Context) (Done, error) {
	err := t.moderator.Lift(ctx, Key{}, store.Announce)
	if errors.Is(err, store.ErrNotFound) {
		err = refusal("there is no announcement")
	}
	return Done{Message: "Withdrew the announcement."}, err
}

// Banned is what Ban has done.
type Banned struct {
	Ban
	Message string `json:"-"`
	// Address is the player's, if it was banned too. OthersAtAddress counts the other players who were last seen there.
	Address         string `json:"address,omitempty"`
	OthersAtAddress int    `json:"others_at_address,omitempty"`
}

// Ban keeps out a player or some addresses. With withAddress, it keeps out a player's latest address too.
func (t *Tools) Ban(ctx context.Context, subject store.Subject, term Term, reason string, withAddress bool) (Banned, error) {
	ban := store.Ban{Subject: subject, Reason: oneLine(reason), Expires: term.end()}
	who, err := t.describeSubject(ctx, subject)
	done := Banned{Ban: describeBan(ban), Message: fmt.Sprintf("Banned %s until %s.", who, Until(ban.Expires))}
	switch {
	case err != nil:
		return done, err
	case len(ban.Reason) > maxBanReasonBytes || !utf8.ValidString(ban.Reason):
		return done, InputError("a ban's reason must be text of at most 200 bytes")
	case !withAddress:
		return done, t.moderator.Ban(ctx, ban)
	case subject.Prefix.IsValid():
		return done, InputError("only a player's key can be banned with its address")
	}
	address, others, err := t.moderator.BanWithAddress(ctx, ban)
	if errors.Is(err, store.ErrNotFound) {
		return done, refusal("the relay has no address for that player, since it keeps one for only 7 days, and not through a restore or migration; ban the key alone")
	}
	done.Address, done.OthersAtAddress = address.String(), others
	done.Message += fmt.Sprintf(" So is the address %v. Other players last seen there: %d.", address, others)
	if address.Prefix.Addr().IsLoopback() || address.Prefix.Addr().IsUnspecified() { // the /64 of ::1 is ::/64
		done.Message += " That is the relay's own machine. If a proxy runs there, this keeps out all of its users: unban the address, and serve with --trusted-proxy."
	}
	return done, err
}

// describeSubject points out a key that may be mistyped. Such a key can still be banned, since it may be known from elsewhere.
func (t *Tools) describeSubject(ctx context.Context, subject store.Subject) (string, error) {
	if subject.Prefix.IsValid() {
		return subject.String(), nil
	}
	player, err := t.knownPlayer(ctx, subject.Key)
	if errors.As(err, new(RefusalError)) {
		return subject.String() + ", a key that this relay has not seen,", nil
	}
	return player.String(), err
}

// Unban lifts the ban of exactly that subject.
func (t *Tools) Unban(ctx context.Context, subject store.Subject) (Done, error) {
	err := t.moderator.Unban(ctx, subject)
	if errors.Is(err, store.ErrNotFound) {
		err = refusal("no ban is of exactly %v; see the list of bans", subject)
	}
	return Done{Message: fmt.Sprintf("Lifted the ban of %v.", subject)}, err
}

// CloseReport takes a report off the list of open ones.
func (t *Tools) CloseReport(ctx context.Context, id, note string) (Done, error) {
	note, err := checkText("a note", note, wire.MaxReportRunes)
	if err != nil {
		return Done{}, err
	}
	id = normalID(id)
	err = t.moderator.CloseReport(ctx, id, note)
	if errors.Is(err, store.ErrNotFound) {
		err = refusal("no open report has the id %.40q; see the list of reports", id)
	}
	return Done{ID: id, Message: fmt.Sprintf("Closed the report %s.", id)}, err
}

// Void takes a match out of the ratings. Voiding it again changes nothing.
func (t *Tools) Void(ctx context.Context, id, reason string) (Done, error) {
	reason, err := checkReason(reason)
	if err != nil {
		return Done{}, err
	}
	id = normalID(id)
	if !store.IsID(id) {
		return Done{}, InputError(fmt.Sprintf("%.40q is not a match's id, which is the 32 hex digits on its page", id))
	}
	repair, err := t.moderator.Void(ctx, id, reason)
	done := Done{ID: id, Matches: &repair.Matches, Players: &repair.Players}
	done.Message = fmt.Sprintf("Voided the match %s. Standings repaired: %d. Later matches rated again: %d.", id, repair.Players, repair.Matches)
	switch {
	case errors.Is(err, store.ErrAlreadyVoid):
		done.Message, err = fmt.Sprintf("The match %s is void already.", id), nil
	case errors.Is(err, store.ErrNotFound):
		err = refusal("no 1v1 match has the id %s; it may have been deleted for its age, and a group's match is never rated", id)
	case errors.Is(err, store.ErrStillLive):
		err = refusal("%v; void it once it has ended", err)
	case errors.Is(err, store.ErrPastSeason):
		err = refusal("%v, whose ladder is final", err)
	}
	return done, err
}

// StartSeason ends the present season. The name may be empty.
func (t *Tools) StartSeason(ctx context.Context, name string) (Done, error) {
	name, err := checkText("a season's name", name, wire.MaxNameRunes)
	if err != nil {
		return Done{}, err
	}
	number, err := t.moderator.StartSeason(ctx, name)
	if errors.Is(err, store.ErrSeasonJustStarted) {
		return Done{}, refusal("%v; to start another all the same, give it a different name", err)
	}
	return Done{Season: number, Name: name, Message: fmt.Sprintf("Season %d has started. The ladders of season %d are kept.", number, number-1)}, err
}

// Forget erases a player's key, names and records.
func (t *Tools) Forget(ctx context.Context, key Key) (Done, error) {
	spooled, err := spool.Forget(t.spool, key)
	if err != nil {
		return Done{}, fmt.Errorf("cannot take the player out of the spool: %w", err)
	}
	if spooled == 0 {
		if _, err := t.knownPlayer(ctx, key); err != nil {
			return Done{}, err
		}
	}
	matches, err := t.moderator.Forget(ctx, key)
	return Done{Key: key, Matches: &matches, Message: fmt.Sprintf("The player is forgotten. Matches that stay, without their name: %d.", matches)}, err
}
