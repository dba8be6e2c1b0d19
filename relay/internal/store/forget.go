package store

import (
	"context"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"
)

const (
	// shortestMention keeps a name such as "a" from being struck out of everything that others have written.
	shortestMention = 3
	erasedMention   = "[forgotten]"
	// maxVacuumBytes bounds the time for which rewriting a SQLite file keeps results waiting.
	maxVacuumBytes = 256 << 20
)

// typedText lists the columns in which people may have mentioned a player, each with the rows to look at.
func typedText() []struct{ table, column, where string } {
	return []struct{ table, column, where string }{
		{"reports", "text", "true"}, {"reports", "note", "true"}, {"report_lines", "text", "true"},
		{"acts", "target", "true"}, {"acts", "detail", "true"}, {"bans", "reason", "true"}, {"orders", "text", "kind <> 'rename'"},
	}
}

// rename changes a player's name in all that is stored.
func (s querier) rename(key [32]byte, name string) error {
	if err := s.lockResults(); err != nil {
		return err
	}
	for _, kind := range allPersonalData() {
		if err := s.execEach(kind.rename, key[:], name); err != nil {
			return err
		}
	}
	if _, err := s.relabelMatches(key, Label{key, name}); err != nil {
		return err
	}
	return s.renameEntrant(key, name)
}

func (s querier) execEach(statements []string, args ...any) error {
	for _, statement := range statements {
		if err := s.exec(statement, args...); err != nil {
			return err
		}
	}
	return nil
}

// Forget erases a player's key, names and records, and returns the number of their matches. Those stay for their
// opponents, with the zero Label in the player's place.
func (m Moderator) Forget(ctx context.Context, key [32]byte) (matches int, err error) {
	err = m.do(ctx, &Act{Kind: "forget"}, func(tx querier) error {
		if err := tx.prepareToForget(key); err != nil {
			return err
		}
		if err := tx.eraseMentions(key); err != nil {
			return err
		}
		for _, kind := range allPersonalData() {
			if err := tx.execEach(kind.erase, key[:]); err != nil {
				return err
			}
		}
		if matches, err = tx.relabelMatches(key, Label{}); err != nil {
			return err
		}
		return tx.forgetEntrant(key)
	})
	if err != nil || m.store.Shared() {
		return matches, err
	}
	if err := m.store.writer(ctx).overwriteFreeSpace(); err != nil {
		return matches, fmt.Errorf("the player is forgotten, but the file's free space may still hold their name: %w", err)
	}
	return matches, nil
}

// prepareToForget keeps relays from storing the player again, and notes what is needed to rate their opponents again.
func (s querier) prepareToForget(key [32]byte) error {
	lock := `PRAGMA secure_delete = ON`
	if s.Shared() {
		lock = `LOCK TABLE forgotten, matches, group_matches, connections IN EXCLUSIVE MODE`
	}
	if err := s.exec(lock); err != nil {
		return err
	}
	games, err := list(s, scanValue[string], `SELECT DISTINCT game FROM matches LEFT JOIN prior_standings USING (id)
		WHERE (key1 = $1 OR key2 = $1) AND rated AND counted IS NULL`, key[:])
	if err != nil {
		return err
	}
	for _, game := range games {
		if err := s.completePriors(game); err != nil {
			return err
		}
	}
	digest := KeyDigest(key)
	return s.exec(`INSERT INTO forgotten (digest, created) VALUES ($1, {now}) ON CONFLICT (digest) DO UPDATE SET created = excluded.created`, digest[:])
}

// eraseMentions strikes the player's key and names out of what others have typed.
func (s querier) eraseMentions(key [32]byte) error {
	data, err := s.personalData(key)
	if err != nil {
		return err
	}
	words := append(data.Names(), hex.EncodeToString(key[:]))
	slices.SortFunc(words, func(a, b string) int { return len(b) - len(a) }) // one name may be part of another
	for _, word := range words {
		if utf8.RuneCountInString(word) < shortestMention {
			continue
		}
		if err := s.eraseWord(word); err != nil {
			return err
		}
	}
	return nil
}

func (s querier) eraseWord(word string) error {
	// Chinese and Japanese have no spaces between words, so only letters with a case can make the word part of a longer one.
	const boundary = `[^\p{Lu}\p{Ll}\pN]`
	mention, err := regexp.Compile(`(^|` + boundary + `)(?i:` + regexp.QuoteMeta(word) + `)($|` + boundary + `)`)
	if err != nil {
		return err
	}
	for _, typed := range typedText() {
		texts, err := list(s, scanValue[string], `SELECT DISTINCT `+typed.column+` FROM `+typed.table+` WHERE `+contains(typed.column), word)
		for _, text := range texts {
			erased := text
			for range 2 { // of two mentions with one space between them, the first takes the space
				erased = mention.ReplaceAllString(erased, "${1}"+erasedMention+"${2}")
			}
			if err == nil {
				err = s.exec(`UPDATE `+typed.table+` SET `+typed.column+` = $2 WHERE `+typed.column+` = $1 AND `+typed.where, text, clean(erased))
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// overwriteFreeSpace removes the old copies of rows from a SQLite file and its write-ahead log.
func (s querier) overwriteFreeSpace() error {
	size, err := scanValue[int64](s.row(`SELECT page_count * page_size FROM pragma_page_count, pragma_page_size`))
	if err == nil && size <= maxVacuumBytes {
		err = s.exec(`VACUUM`)
	}
	if err != nil {
		return err
	}
	return s.exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
}
