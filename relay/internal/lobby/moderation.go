package lobby

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/session"
	"github.com/backstep/backstep/relay/internal/store"
)

// enforceSweeps is how often each client is checked against the bans and the moderators' orders.
const enforceSweeps = 5

// moderated is what moderation keeps about a client.
type moderated struct {
	// ownName is the one from its hello, which a moderator may have replaced.
	ownName string
	digest  [32]byte
	reports *rate.Limiter
	// announced is the announcement that it has been sent, and announcedIn the request in whose room it has had it as chat.
	announced   string
	announcedIn int
}

func newModerated(s *session.Session) moderated {
	name := s.Hello.Name
	if strings.EqualFold(strings.TrimSpace(name), wire.RelayName) {
		name = wire.RelayName + " (player)"
	}
	return moderated{ownName: name, digest: store.KeyDigest(s.Key), reports: rate.NewLimiter(rate.Every(reportSpacing), reportBurst)}
}

func withReason(text, reason string) string {
	if reason == "" {
		return text
	}
	return text + ": " + reason
}

// closeIfBanned says which is banned, since whoever shares an address may have done nothing.
func (l *Lobby) closeIfBanned(now time.Time, s *session.Session) bool {
	ban, banned := l.config.Records.Banned(s.Key, s.Address())
	if !banned {
		return false
	}
	text := "your address is banned from this relay"
	if _, byKey := l.config.Records.Banned(s.Key, netip.Addr{}); byKey {
		text = "you are banned from this relay"
	}
	s.Close(wire.CauseBanned, withReason(withTerm(text, now, ban.Expires), ban.Reason))
	return true
}

// closeIfKicked spares a connection that was made after the order.
func (l *Lobby) closeIfKicked(c *client) bool {
	s, orders := c.session, l.config.Moderation.Orders()
	if kick, found := orders.Find(s.Key, store.Kick); found && !s.OpenedAt().After(kick.Created) {
		s.Close(wire.CauseBanned, withReason("a moderator has removed you from this relay", kick.Text))
		return true
	}
	if erasure, found := orders.Find(c.moderated.digest, store.Erasure); found && !s.OpenedAt().After(erasure.Created) {
		s.Close(wire.CauseBanned, "this relay has erased your records; connect again to start anew")
		return true
	}
	return false
}

// enforce has a player who is removed give up any match, so that nobody waits for them to come back.
func (l *Lobby) enforce(now time.Time, c *client) {
	switch {
	case c.session.Closing():
	case l.closeIfBanned(now, c.session) || l.closeIfKicked(c):
		l.giveUp(c)
	default:
		l.applyName(c)
		l.announce(c)
	}
}

func (l *Lobby) applyName(c *client) {
	name := c.moderated.ownName
	if order, renamed := l.config.Moderation.Orders().Find(c.session.Key, store.Rename); renamed {
		name = order.Text
	}
	if name == c.session.Hello.Name {
		return
	}
	c.session.Hello.Name = name
	c.group.Rename(name)
	if r := c.member.Room(); r != nil {
		r.SendState()
	}
}

func (l *Lobby) announce(c *client) {
	order, _ := l.config.Moderation.Orders().Find([32]byte{}, store.Announce)
	s, state := c.session, &c.moderated
	if order.Text != state.announced {
		state.announced, state.announcedIn = order.Text, 0
		if s.Hello.Features.Has(wire.FeatureModeration) {
			s.Send(wire.Message{Announcement: &wire.Announcement{Text: order.Text}})
		}
	}
	if order.Text != "" && s.Granted() != state.announcedIn {
		state.announcedIn = s.Granted()
		s.Tell(order.Text)
	}
}

// moderate sees each of a client's messages first, and reports whether that is the end of it.
func (l *Lobby) moderate(now time.Time, c *client, message wire.Message) (taken bool) {
	switch {
	case message.Report != nil:
		l.report(now, c, message.Report)
		return true
	case message.Chat != nil:
		return l.tellIfMuted(now, c)
	case message.Enter != nil && message.Enter.Lounge != nil:
		if _, muted := l.config.Moderation.Orders().Find(c.session.Key, store.Mute); muted { // a title would get round that
			message.Enter.Lounge.Title = ""
		}
	case message.Group != nil && message.Group.Enter != nil:
		if order, renamed := l.config.Moderation.Orders().Find(c.session.Key, store.Rename); renamed {
			message.Group.Enter.Names = slices.Repeat([]string{order.Text}, len(message.Group.Enter.Names))
		}
	}
	return false
}

func (l *Lobby) tellIfMuted(now time.Time, c *client) bool {
	mute, muted := l.config.Moderation.Orders().Find(c.session.Key, store.Mute)
	if !muted || c.session.Congested() {
		return muted
	}
	c.session.Tell(withReason(withTerm("You are muted", now, mute.Expires), mute.Text))
	return true
}

// withTerm adds the time that is left, if there is an end.
func withTerm(text string, now, expires time.Time) string {
	if expires.IsZero() {
		return text
	}
	return text + " for " + timeInWords(expires.Sub(now))
}

// timeInWords rounds to the largest unit of which there are at least two.
func timeInWords(length time.Duration) string {
	const day = 24 * time.Hour
	switch minutes := length.Round(time.Minute); {
	case minutes >= 2*day:
		return fmt.Sprintf("%d days", length.Round(day)/day)
	case minutes >= 2*time.Hour:
		return fmt.Sprintf("%d hours", length.Round(time.Hour)/time.Hour)
	case minutes >= 2*time.Minute:
		return fmt.Sprintf("%d minutes", minutes/time.Minute)
	}
	return "a minute"
}
