package netplay

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// LoungeRules are fixed by whoever makes a lounge. The zero value is a private one with sets of one match, in
// which the winner stays on.
type LoungeRules struct {
	// Title has up to 40 characters.
	Title string
	// Public lists the lounge, with its code, in everyone's [Relay.Overview].
	Public bool
	// TakeTurns has the player who has been seated longer leave after a set, whoever has won it.
	TakeTurns bool
	// FirstTo is how many wins take a set, up to 10. 0 stands for 1.
	FirstTo int
	// Blind has the relay keep each Seat's Choice from everyone else. The players learn it from [Relay.Await].
	Blind bool
}

// Check reports why a lounge could not have these rules.
func (r LoungeRules) Check() error {
	if r.Title != wire.CleanText(r.Title, wire.MaxTitleRunes) {
		return fmt.Errorf("a lounge's title is at most %d characters, and none of them a control character", wire.MaxTitleRunes)
	}
	if r.FirstTo < 0 || r.FirstTo > wire.MaxFirstTo {
		return fmt.Errorf("a lounge's sets are first to 1 to %d wins, not %d", wire.MaxFirstTo, r.FirstTo)
	}
	return nil
}

// Lounge is what a lounge has besides its [Room]. Its text is safe to print.
type Lounge struct {
	Rules LoungeRules
	// Members are in the order in which they play, from those who are seated.
	Members []LoungeMember
	// ReadyIn, unless 0, is how much longer the seated players have to get ready. After that they sit out.
	ReadyIn time.Duration
	// SetOver is set from a set's last match until the next players are seated.
	SetOver bool
}

// LoungeMember is one player in a lounge.
type LoungeMember struct {
	PublicKey [32]byte
	Name      string
	// Player is their seat, or rollback.NoPlayer.
	Player rollback.Player
	// Local is set for us. One who is SittingOut or Away keeps their place, and is passed over.
	Local, Host, SittingOut, Away bool
	// Sets counts those that they have won here.
	Sets int
}

// EnterLounge joins the waiting order of the lounge with that code. If there is none it makes one with those rules, and
// we are its host. With an empty code the relay makes one up.
//
// A lounge is a room for up to 16, of whom the relay seats two at a time. Choose, Say and Await work as in any room,
// and while we wait, [Relay.LoungeMatch] gives the others' matches.
func (r *Relay) EnterLounge(ctx context.Context, code string, rules LoungeRules) error {
	if err := CheckCode(code); err != nil && code != "" {
		return err
	}
	if err := rules.Check(); err != nil {
		return err
	}
	rules.FirstTo = cmp.Or(rules.FirstTo, 1)
	return r.client.Enter(ctx, wire.Enter{Code: code, Lounge: new(wire.LoungeRules(rules))})
}

// Lounge describes the one that we are in, if any. It is cheap enough to call for every frame drawn.
func (r *Relay) Lounge() (lounge Lounge, inLounge bool) {
	known, age := r.client.Lounge()
	if known == nil {
		return lounge, false
	}
	lounge = Lounge{Rules: LoungeRules(known.Rules), SetOver: known.SetOver}
	if known.ReadyIn > 0 {
		lounge.ReadyIn = max(known.ReadyIn-age, time.Nanosecond)
	}
	ours := r.local.transport.Identity.PublicKey()
	for _, m := range known.Members {
		lounge.Members = append(lounge.Members, LoungeMember{
			PublicKey: [32]byte(m.Key), Name: m.Name, Player: wire.PlayerOf(m.Side), Local: [32]byte(m.Key) == ours,
			Host: m.Host, SittingOut: m.SittingOut, Away: m.Away, Sets: m.Sets,
		})
	}
	return lounge, true
}

// LoungeMatch returns, once, the newest match that others have begun in our lounge. If there is none it returns nil at once.
func (r *Relay) LoungeMatch() (*Broadcast, error) {
	feed := r.client.TakeFeed()
	if feed == nil {
		return nil, nil
	}
	return newBroadcast(feed)
}

// SitOut says whether the lounge is to pass us over. If we are seated, we give up the set once any running match has ended.
func (r *Relay) SitOut(out bool) { r.client.ActInLounge(wire.LoungeAction{SitOut: &out}) }

// RemoveFromLounge sends a member away for as long as the lounge lasts. It does nothing unless we are the host.
func (r *Relay) RemoveFromLounge(publicKey [32]byte) {
	r.client.ActInLounge(wire.LoungeAction{Remove: publicKey[:]})
}

// MakeHost passes the host's role to another member. It does nothing unless we have it.
func (r *Relay) MakeHost(publicKey [32]byte) {
	r.client.ActInLounge(wire.LoungeAction{MakeHost: publicKey[:]})
}

// Overview counts the players of our game at a relay, or at all those of a service.
type Overview struct {
	// Online includes us, and those who are Playing or Queued.
	Online, Playing, Queued int
	// Lounges are up to 50 of the public ones, the fullest first. Their text is safe to print.
	Lounges []PublicLounge
}

// PublicLounge is a lounge that anyone may enter.
type PublicLounge struct {
	Code    string
	Rules   LoungeRules
	Members int
}

// Overview returns the relay's latest. The first call asks for one, which comes within a second or so unless the
// relay is too old. It is kept up to date while we are in neither a room nor the queue.
func (r *Relay) Overview() (overview Overview, known bool) {
	latest := r.client.Overview()
	if latest == nil {
		return overview, false
	}
	overview = Overview{Online: latest.Online, Playing: latest.Playing, Queued: latest.Queued}
	for _, listed := range latest.Lounges {
		overview.Lounges = append(overview.Lounges, PublicLounge{listed.Code, LoungeRules(listed.Rules), listed.Members})
	}
	return overview, true
}
