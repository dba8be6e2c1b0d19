package spool

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/backstep/backstep/relay/internal/store"
)

// A file is one line, "backstep-result VERSION CRC" or "backstep-group VERSION CRC", and then JSON. CRC is the JSON's
// CRC-32 in hex.
const (
	resultHeader = "backstep-result %d %08x"
	groupHeader  = "backstep-group %d %08x"
	version      = 1
)

var errNewer = errors.New("it is from a newer release")

// result is version 1. It is apart from store.Match so that a change there cannot change the format.
type result struct {
	ID       string     `json:"id"`
	Game     string     `json:"game"`
	Rules    int        `json:"rules"`
	Players  [2]player  `json:"players"`
	Relay    string     `json:"relay"`
	Started  time.Time  `json:"started"`
	Ended    time.Time  `json:"ended"`
	PeriodNS int64      `json:"period_ns"`
	Queued   bool       `json:"queued"`
	Modded   bool       `json:"modded"`
	Verdict  string     `json:"verdict"`
	TimedOut bool       `json:"timed_out"`
	Winner   int        `json:"winner"`
	Blame    int        `json:"blame"`
	Reason   string     `json:"reason"`
	Frames   int32      `json:"frames"`
	Checksum uint64     `json:"checksum,string"`
	Health   [][2]uint8 `json:"health"`
	Replay   []byte     `json:"replay"`
	Rounds   [2]uint8   `json:"rounds,omitzero"`
	SetRoom  string     `json:"set_room,omitempty"`
}

type player struct {
	Key       []byte `json:"key"`
	Name      string `json:"name"`
	Character string `json:"character"`
}

func encode(m store.Match) ([]byte, error) {
	r := result{
		ID: m.ID, Game: m.Game, Rules: m.Rules, Relay: m.Relay, Started: m.Started.UTC(), Ended: m.Ended.UTC(), PeriodNS: int64(m.Period),
		Queued: m.Queued, Modded: m.Modded, Verdict: string(m.Verdict), TimedOut: m.TimedOut, Winner: m.Winner, Blame: m.Blame,
		Reason: m.Reason, Frames: m.Frames, Checksum: m.Checksum, Health: m.Health, Replay: m.Replay, Rounds: m.Rounds,
		SetRoom: m.SetRoom,
	}
	for side, p := range m.Players {
		r.Players[side] = player{p.Key[:], p.Name, p.Character}
	}
	return marshal(resultHeader, r)
}

func marshal[T result | groupResult](headerFormat string, value T) ([]byte, error) {
	body, err := json.Marshal(value)
	return append(fmt.Appendf(nil, headerFormat+"\n", version, crc32.ChecksumIEEE(body)), body...), err
}

func unmarshal[T result | groupResult](headerFormat string, file []byte) (value T, err error) {
	header, body, _ := bytes.Cut(file, []byte("\n"))
	var fileVersion int
	var crc uint32
	_, err = fmt.Sscanf(string(header), headerFormat, &fileVersion, &crc)
	switch {
	case fileVersion > version:
		return value, fmt.Errorf("%w: it has version %d and this program knows up to %d", errNewer, fileVersion, version)
	case err != nil || fileVersion != version:
		return value, errors.New("its first line is not that of a result")
	case crc != crc32.ChecksumIEEE(body):
		return value, errors.New("its checksum is wrong")
	}
	err = json.Unmarshal(body, &value)
	return value, err
}

func decode(file []byte) (store.Match, error) {
	r, err := unmarshal[result](resultHeader, file)
	if err != nil {
		return store.Match{}, err
	}
	m := store.Match{
		ID: r.ID, Game: r.Game, Rules: r.Rules, Relay: r.Relay, Started: r.Started, Ended: r.Ended, Period: time.Duration(r.PeriodNS),
		Queued: r.Queued, Modded: r.Modded, Verdict: store.Verdict(r.Verdict), TimedOut: r.TimedOut, Winner: r.Winner, Blame: r.Blame,
		Reason: r.Reason, Frames: r.Frames, Checksum: r.Checksum, Health: r.Health, Replay: r.Replay, Rounds: r.Rounds,
		SetRoom: r.SetRoom,
	}
	for side, p := range r.Players {
		if len(p.Key) != len(m.Players[side].Key) {
			return store.Match{}, fmt.Errorf("the key of side %d has %d bytes", side+1, len(p.Key))
		}
		m.Players[side] = store.Player{Key: [32]byte(p.Key), Name: p.Name, Character: p.Character}
	}
	return m, nil
}
