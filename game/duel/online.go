package duel

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
)

// Choice is what a player picks before a match. Side 1's stage is the one played.
type Choice struct {
	Fighter string `json:"fighter"`
	Stage   string `json:"stage"`
}

// Agree trades choices with the opponent and returns the duel that they make. If the opponent picks
// something that the roster lacks, it refuses the match and closes the connection.
func Agree(ctx context.Context, conn *netplay.Conn, available *roster.Roster, choice Choice) (*Duel, error) {
	ours, err := json.Marshal(choice)
	if err != nil {
		return nil, err
	}
	encoded, err := conn.Exchange(ctx, ours)
	if err != nil {
		return nil, err
	}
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

// Play starts the duel on the connection. It fills in the parts of config that describe the game.
func (d *Duel) Play(ctx context.Context, conn *netplay.Conn, config netplay.MatchConfig) (*netplay.Match, error) {
	for _, part := range d.Data.Parts() {
		config.Contents = append(config.Contents, netplay.Content{Name: part.Name, Hash: part.Hash})
	}
	header := d.Header([2]string{})
	config.Setup, config.Data = header.Setup, header.Data
	return conn.Play(ctx, d.Game, config)
}
