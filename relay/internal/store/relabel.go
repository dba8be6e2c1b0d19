package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/backstep/backstep/relay/internal/replaynames"
	"github.com/backstep/backstep/rollback"
)

// Label is who a record says that a player is. The zero value is a player who has been forgotten.
type Label struct {
	Key  [32]byte
	Name string
}

// KeyDigest recognises a key that has been forgotten, without giving it away.
func KeyDigest(key [32]byte) [32]byte { return sha256.Sum256(key[:]) }

// SideName is how a verdict's reason names a player. Side is 1 or 2.
func SideName(side int, name string) string {
	if name == "" {
		return fmt.Sprintf("side %d", side)
	}
	return fmt.Sprintf("side %d (%s)", side, name)
}

// Relabel gives the player with that key another label, in the reason and the replay too.
func (m *Match) Relabel(key [32]byte, label Label) {
	for index, player := range m.Players {
		if player.Key == key {
			m.relabelSide(index, label)
		}
	}
}

func (m *Match) relabelSide(index int, label Label) {
	player := &m.Players[index]
	if player.Name != "" {
		m.Reason = strings.ReplaceAll(m.Reason, SideName(index+1, player.Name), SideName(index+1, label.Name))
	}
	player.Key, player.Name = label.Key, label.Name
	m.Replay, _ = replaynames.Rename(m.Replay, func(seat rollback.Player, name string) string {
		if int(seat) == index {
			return label.Name
		}
		return name
	})
}

// Relabel is Match.Relabel for a group. Its checksum becomes 0 if its replay's does.
func (g *Group) Relabel(key [32]byte, label Label) {
	g.relabelPlayers(func(p GroupPlayer) bool { return p.Key == key }, label)
}

func (g *Group) relabelPlayers(pick func(GroupPlayer) bool, label Label) {
	var former []GroupPlayer
	g.Players = slices.Clone(g.Players)
	for index, player := range g.Players {
		if pick(player) {
			former = append(former, player)
			g.Players[index].Key, g.Players[index].Name = label.Key, label.Name
		}
	}
	if len(former) == 0 {
		return
	}
	var lostChecksums bool
	g.Replay, lostChecksums = replaynames.Rename(g.Replay, func(seat rollback.Player, name string) string {
		if slices.ContainsFunc(former, func(p GroupPlayer) bool { return p.Seat == int(seat)+1 && p.Name == name }) {
			return label.Name
		}
		return name
	})
	if lostChecksums {
		g.Checksum = 0
	}
}

// forgottenAt says when those of the keys that have been forgotten were. Its lock makes lockResults wait for the
// caller's transaction, and the caller for lockResults, even if no row is found.
func (s querier) forgottenAt(keys [][32]byte) (map[[32]byte]time.Time, error) {
	var digests []any
	keyOf := map[[32]byte][32]byte{}
	for _, key := range keys {
		digest := KeyDigest(key)
		digests, keyOf[digest] = append(digests, digest[:]), key
	}
	times := map[[32]byte]time.Time{}
	_, err := list(s, func(row scanner) (digest keyColumn, err error) {
		var created time.Time
		err = row.Scan(&digest, (*timeColumn)(&created))
		times[keyOf[digest]] = created
		return digest, err
	}, `SELECT digest, created FROM forgotten WHERE digest IN (`+parameters(1, len(digests))+`) ORDER BY digest {lock}`, digests...)
	return times, err
}

// lockResults keeps every relay from storing a match or a report until the transaction ends. They wait, and lose nothing.
func (s querier) lockResults() error {
	if !s.Shared() { // SQLite has one writer at a time
		return nil
	}
	return s.exec(`LOCK TABLE forgotten, matches, group_matches IN EXCLUSIVE MODE`)
}

// applyLabels relabels those of a match's players who have been renamed, or forgotten since it started. A
// transaction must call it before it locks anything else.
func (s querier) applyLabels(keys [][32]byte, started time.Time, relabel func(key [32]byte, label Label)) error {
	if len(keys) == 0 {
		return nil
	}
	forgottenAt, err := s.forgottenAt(keys)
	if err != nil {
		return err
	}
	var args []any
	for _, key := range keys {
		args = append(args, key[:])
		if !started.After(forgottenAt[key]) {
			relabel(key, Label{})
		}
	}
	renamed, err := list(s, scanLabel, `SELECT player, text FROM orders WHERE kind = 'rename' AND player IN (`+parameters(1, len(args))+`)`, args...)
	for _, label := range renamed {
		relabel(label.Key, label)
	}
	return err
}

func scanLabel(row scanner) (label Label, err error) {
	err = row.Scan((*keyColumn)(&label.Key), &label.Name)
	return label, err
}

func (s querier) applyMatchLabels(match *Match) error {
	return s.applyLabels([][32]byte{match.Players[0].Key, match.Players[1].Key}, match.Started, match.Relabel)
}

func (s querier) applyGroupLabels(group *Group) error {
	var keys [][32]byte
	for _, player := range group.Players {
		keys = append(keys, player.Key)
	}
	return s.applyLabels(keys, group.Started, group.Relabel)
}

// keepForgotten makes two rows of one match agree on who has been forgotten.
func keepForgotten(stored, later *Match) {
	for index := range stored.Players {
		was, is := stored.Players[index], later.Players[index]
		if was.Forgotten() != is.Forgotten() {
			stored.relabelSide(index, Label{})
			later.relabelSide(index, Label{})
		}
	}
}

// relabelMatches gives a player another label in all their stored matches, 1v1 and of groups, and returns their number.
func (s querier) relabelMatches(key [32]byte, label Label) (count int, err error) {
	matches, err := list(s, scanRecord, `SELECT `+recordColumns+` FROM matches WHERE key1 = $1 OR key2 = $1`, key[:])
	if err != nil {
		return 0, err
	}
	for _, match := range matches {
		if err := s.relabelMatch(match.Match, key, label); err != nil {
			return 0, err
		}
	}
	groups, err := list(s, scanValue[string], `SELECT id FROM group_players WHERE player = $1 AND listed`, key[:])
	if err != nil {
		return 0, err
	}
	for _, id := range groups {
		if err := s.relabelGroup(id, key, label); err != nil {
			return 0, err
		}
	}
	return len(matches) + len(groups), nil
}

func (s querier) relabelMatch(match Match, key [32]byte, label Label) (err error) {
	match.Replay, err = s.replay(replayQuery, match.ID)
	if err != nil && !errors.Is(err, ErrNotFound) {
		return err
	}
	match.Relabel(key, label)
	one, two := &match.Players[0], &match.Players[1]
	err = s.exec(`UPDATE matches SET (key1, name1, key2, name2, reason) = (`+parameters(2, 5)+`) WHERE id = $1`,
		match.ID, one.Key[:], one.Name, two.Key[:], two.Name, clean(match.Reason))
	if err != nil {
		return err
	}
	head, _, tail := split(match.Replay) // the gameplay data between them has not changed
	return s.exec(`UPDATE recordings SET head = $2, tail = $3 WHERE id = $1`, match.ID, head, tail)
}

func (s querier) relabelGroup(id string, key [32]byte, label Label) error {
	group, recorded, err := s.groupDetail(id)
	if err == nil && recorded {
		group.Replay, err = s.replay(groupReplayQuery, id)
	}
	if err != nil {
		return err
	}
	group.Relabel(key, label)
	if err := s.exec(`UPDATE group_matches SET checksum = $2 WHERE id = $1`, id, int64(group.Checksum)); err != nil {
		return err
	}
	if err := s.saveGroupPlayers(&group); err != nil {
		return err
	}
	return s.recordGroup(&group)
}
