package netplay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/netplay/internal/groupplay"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	defaultGroupWindow = 30
	maxGroupDelay      = 15
	defaultMaxLoad     = 30 * time.Second
)

// GroupConfig sets up a group's match. Only Open and Seats are required, and a spectator needs only Open.
type GroupConfig struct {
	// Open makes the game in its first state, from a header that is not to be trusted. Header.Players has an empty
	// name for each seat, and Header.MatchID makes a good seed. It has been called by the time that there is a Group. Until the
	// match has started, Update may call it again for another room: in the queue, or if the relay is lost.
	Open func(header replay.Header) (rollback.Game, error)

	// The next fields are the room's terms. They are those of the player who makes the room, and anyone else's are
	// ignored. The queue puts together only players whose terms are all the same.

	// Seats is from 1 to rollback.MaxGroupSeats.
	Seats int
	// Rules is the version that is played. 0 stands for the newest in the Options.
	Rules int
	// Period is from 8 to 100 ms. 0 stands for rollback.DefaultPeriod.
	Period time.Duration
	// Frames, unless 0, ends the match at the latest. No match is longer than replay.MaxFrames.
	Frames rollback.Frame
	// Setup, up to 16 KiB, and Data, up to 128 KiB, reach every player and the referee in the header.
	Setup, Data []byte
	// Buttons has a bit for each of an input's buttons. A change of those that comes late is played on a later frame.
	// The other bits are sticks and triggers, of which the newest value counts. 0 stands for all bits.
	Buttons rollback.Input
	// MinPlayers must be ready before the match starts. 0 stands for 1, or in the queue for all the seats.
	MinPlayers int
	// NoDropIn takes no new player once the match has started. One who has crashed may still come back.
	NoDropIn bool
	// MaxPause is the longest that [Group.Pause] holds the match, and 0 allows no pause. MaxLoad is the longest that
	// [Group.Loading] does, and 0 stands for 30 s. Neither may be over ten minutes.
	MaxPause, MaxLoad time.Duration

	// The rest affects this machine alone.

	// Players are the 1 to 4 on this machine. With none there is one, who has the name in the Options.
	Players []GroupPlayer
	// NotReady keeps our players out of the match until [Group.Ready], as for a lobby.
	NotReady bool
	// Delay, from 0 to 15 frames, shows our inputs that much later, and so predicts the other players that much less.
	Delay int
	// Window, up to 60 frames, is how far the game is predicted before its picture stops. 0 stands for 30.
	Window int
	// Predict is as in rollback.Config.
	Predict func(player rollback.Player, last rollback.Input, age int) rollback.Input
	// OnDesync, if set, is called from Update for each of the first three desyncs.
	OnDesync func(DesyncReport)
}

// GroupPlayer is one of the players on this machine. The step learns both fields from rollback.Tick.Joins.
type GroupPlayer struct {
	// Name has at most 32 characters. An empty one stands for that in the Options.
	Name string
	// Choice has at most rollback.MaxCommandBytes.
	Choice []byte
}

// JoinGroup takes seats in the group's room with that code, and makes the room if there is none. With an empty code
// the relay makes one up: see [Group.Room]. If the match has started, our players drop in. If it is holding seats for
// our key, as after a crash, they take those again. Call Update from now on, even while the room is waiting.
func (r *Relay) JoinGroup(ctx context.Context, code string, config GroupConfig) (*Group, error) {
	if err := CheckCode(code); err != nil && code != "" {
		return nil, err
	}
	return r.playGroup(ctx, wire.GroupEnter{Code: code}, config)
}

// QueueGroup is JoinGroup for a room of strangers, whose match starts once the queue has filled it. Such a
// match is not rated. A player who is not ready, or does not call Update, loses their place after ten seconds.
func (r *Relay) QueueGroup(ctx context.Context, config GroupConfig) (*Group, error) {
	config.MinPlayers = cmp.Or(config.MinPlayers, config.Seats)
	return r.playGroup(ctx, wire.GroupEnter{Queue: true}, config)
}

// WatchGroup enters a group's room as a spectator, by its code or by its match's id. Since anyone can read those ids
// on the relay's pages, an id gives neither the room's code nor its chat.
func (r *Relay) WatchGroup(ctx context.Context, codeOrID string, config GroupConfig) (*Group, error) {
	enter := wire.GroupEnter{Code: codeOrID}
	if wire.IsMatchID(codeOrID) {
		enter = wire.GroupEnter{Match: strings.ToLower(codeOrID)}
	} else if err := CheckCode(codeOrID); err != nil {
		return nil, err
	}
	if err := config.checkOwnFields(); err != nil {
		return nil, err
	}
	return r.enterGroup(ctx, enter, &config)
}

func (r *Relay) playGroup(ctx context.Context, enter wire.GroupEnter, config GroupConfig) (*Group, error) {
	terms, names, err := config.complete(&r.local.options)
	if err != nil {
		return nil, err
	}
	enter.Terms, enter.Names = &terms, names
	g, err := r.enterGroup(ctx, enter, &config)
	if err == nil {
		g.readyUnless(&config)
	}
	return g, err
}

func (r *Relay) enterGroup(ctx context.Context, enter wire.GroupEnter, config *GroupConfig) (*Group, error) {
	g := &Group{}
	online, err := groupplay.Join(ctx, r.client.EnterGroup(enter), g.playConfig(&r.local.options, config))
	if err != nil {
		return nil, err
	}
	g.play = online
	return g, nil
}

// NewLocalGroup is a group without a relay, for players who are all on this machine. So one game loop serves both.
// Of the options, only Game, the rules and Name are used. It may always be paused.
func NewLocalGroup(options Options, config GroupConfig) (*Group, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	terms, names, err := config.complete(&options)
	if err != nil {
		return nil, err
	}
	g := &Group{}
	if g.play, err = groupplay.NewLocal(terms, names, g.playConfig(&options, &config)); err != nil {
		return nil, err
	}
	g.readyUnless(&config)
	return g, nil
}

func (g *Group) readyUnless(config *GroupConfig) {
	for _, player := range config.Players {
		g.choices = append(g.choices, cloneOrNil(player.Choice))
	}
	if !config.NotReady {
		g.play.Ready(g.choices)
	}
}

// cloneOrNil gives the step nil for no bytes, as it gets from a relay or a replay.
func cloneOrNil(data []byte) []byte { return append([]byte(nil), data...) }

func (g *Group) playConfig(options *Options, c *GroupConfig) groupplay.Config {
	hello, onDesync := options.hello(), c.OnDesync
	return groupplay.Config{
		Game: options.Game, Open: c.Open, Delay: c.Delay, Window: cmp.Or(c.Window, defaultGroupWindow), Predict: c.Predict,
		OnDesync: func(found groupplay.Desync) {
			if onDesync != nil {
				onDesync(DesyncReport{
					MatchID: found.MatchID, Number: found.Number, Frame: found.Frame, Differences: found.Differences,
					Player: append(g.Players(), rollback.NoPlayer)[0], Version: hello.Version, Platform: hello.Platform, InGroup: true,
				})
			}
		},
	}
}

// complete fills in the defaults of a player's config, and checks the rest.
func (c *GroupConfig) complete(options *Options) (terms wire.GroupTerms, names []string, err error) {
	terms = wire.GroupTerms{
		Rules: cmp.Or(c.Rules, options.NewestRules, options.Rules), Seats: c.Seats, Period: cmp.Or(c.Period, rollback.DefaultPeriod),
		Frames: int32(c.Frames), Buttons: uint64(c.Buttons), MinPlayers: c.MinPlayers, NoDropIn: c.NoDropIn,
		MaxPause: c.MaxPause, MaxLoad: cmp.Or(c.MaxLoad, defaultMaxLoad), Setup: slices.Clone(c.Setup), Data: slices.Clone(c.Data),
	}
	if len(c.Players) == 0 {
		c.Players = []GroupPlayer{{}}
	}
	switch err := terms.Check(); {
	case err != nil:
		return terms, nil, fmt.Errorf("netplay: GroupConfig.%w", err)
	case !options.hello().Versions().Has(terms.Rules):
		return terms, nil, fmt.Errorf("netplay: GroupConfig.Rules is %d, but the Options have %v", terms.Rules, options.hello().Versions())
	case len(c.Players) > min(wire.MaxLocalPlayers, c.Seats):
		return terms, nil, fmt.Errorf("netplay: GroupConfig.Players has %d, but there are %d seats, and a machine has at most %d players",
			len(c.Players), c.Seats, wire.MaxLocalPlayers)
	}
	for _, player := range c.Players {
		if err := cmp.Or(CheckName(player.Name), checkGroupBytes("a choice", player.Choice)); err != nil {
			return terms, nil, err
		}
		names = append(names, cmp.Or(player.Name, options.Name))
	}
	return terms, names, c.checkOwnFields()
}

func (c *GroupConfig) checkOwnFields() error {
	switch {
	case c.Open == nil:
		return errors.New("netplay: GroupConfig.Open is required")
	case c.Delay < 0 || c.Delay > maxGroupDelay:
		return fmt.Errorf("netplay: GroupConfig.Delay is %d, but must be from 0 to %d; a group has no AutoDelay", c.Delay, maxGroupDelay)
	case c.Window < 0 || c.Window > rollback.MaxGroupWindow:
		return fmt.Errorf("netplay: GroupConfig.Window is %d, but must be from 0 to %d", c.Window, rollback.MaxGroupWindow)
	}
	return nil
}

func checkGroupBytes(what string, data []byte) error {
	if len(data) > rollback.MaxCommandBytes {
		return fmt.Errorf("netplay: %s in a group has at most %d bytes, not %d", what, rollback.MaxCommandBytes, len(data))
	}
	return nil
}
