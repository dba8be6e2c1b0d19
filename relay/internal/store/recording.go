package store

import (
	"context"
	"crypto/sha256"
	"errors"
	"slices"
	"strings"
)

// split cuts a replay around the body of its second chunk, which is the gameplay data. It checks
// nothing, because whatever the bytes are, the three parts joined give them back.
func split(replay []byte) (head, data, tail []byte) {
	const prefixBytes, chunkHeadBytes, crcBytes = 13, 5, 4
	start, end := 0, prefixBytes-crcBytes
	for range 2 {
		start = end + crcBytes + chunkHeadBytes
		if start > len(replay) {
			return replay, nil, nil
		}
		size := replay[start-4:]
		end = start + (int(size[0]) | int(size[1])<<8 | int(size[2])<<16)
	}
	if end > len(replay) {
		return replay, nil, nil
	}
	return replay[:start], replay[start:end], replay[end:]
}

// record stores a match's health samples and replay, in place of any that an earlier verdict left.
func (s querier) record(match *Match) error {
	if len(match.Health) == 0 && len(match.Replay) == 0 {
		return s.exec(`DELETE FROM recordings WHERE id = $1`, match.ID)
	}
	var health []byte
	for _, sample := range match.Health {
		health = append(health, sample[:]...)
	}
	head, data, tail := split(match.Replay)
	hash, err := s.saveContent(data)
	if err != nil {
		return err
	}
	return s.exec(`INSERT INTO recordings (id, content, health, head, tail) VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id)
		DO UPDATE SET content = excluded.content, health = excluded.health, head = excluded.head, tail = excluded.tail`, match.ID, hash[:], health, head, tail)
}

// recordGroup is record for a group.
func (s querier) recordGroup(group *Group) error {
	if len(group.Replay) == 0 {
		return s.exec(`DELETE FROM group_recordings WHERE id = $1`, group.ID)
	}
	head, data, tail := split(group.Replay)
	hash, err := s.saveContent(data)
	if err != nil {
		return err
	}
	return s.exec(`INSERT INTO group_recordings (id, content, head, tail) VALUES ($1, $2, $3, $4) ON CONFLICT (id)
		DO UPDATE SET content = excluded.content, head = excluded.head, tail = excluded.tail`, group.ID, hash[:], head, tail)
}

// saveContent asks first, which saves sending the data each time. Should pruning delete it in between, a foreign
// key fails this transaction, and the retry stores it.
func (s querier) saveContent(data []byte) (hash [sha256.Size]byte, err error) {
	hash = sha256.Sum256(data)
	_, err = scanValue[int](s.row(`SELECT 1 FROM contents WHERE hash = $1`, hash[:]))
	if errors.Is(err, ErrNotFound) {
		err = s.exec(`INSERT INTO contents (hash, data) VALUES ($1, $2) ON CONFLICT DO NOTHING`, hash[:], data)
	}
	return hash, err
}

const (
	replayQuery      = `SELECT head, data, tail FROM recordings JOIN contents ON hash = content WHERE id = $1 AND length(head) > 0`
	groupReplayQuery = `SELECT head, data, tail FROM group_recordings JOIN contents ON hash = content WHERE id = $1`
)

// Replay returns a match's replay file, or ErrNotFound.
func (s *Store) Replay(ctx context.Context, id string) ([]byte, error) {
	return s.reader(ctx).replay(replayQuery, id)
}

// GroupReplay is Replay for a group.
func (s *Store) GroupReplay(ctx context.Context, id string) ([]byte, error) {
	return s.reader(ctx).replay(groupReplayQuery, id)
}

func (s querier) replay(query, id string) ([]byte, error) {
	var head, data, tail []byte
	err := s.row(query, clean(strings.ToLower(id))).Scan(&head, &data, &tail)
	return slices.Concat(head, data, tail), err
}
