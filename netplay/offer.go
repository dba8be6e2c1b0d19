package netplay

import (
	"fmt"
	"slices"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

// Content is one named part of the gameplay data that a match uses, such as "fighter ash".
type Content struct {
	Name string
	Hash [32]byte
}

func toWire(contents []Content) []wire.Content {
	var list []wire.Content
	for _, content := range contents {
		list = append(list, wire.Content{Name: wire.CleanText(content.Name, wire.MaxLabelRunes), Hash: content.Hash[:]})
	}
	return list
}

// compareOffers reports why the two sides would not simulate the same thing.
func (c *Conn) compareOffers(ours, theirs wire.Offer, rules int, hello *wire.Hello) error {
	if err := compareContents(ours, theirs); err != nil {
		return err
	}
	if err := c.compareRules(rules, hello, theirs); err != nil {
		return err
	}
	return compareStates(ours, theirs)
}

func compareContents(ours, theirs wire.Offer) error {
	var differing []string
	for _, lists := range [][2][]wire.Content{{ours.Contents, theirs.Contents}, {theirs.Contents, ours.Contents}} {
		for _, content := range lists[0] {
			if !content.Among(lists[1]) && !slices.Contains(differing, content.Name) {
				differing = append(differing, content.Name)
			}
		}
	}
	if len(differing) == 0 {
		return nil
	}
	return &ContentError{Differing: differing, Opponent: fromWire(theirs.Contents)}
}

func fromWire(contents []wire.Content) (list []Content) {
	for _, content := range contents {
		converted := Content{Name: content.Name}
		copy(converted.Hash[:], content.Hash)
		list = append(list, converted)
	}
	return list
}

// compareRules closes the connection to an opponent who could not see the difference, and would start alone.
func (c *Conn) compareRules(ours int, hello *wire.Hello, offer wire.Offer) error {
	theirs := hello.MatchRules(offer.Rules)
	if ours == theirs {
		return nil
	}
	if !hello.Features.Has(wire.FeatureRules) {
		_ = c.Refuse(fmt.Sprintf("they chose rules version %d, and you play %d; update your game", ours, theirs)) // the refusal is the error that matters
	}
	return fmt.Errorf("%w: the rules version of this match differs (yours is %d, the opponent's %d)", ErrRefused, ours, theirs)
}

// sparseLayout is XORed into a sparse game's offer. It has the fingerprint of the game within, but cannot
// play against that, and an opponent of any release refuses another layout.
const sparseLayout = 0x5350415253450001

func offeredLayout(game rollback.Game) uint64 {
	if rollback.HasChecksum(game, 1) {
		return rollback.Fingerprint(game)
	}
	return rollback.Fingerprint(game) ^ sparseLayout
}

func compareStates(ours, theirs wire.Offer) error {
	switch {
	case ours.Period != theirs.Period:
		return fmt.Errorf("%w: the frame length differs (yours is %v, the opponent's %v)", ErrRefused, ours.Period, theirs.Period)
	case ours.Layout^theirs.Layout == sparseLayout:
		return fmt.Errorf("%w: only one side saves the game's state sparsely; use the same release. (For its developer: both sides or neither must use rollback.Sparse.)", ErrRefused)
	case ours.Layout != theirs.Layout:
		return fmt.Errorf("%w: the layout of the game's state differs; use the same release. (For its developer: each rules version must keep one layout, as with rollback.FlatAs, and rollback.Tracked has a layout of its own.)", ErrRefused)
	case ours.State != theirs.State:
		return fmt.Errorf("%w: the game's first state differs", ErrRefused)
	}
	return nil
}
