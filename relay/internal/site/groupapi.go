package site

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"net/http"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
	"github.com/backstep/backstep/rollback"
)

type groupPlayerJSON struct {
	Seat   int    `json:"seat"`
	Key    string `json:"key,omitempty"`
	Name   string `json:"name"`
	Joined int32  `json:"joined"`
	Left   int32  `json:"left,omitempty"`
	Place  int    `json:"place"`
	Score  int64  `json:"score"`
}

type groupJSON struct {
	ID       string            `json:"id"`
	Game     string            `json:"game"`
	Rules    int               `json:"rules"`
	Seats    int               `json:"seats"`
	Players  []groupPlayerJSON `json:"players"`
	Started  time.Time         `json:"started"`
	Ended    time.Time         `json:"ended,omitzero"`
	Period   time.Duration     `json:"period_ns"`
	Frames   int32             `json:"frames"`
	Checksum string            `json:"checksum"`
	Winner   int               `json:"winner"`
	Verdict  store.Verdict     `json:"verdict"`
	Finished bool              `json:"finished"`
	Reason   string            `json:"reason"`
	Queued   bool              `json:"queued"`
	Modded   bool              `json:"modded"`
	// Only a single group has this.
	Replay string `json:"replay,omitempty"`
}

func describeGroup(g *store.Group) groupJSON {
	group := groupJSON{
		ID: g.ID, Game: g.Game, Rules: g.Rules, Seats: g.Seats, Players: make([]groupPlayerJSON, len(g.Players)), Started: g.Started, Ended: g.Ended,
		Period: cmp.Or(g.Period, rollback.DefaultPeriod), Frames: g.Frames, Checksum: fmt.Sprintf("%016x", g.Checksum), Winner: g.Winner,
		Verdict: g.Verdict, Finished: g.Finished, Reason: g.Reason, Queued: g.Queued, Modded: g.Modded,
	}
	for i, p := range g.Players {
		group.Players[i] = groupPlayerJSON{Seat: p.Seat, Name: p.Name, Joined: p.Joined, Left: p.Left, Place: p.Place, Score: p.Score}
		if p.Key != [32]byte{} {
			group.Players[i].Key = hex.EncodeToString(p.Key[:])
		}
	}
	return group
}

type groupsJSON struct {
	Groups []groupJSON `json:"groups"`
	Next   string      `json:"next,omitempty"`
}

func (s *site) apiGroups(r *http.Request) (groupsJSON, error) {
	list, err := apiList(r, s.groupRows)
	answer := groupsJSON{make([]groupJSON, len(list.Matches)), list.Next}
	for i, row := range list.Matches {
		answer.Groups[i] = describeGroup(row.Group)
	}
	return answer, err
}

func (s *site) apiGroup(r *http.Request) (groupJSON, error) {
	detail, err := s.group(r)
	group := describeGroup(&detail.Group)
	if detail.Recorded {
		group.Replay = "/api/groups/" + group.ID + "/replay"
	}
	return group, err
}
