package moderation

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/internal/playername"
	"github.com/backstep/backstep/relay/internal/store"
)

// Player is a key and its name.
type Player struct {
	Key  Key    `json:"key,omitzero"`
	Name string `json:"name"`
}

func playerOf(label store.Label) Player { return Player{label.Key, label.Name} }

// Tag is the start of the key, which tells players of one name apart.
func (p Player) Tag() string { return fmt.Sprintf("%.*s", tagDigits, p.Key) }

func (p Player) String() string {
	if p.Key == (Key{}) {
		return "a forgotten player"
	}
	return fmt.Sprintf("%s (%s)", p.Shown(), p.Tag())
}

// Shown is the name, or a stand-in for one that leaves no mark.
func (p Player) Shown() string { return playername.Shown(p.Name) }

func convert[From, To any](from []From, one func(From) To) []To {
	to := make([]To, len(from)) // never nil, which JSON would give as null
	for i := range from {
		to[i] = one(from[i])
	}
	return to
}

// Client is a player's connection.
type Client struct {
	Player
	Online    bool           `json:"online"`
	Relay     string         `json:"relay"`
	Game      string         `json:"game"`
	Platform  string         `json:"platform"`
	Address   string         `json:"address"`
	Activity  store.Activity `json:"activity"`
	Room      string         `json:"room,omitempty"`
	Match     string         `json:"match,omitempty"`
	Connected time.Time      `json:"connected"`
	Seen      time.Time      `json:"seen"`
}

func describeClient(c store.Connection) Client {
	return Client{Player{c.Player, c.Name}, c.Online, c.Relay, c.Game, c.Platform, c.Address, c.Activity, c.Room, c.MatchID, c.Started, c.Seen}
}

// Room is one that has clients in it.
type Room struct {
	Name    string   `json:"room"`
	Relay   string   `json:"relay"`
	Game    string   `json:"game"`
	Match   string   `json:"match,omitempty"`
	Clients []Client `json:"clients"`
}

// Live is who is connected to any relay of the service.
type Live struct {
	Rooms   []Room   `json:"rooms"`
	Clients []Client `json:"clients"`
}

// Live is at most a few seconds old.
func (t *Tools) Live(ctx context.Context) (Live, error) {
	connections, err := t.store.Connections(ctx)
	live := Live{Rooms: []Room{}, Clients: convert(connections, describeClient)}
	for _, c := range live.Clients {
		if c.Room == "" {
			continue
		}
		if last := len(live.Rooms) - 1; last < 0 || live.Rooms[last].Name != c.Room || live.Rooms[last].Relay != c.Relay {
			live.Rooms = append(live.Rooms, Room{Name: c.Room, Relay: c.Relay, Game: c.Game, Match: c.Match})
		}
		room := &live.Rooms[len(live.Rooms)-1]
		room.Clients = append(room.Clients, c)
	}
	return live, err
}

const (
	// maxFound bounds the answer of FindPlayers.
	maxFound = 100
	// tagDigits is how much of a key is shown beside a name, and the least that a search takes for one.
	tagDigits = 6
)

// FindPlayers searches the rated and the lately connected, by a part of their name or the start of their key. The
// shortest names, which are the closest matches, come first.
func (t *Tools) FindPlayers(ctx context.Context, text string) ([]Player, error) {
	labels, err := t.store.KnownPlayers(ctx)
	query := playername.Fold(oneLine(text))
	found := slices.DeleteFunc(convert(labels, playerOf), func(p Player) bool {
		byKey := len(query) >= tagDigits && strings.HasPrefix(p.Key.String(), query)
		return !byKey && !strings.Contains(playername.Fold(p.Name), query)
	})
	slices.SortFunc(found, func(a, b Player) int {
		return cmp.Or(len(a.Name)-len(b.Name), strings.Compare(a.Name, b.Name), slices.Compare(a.Key[:], b.Key[:]))
	})
	return found[:min(len(found), maxFound)], err
}

// Ban is one that is in force.
type Ban struct {
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	Expires time.Time `json:"expires,omitzero"`
	// Player is zero for a ban of addresses.
	Player Player `json:"-"`
}

func describeBan(ban store.Ban) Ban {
	return Ban{ban.Subject.String(), ban.Reason, ban.Expires, Player{Key: ban.Subject.Key}}
}

// nameEach looks up the names of the players that a list has only the keys of.
func nameEach[T any](ctx context.Context, t *Tools, list []T, listErr error, player func(*T) *Player) ([]T, error) {
	if listErr != nil {
		return nil, listErr
	}
	for i := range list {
		named, err := t.named(ctx, player(&list[i]).Key)
		if err != nil {
			return nil, err
		}
		*player(&list[i]) = named
	}
	return list, nil
}

// Bans lists them, oldest first.
func (t *Tools) Bans(ctx context.Context) ([]Ban, error) {
	bans, err := t.store.Bans(ctx)
	return nameEach(ctx, t, convert(bans, describeBan), err, func(ban *Ban) *Player { return &ban.Player })
}

// Order is a mute, a given name or the announcement.
type Order struct {
	Kind    store.OrderKind `json:"kind"`
	Player  Player          `json:"player,omitzero"`
	Text    string          `json:"text"`
	Expires time.Time       `json:"expires,omitzero"`
}

// Orders lists those in force, newest first.
func (t *Tools) Orders(ctx context.Context) ([]Order, error) {
	stored, err := t.store.Orders(ctx)
	stored = slices.DeleteFunc(stored, func(o store.Order) bool { return o.Kind == store.Kick || o.Kind == store.Erasure })
	orders := convert(stored, func(o store.Order) Order { return Order{o.Kind, Player{Key: o.Player}, o.Text, o.Expires} })
	return nameEach(ctx, t, orders, err, func(order *Order) *Player { return &order.Player })
}

// Profile is how a player stands with the moderators. Each pointer may be nil.
type Profile struct {
	Player
	Connection *Client `json:"connection,omitempty"`
	Ban        *Ban    `json:"ban,omitempty"`
	Mute       *Order  `json:"mute,omitempty"`
	Rename     *Order  `json:"rename,omitempty"`
}

// Profile refuses a player of whom nothing is stored.
func (t *Tools) Profile(ctx context.Context, key Key) (Profile, error) {
	player, err := t.knownPlayer(ctx, key)
	if err != nil {
		return Profile{}, err
	}
	profile := Profile{Player: player}
	connection, err := t.store.Connection(ctx, key)
	if err == nil {
		profile.Connection = new(describeClient(connection))
	} else if !errors.Is(err, store.ErrNotFound) {
		return Profile{}, err
	}
	bans, bansErr := t.store.Bans(ctx)
	if index := slices.IndexFunc(bans, func(ban store.Ban) bool { return ban.Subject.Key == key }); index >= 0 {
		profile.Ban = new(describeBan(bans[index]))
	}
	orders, ordersErr := t.Orders(ctx)
	for _, order := range orders {
		if order.Player.Key == key && order.Kind == store.Mute {
			profile.Mute = &order
		} else if order.Player.Key == key {
			profile.Rename = &order
		}
	}
	return profile, errors.Join(bansErr, ordersErr)
}

// Act is a line of the log.
type Act struct {
	ID      string       `json:"id"`
	Created time.Time    `json:"created"`
	Source  store.Source `json:"source"`
	Kind    string       `json:"kind"`
	Player  Player       `json:"player,omitzero"`
	Target  string       `json:"target,omitempty"`
	Detail  string       `json:"detail,omitempty"`
}

// Acts lists a page of the log.
func (t *Tools) Acts(ctx context.Context, selection store.Selection) ([]Act, error) {
	stored, err := t.store.Acts(ctx, selection)
	acts := convert(stored, func(a store.Act) Act {
		return Act{a.ID, a.Created, a.Source, a.Kind, Player{Key: a.Player}, a.Target, a.Detail}
	})
	return nameEach(ctx, t, acts, err, func(act *Act) *Player { return &act.Player })
}

// Season is one of the relay's.
type Season struct {
	Number  int       `json:"season"`
	Name    string    `json:"name,omitempty"`
	Started time.Time `json:"started,omitzero"`
	// Standings is the top of each final ladder. The present season has none.
	Standings []Standing `json:"standings"`
}

// Standing is a line of a final ladder.
type Standing struct {
	Game  string `json:"game"`
	Place int    `json:"place"`
	Player
	Rating float64 `json:"rating"`
	Wins   int     `json:"wins"`
	Losses int     `json:"losses"`
	Draws  int     `json:"draws"`
}

// Seasons lists them, the present one first, each with that many places of its final ladders.
func (t *Tools) Seasons(ctx context.Context, places int) ([]Season, error) {
	stored, err := t.store.Seasons(ctx)
	seasons := convert(stored, func(season store.Season) Season {
		standings, standingsErr := t.store.FinalStandings(ctx, season.Number, places)
		err = cmp.Or(err, standingsErr)
		return Season{season.Number, season.Name, season.Started, convert(standings, describeStanding)}
	})
	return seasons, err
}

func describeStanding(f store.FinalStanding) Standing {
	return Standing{f.Game, f.Place, playerOf(f.Label), f.Rating, f.Wins, f.Losses, f.Draws}
}
