package spool

import (
	"fmt"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

// groupResult is version 1. It is apart from store.Group so that a change there cannot change the format.
type groupResult struct {
	ID       string        `json:"id"`
	Game     string        `json:"game"`
	Rules    int           `json:"rules"`
	Seats    int           `json:"seats"`
	Players  []groupPlayer `json:"players"`
	Relay    string        `json:"relay"`
	Started  time.Time     `json:"started"`
	Ended    time.Time     `json:"ended"`
	PeriodNS int64         `json:"period_ns"`
	Queued   bool          `json:"queued"`
	Modded   bool          `json:"modded"`
	Verdict  string        `json:"verdict"`
	Finished bool          `json:"finished"`
	Reason   string        `json:"reason"`
	Winner   int           `json:"winner"`
	Frames   int32         `json:"frames"`
	Checksum uint64        `json:"checksum,string"`
	Replay   []byte        `json:"replay"`
}

type groupPlayer struct {
	Seat   int    `json:"seat"`
	Key    []byte `json:"key"`
	Name   string `json:"name"`
	Joined int32  `json:"joined"`
	Left   int32  `json:"left"`
	Place  int    `json:"place"`
	Score  int64  `json:"score,string"`
}

func encodeGroup(g store.Group) ([]byte, error) {
	r := groupResult{
		ID: g.ID, Game: g.Game, Rules: g.Rules, Seats: g.Seats, Relay: g.Relay, Started: g.Started.UTC(), Ended: g.Ended.UTC(),
		PeriodNS: int64(g.Period), Queued: g.Queued, Modded: g.Modded, Verdict: string(g.Verdict), Finished: g.Finished,
		Reason: g.Reason, Winner: g.Winner, Frames: g.Frames, Checksum: g.Checksum, Replay: g.Replay,
	}
	for _, p := range g.Players {
		r.Players = append(r.Players, groupPlayer{p.Seat, p.Key[:], p.Name, p.Joined, p.Left, p.Place, p.Score})
	}
	return marshal(groupHeader, r)
}

func decodeGroup(file []byte) (store.Group, error) {
	r, err := unmarshal[groupResult](groupHeader, file)
	if err != nil {
		return store.Group{}, err
	}
	g := store.Group{
		ID: r.ID, Game: r.Game, Rules: r.Rules, Seats: r.Seats, Relay: r.Relay, Started: r.Started, Ended: r.Ended,
		Period: time.Duration(r.PeriodNS), Queued: r.Queued, Modded: r.Modded, Verdict: store.Verdict(r.Verdict), Finished: r.Finished,
		Reason: r.Reason, Winner: r.Winner, Frames: r.Frames, Checksum: r.Checksum, Replay: r.Replay,
	}
	for _, p := range r.Players {
		player := store.GroupPlayer{Seat: p.Seat, Name: p.Name, Joined: p.Joined, Left: p.Left, Place: p.Place, Score: p.Score}
		if len(p.Key) != len(player.Key) {
			return store.Group{}, fmt.Errorf("a key in seat %d has %d bytes", p.Seat, len(p.Key))
		}
		player.Key = [32]byte(p.Key)
		g.Players = append(g.Players, player)
	}
	return g, nil
}
