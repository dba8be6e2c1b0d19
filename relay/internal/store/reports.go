package store

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"
)

// Limits of reports.
const (
	reportsPerDay  = 10
	maxOpenReports = 10000
)

// ReportRefusalError says why a report is not stored, in words for the reporter.
type ReportRefusalError string

func (e ReportRefusalError) Error() string { return string(e) }

// Report is one player's complaint of another.
type Report struct {
	// ID and Created are set by the store.
	ID      string
	Created time.Time
	// Reporter is zero once that player has been forgotten.
	Reporter, Reported Label
	// MatchID may be empty, or that of a group.
	MatchID, Text string
	// Closed is zero while the report is open. Note is the moderator's.
	Closed time.Time
	Note   string
	// Chat is what the relay passed to the reporter. Lists leave it out.
	Chat []ChatLine
	// Connected is when the reporter did, and is not stored.
	Connected time.Time
}

// ChatLine is a line of chat.
type ChatLine struct {
	Said    time.Time
	Speaker Label
	Text    string
}

// PutReport stores a report, unless the same one is there. The reported player's name is looked up if it is empty.
func (s *Store) PutReport(ctx context.Context, report Report) error {
	report.MatchID, report.Text = strings.ToLower(report.MatchID), clean(report.Text)
	digest := sha256.Sum256(slices.Concat(report.Reporter.Key[:], report.Reported.Key[:], []byte(report.MatchID+" "+report.Text)))
	report.ID = hex.EncodeToString(digest[:8])
	return s.transact(ctx, func(tx querier) error {
		if err := tx.eraseForgottenLines(&report); err != nil {
			return err
		}
		if err := tx.identifyReported(&report); err != nil {
			return err
		}
		return tx.insertReport(report)
	})
}

// eraseForgottenLines takes out what a relay still remembers of players who have been forgotten.
func (s querier) eraseForgottenLines(report *Report) error {
	keys := [][32]byte{report.Reporter.Key, report.Reported.Key}
	for _, line := range report.Chat {
		keys = append(keys, line.Speaker.Key)
	}
	forgottenAt, err := s.forgottenAt(keys)
	if !report.Connected.After(forgottenAt[report.Reporter.Key]) {
		return ReportRefusalError("this relay has erased your records")
	}
	report.Chat = slices.DeleteFunc(slices.Clone(report.Chat), func(line ChatLine) bool { return !line.Said.After(forgottenAt[line.Speaker.Key]) })
	if !forgottenAt[report.Reported.Key].IsZero() {
		report.Reported.Name = "" // so that they must be found among what has been stored since
	}
	return err
}

// identifyReported refuses a player whom the relay does not know, or who was not in the match.
func (s querier) identifyReported(report *Report) error {
	key := report.Reported.Key
	switch {
	case key == report.Reporter.Key:
		return ReportRefusalError("you cannot report yourself")
	case key == [32]byte{}:
		return ReportRefusalError("this relay knows no such player")
	case report.MatchID != "":
		name, err := scanValue[string](s.row(`SELECT name1 FROM matches WHERE id = $1 AND key1 = $2
			UNION ALL SELECT name2 FROM matches WHERE id = $1 AND key2 = $2
			UNION ALL SELECT name FROM group_players WHERE id = $1 AND player = $2`, clean(report.MatchID), key[:]))
		if errors.Is(err, ErrNotFound) {
			return ReportRefusalError("this relay has no such match with that player in it")
		}
		report.Reported.Name = name
		return err
	case report.Reported.Name == "":
		connection, err := s.connection(key)
		if errors.Is(err, ErrNotFound) {
			return ReportRefusalError("this relay knows no such player")
		}
		report.Reported.Name = connection.Name
		return err
	}
	return nil
}

func (s querier) insertReport(r Report) error {
	var repeats, today, open int
	err := s.row(`SELECT (SELECT count(*) FROM reports WHERE id = $1), (SELECT count(*) FROM reports WHERE reporter = $2 AND created > {now} - $3),
		(SELECT count(*) FROM reports WHERE closed = 0)`, r.ID, r.Reporter.Key[:], day.Microseconds()).Scan(&repeats, &today, &open)
	switch {
	case err != nil || repeats > 0:
		return err
	case today >= reportsPerDay:
		return ReportRefusalError("you have sent as many reports as this relay takes in a day")
	case open >= maxOpenReports:
		return ReportRefusalError("too many reports wait for this relay's moderators; try again another day")
	}
	added, err := s.change(`INSERT INTO reports (id, reporter, reporter_name, player, player_name, match_id, text, created, closed, note)
		VALUES (`+parameters(1, 7)+`, {now}, 0, '') ON CONFLICT DO NOTHING`,
		r.ID, r.Reporter.Key[:], clean(r.Reporter.Name), r.Reported.Key[:], clean(r.Reported.Name), r.MatchID, r.Text)
	for number, line := range r.Chat {
		if err == nil && added > 0 {
			err = s.exec(`INSERT INTO report_lines (id, number, said, player, name, text) VALUES (`+parameters(1, 6)+`)`,
				r.ID, number, micros(line.Said), line.Speaker.Key[:], clean(line.Speaker.Name), clean(line.Text))
		}
	}
	return err
}

const reportQuery = `SELECT id, created, reporter, reporter_name, player, player_name, match_id, text, closed, note FROM reports`

func scanReport(row scanner) (r Report, err error) {
	err = row.Scan(&r.ID, (*timeColumn)(&r.Created), (*keyColumn)(&r.Reporter.Key), &r.Reporter.Name, (*keyColumn)(&r.Reported.Key), &r.Reported.Name,
		&r.MatchID, &r.Text, (*timeColumn)(&r.Closed), &r.Note)
	return r, err
}

// Reports returns a page of the open reports, or of all.
func (s *Store) Reports(ctx context.Context, selection Selection, closedToo bool) ([]Report, error) {
	where, args := selection.clauses("reports")
	if !closedToo {
		where += ` AND closed = 0`
	}
	return list(s.reader(ctx), scanReport, reportQuery+where+newestFirst, args...)
}

// CountOpenReports returns how many wait for a moderator.
func (s *Store) CountOpenReports(ctx context.Context) (int, error) {
	return scanValue[int](s.reader(ctx).row(`SELECT count(*) FROM reports WHERE closed = 0`))
}

// Report returns one with its chat, or ErrNotFound.
func (s *Store) Report(ctx context.Context, id string) (Report, error) {
	db := s.reader(ctx)
	report, err := scanReport(db.row(reportQuery+` WHERE id = $1`, clean(id)))
	if err != nil {
		return Report{}, err
	}
	report.Chat, err = list(db, func(row scanner) (line ChatLine, err error) {
		err = row.Scan((*timeColumn)(&line.Said), (*keyColumn)(&line.Speaker.Key), &line.Speaker.Name, &line.Text)
		return line, err
	}, `SELECT said, player, name, text FROM report_lines WHERE id = $1 ORDER BY number`, report.ID)
	return report, err
}

// CloseReport gives ErrNotFound unless the report is open.
func (m Moderator) CloseReport(ctx context.Context, id, note string) error {
	act := Act{Kind: "close", Target: id, Detail: note}
	return m.do(ctx, &act, func(tx querier) (err error) {
		act.Player, err = scanValue[keyColumn](tx.row(`UPDATE reports SET closed = {now}, note = $2 WHERE id = $1 AND closed = 0 RETURNING player`, clean(id), clean(note)))
		return err
	})
}
