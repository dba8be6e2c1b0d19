// Package bracket is one tournament as a state machine: its entrants, its draw, its results and its places.
//
// It has no clock, goroutine or database. The store keeps a Tournament as JSON, and changes it inside a transaction, so
// every relay of a service and every command sees the same one. A method that returns an error has changed nothing.
//
// Entrants and sets are numbered from 1, and sides are 1 and 2. After the start, an entrant's number is its seed.
package bracket

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/backstep/backstep/netplay/tournament"
	"github.com/backstep/backstep/netplay/wire"
)

// Limits of a tournament's Settings.
const (
	maxFirstTo = 10
	// maxRoundRobin keeps a round robin within wire.MaxSets.
	maxRoundRobin = 32

	minNoShow = 10 * time.Second
	maxNoShow = time.Hour
)

// RefusalError is an act that the rules do not allow. Its text may be shown to whoever asked.
type RefusalError struct{ text string }

func (e *RefusalError) Error() string { return e.text }

// Refuse returns a RefusalError.
func Refuse(format string, args ...any) error { return &RefusalError{fmt.Sprintf(format, args...)} }

// Settings are what an organiser chooses.
type Settings struct {
	Name string `json:"name"`
	// Every entrant must be able to play this version of the game's rules, so that any two can meet.
	Game    string            `json:"game"`
	Rules   int               `json:"rules"`
	Format  tournament.Format `json:"format"`
	FirstTo int               `json:"first_to"`
	// NoShow is how long an entrant who is called has to be ready.
	NoShow      time.Duration `json:"no_show_ns"`
	MaxEntrants int           `json:"max_entrants"`
}

// Key is a player's public key. That of a forgotten entrant is zero.
type Key [32]byte

func (k Key) String() string { return hex.EncodeToString(k[:]) }

// MarshalText gives hex.
func (k Key) MarshalText() ([]byte, error) { return []byte(k.String()), nil }

// UnmarshalText reads hex.
func (k *Key) UnmarshalText(text []byte) error {
	key, err := hex.DecodeString(string(text))
	if err != nil || len(key) != len(k) {
		return fmt.Errorf("%.80q is not a key of 64 hex digits", text)
	}
	*k = Key(key)
	return nil
}

// Entrant is one player.
type Entrant struct {
	Key    Key               `json:"key"`
	Name   string            `json:"name"`
	Status tournament.Status `json:"status"`
}

// Tournament is the whole state of one.
type Tournament struct {
	ID string `json:"id"`
	Settings
	State    tournament.State `json:"state"`
	CheckIn  bool             `json:"check_in,omitempty"`
	Entrants []Entrant        `json:"entrants,omitempty"`
	// Barred are those who were disqualified before the start, and may not enter again.
	Barred []Key `json:"barred,omitempty"`
	Sets   []Set `json:"sets,omitempty"`
}

// New returns an open tournament. A MaxEntrants of 0 stands for the most that the format allows.
func New(id string, s Settings) (*Tournament, error) {
	most := wire.MaxEntrants
	if s.Format == tournament.RoundRobin {
		most = maxRoundRobin
	}
	s.Name = strings.Join(strings.Fields(s.Name), " ")
	s.MaxEntrants = cmp.Or(s.MaxEntrants, most)
	switch {
	case s.Name == "" || !utf8.ValidString(s.Name) || s.Name != wire.CleanText(s.Name, wire.MaxTournamentRunes):
		return nil, Refuse("a tournament's name is 1 to %d characters, and none of them a control character", wire.MaxTournamentRunes)
	case !slices.Contains([]tournament.Format{tournament.Single, tournament.Double, tournament.RoundRobin}, s.Format):
		return nil, Refuse("the format is single, double or round-robin, not %.40q", s.Format)
	case s.FirstTo < 1 || s.FirstTo > maxFirstTo:
		return nil, Refuse("a set is first to 1 to %d matches, not %d", maxFirstTo, s.FirstTo)
	case s.NoShow < minNoShow || s.NoShow > maxNoShow:
		return nil, Refuse("the time for a no-show is from 10s to 1h, not %v", s.NoShow)
	case s.MaxEntrants < 2 || s.MaxEntrants > most:
		return nil, Refuse("a tournament of the format %s takes 2 to %d entrants, not %d", s.Format, most, s.MaxEntrants)
	}
	return &Tournament{ID: id, Settings: s, State: tournament.Open}, nil
}

// NumberOf returns the number of the entrant with that key, or 0.
func (t *Tournament) NumberOf(key Key) int {
	return 1 + slices.IndexFunc(t.Entrants, func(e Entrant) bool { return e.Key == key && key != Key{} })
}

func (t *Tournament) require(states ...tournament.State) error {
	if slices.Contains(states, t.State) {
		return nil
	}
	return Refuse("the tournament %s", map[tournament.State]string{
		tournament.Open: "has not started", tournament.Running: "has started, and its entries are closed",
		tournament.Finished: "is over", tournament.Cancelled: "was cancelled",
	}[t.State])
}

// Enter adds a player, who is checked in if check-in is open. Entering again is how an entrant checks in, and after
// the start it does nothing.
func (t *Tournament) Enter(key Key, name string) error {
	number := t.NumberOf(key)
	if number > 0 && t.State != tournament.Open {
		return nil
	}
	if err := t.require(tournament.Open); err != nil {
		return err
	}
	entrant := Entrant{key, name, tournament.Entered}
	if t.CheckIn {
		entrant.Status = tournament.CheckedIn
	}
	switch {
	case slices.Contains(t.Barred, key):
		return Refuse("you have been disqualified from this tournament")
	case number > 0:
		t.Entrants[number-1].Status = entrant.Status // the name stays, since a moderator may have changed it
	case len(t.Entrants) >= t.MaxEntrants:
		return Refuse("the tournament is full: it takes %d entrants", t.MaxEntrants)
	default:
		t.Entrants = append(t.Entrants, entrant)
	}
	return nil
}

// OpenCheckIn has the start leave out every entrant who does not check in from now on.
func (t *Tournament) OpenCheckIn() error {
	if err := t.require(tournament.Open); err != nil {
		return err
	}
	t.CheckIn = true
	return nil
}

// Withdraw takes a player out at their own wish. It does nothing for one who is not in.
func (t *Tournament) Withdraw(key Key) error {
	if err := t.require(tournament.Open, tournament.Running); err != nil {
		return err
	}
	t.remove(key, tournament.Withdrawn)
	return nil
}

// Disqualify takes a player out for good.
func (t *Tournament) Disqualify(key Key) error {
	if err := t.require(tournament.Open, tournament.Running); err != nil {
		return err
	}
	if t.State == tournament.Open && t.NumberOf(key) > 0 {
		t.Barred = append(t.Barred[max(len(t.Barred)+1-wire.MaxEntrants, 0):], key)
	}
	t.remove(key, tournament.Disqualified)
	return nil
}

// remove leaves an entrant's results as they are. Its other sets become walkovers.
func (t *Tournament) remove(key Key, status tournament.Status) {
	switch number := t.NumberOf(key); {
	case number == 0:
	case t.State == tournament.Open:
		t.Entrants = slices.Delete(t.Entrants, number-1, number)
	case t.State == tournament.Running && t.Entrants[number-1].Status != tournament.Disqualified:
		t.Entrants[number-1].Status = status
		t.settle()
	}
}

// Forget withdraws a player, and erases their key and name. The others' results against them stay.
func (t *Tournament) Forget(key Key) {
	t.remove(key, tournament.Withdrawn)
	t.Barred = slices.DeleteFunc(t.Barred, func(barred Key) bool { return barred == key })
	if number := t.NumberOf(key); number > 0 {
		t.Entrants[number-1].Key, t.Entrants[number-1].Name = Key{}, ""
	}
}

// Rename changes an entrant's name.
func (t *Tournament) Rename(key Key, name string) {
	if number := t.NumberOf(key); number > 0 {
		t.Entrants[number-1].Name = name
	}
}

// Start closes the entries, seeds them by rating and then by order of entry, and draws the bracket.
func (t *Tournament) Start(ratings map[Key]float64) error {
	if err := t.require(tournament.Open); err != nil {
		return err
	}
	seeded := slices.DeleteFunc(slices.Clone(t.Entrants), func(e Entrant) bool { return t.CheckIn && e.Status != tournament.CheckedIn })
	if len(seeded) < 2 && t.CheckIn {
		return Refuse("a tournament needs two entrants who have checked in, and this one has %d; wait for more, or cancel it", len(seeded))
	} else if len(seeded) < 2 {
		return Refuse("a tournament needs two entrants, and this one has %d; wait for more, or cancel it", len(seeded))
	}
	slices.SortStableFunc(seeded, func(a, b Entrant) int { return cmp.Compare(ratings[b.Key], ratings[a.Key]) })
	t.Entrants, t.Barred, t.Sets = seeded, nil, draw(t.Format, len(seeded))
	t.settle()
	return nil
}

// Cancel ends the tournament with no places.
func (t *Tournament) Cancel() error {
	if err := t.require(tournament.Open, tournament.Running); err != nil {
		return err
	}
	t.State = tournament.Cancelled
	for i := range t.Sets {
		t.Sets[i].Called = false
	}
	return nil
}

// Find returns the number of the one entrant who has that name, in any letter case, or whose key starts so.
func (t *Tournament) Find(text string) (int, error) {
	const shortestKey = 6 // as the pages show it
	text = strings.TrimSpace(text)
	var found []int
	for i, e := range t.Entrants {
		keyed := len(text) >= shortestKey && strings.HasPrefix(e.Key.String(), strings.ToLower(text))
		named := text != "" && strings.EqualFold(strings.TrimSpace(e.Name), text)
		if (keyed || named) && e.Key != (Key{}) {
			found = append(found, i+1)
		}
	}
	switch len(found) {
	case 0:
		return 0, Refuse("no entrant has the name or key %.80q; see tournament show %s", text, t.ID)
	case 1:
		return found[0], nil
	}
	return 0, Refuse("more than one entrant goes by %.80q; give the whole key, from tournament show %s --json", text, t.ID)
}
