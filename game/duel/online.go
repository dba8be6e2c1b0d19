package duel

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/backstep/backstep/game/fight"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/wire"
)

// Options names the game and all the rules versions that this release plays. The caller adds the rest.
func Options() netplay.Options {
	return netplay.Options{Game: fight.GameID, Rules: fight.RulesVersion, NewestRules: roster.NewestRules()}
}

// Choice is what a player picks before a match. Side 1's stage is the one played.
type Choice struct {
	Fighter string `json:"fighter"`
	Stage   string `json:"stage"`
}

// Encode returns the choice as netplay carries it.
func (c Choice) Encode() []byte {
	data, _ := json.Marshal(c) // strings always encode
	return data
}

// Queue asks for an opponent who can play against this choice, and whose own the roster has.
func (c Choice) Queue(available *roster.Roster) (netplay.QueueConfig, error) {
	ours, err := available.Match(c.Fighter, c.Fighter, c.Stage)
	if err != nil {
		return netplay.QueueConfig{}, err
	}
	has, needs := available.Parts(), ours.Parts()
	if len(has) > wire.MaxQueueContents {
		// A relay takes only so many parts. One that stands for them all lets equal rosters meet with any choice.
		whole := roster.Part{Name: "set of fighters and stages", Hash: available.Hash()}
		has = append(has[:wire.MaxQueueContents-1], whole)
		if slices.ContainsFunc(needs, func(part roster.Part) bool { return !slices.Contains(has, part) }) {
			needs = []roster.Part{whole}
		}
	}
	return netplay.QueueConfig{Has: Contents(has), Needs: Contents(needs)}, nil
}

// Agree returns the duel that both players' encoded choices make. If the opponent picked something
// that the roster lacks, it refuses the match and closes the connection.
func Agree(conn *netplay.Conn, available *roster.Roster, encoded [2][]byte) (*Duel, error) {
	var choices [2]Choice
	for side := range choices {
		if err := json.Unmarshal(encoded[side], &choices[side]); err != nil {
			_ = conn.Refuse("your choice of fighter could not be read") // the refusal is the error that matters
			return nil, fmt.Errorf("%w: the opponent's choice of fighter cannot be read", netplay.ErrRefused)
		}
	}
	data, err := available.Match(choices[0].Fighter, choices[1].Fighter, choices[0].Stage)
	if err != nil {
		_ = conn.Refuse("they lack what you chose: " + err.Error()) // as above
		return nil, fmt.Errorf("%w: you lack what the opponent chose: %w", netplay.ErrRefused, err)
	}
	return New(data, Setup{})
}

// Contents converts a roster's or a match's parts.
func Contents(parts []roster.Part) []netplay.Content {
	contents := make([]netplay.Content, len(parts))
	for i, part := range parts {
		contents[i] = netplay.Content(part)
	}
	return contents
}

// Play starts the duel on the connection. It fills in the parts of config that describe the game.
func (d *Duel) Play(ctx context.Context, conn *netplay.Conn, config netplay.MatchConfig) (*netplay.Match, error) {
	header := d.Header([2]string{})
	config.Rules = header.Rules
	config.Contents = Contents(d.Data.Parts())
	config.Setup = header.Setup
	config.Data = header.Data
	return conn.Play(ctx, d.Game, config)
}
