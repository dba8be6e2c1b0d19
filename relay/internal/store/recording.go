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
	hash := sha256.Sum256(data)
	// Asking first saves sending the data each time. Should pruning delete it in between, the foreign
	// key fails this transaction, and the retry stores it.
	_, err := scanValue[int](s.row(`SELECT 1 FROM contents WHERE hash = $1`, hash[:]))
	if errors.Is(err, ErrNotFound) {
		err = s.exec(`INSERT INTO contents (hash, data) VALUES ($1, $2) ON CONFLICT DO NOTHING`, hash[:], data)
	}
	if err != nil {
		return err
	}
	return s.exec(`INSERT INTO recordings (id, content, health, head, tail) VALUES ($1, $2, $3, $4, $5) ON CONFLICT (id)
		DO UPDATE SET content = excluded.content, health = excluded.health, head = excluded.head, tail = excluded.tail`, match.ID, hash[:], health, head, tail)
}

const replayQuery = `SELECT head, data, tail FROM recordings JOIN contents ON hash = content WHERE id = $1 AND length(head) > 0`

// Replay returns a match's replay file, or ErrNotFound.
func (s *Store) Replay(ctx context.Context, id string) ([]byte, error) {
	var head, data, tail []byte
	err := s.reader(ctx).row(replayQuery, clean(strings.ToLower(id))).Scan(&head, &data, &tail)
	return slices.Concat(head, data, tail), err
}
