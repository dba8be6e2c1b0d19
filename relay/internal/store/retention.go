package store

import "time"

// How long moderation's records are kept. docs/moderation.md promises these.
const (
	day            = 24 * time.Hour
	connectionLife = 7 * day
	reportLife     = 90 * day
	forgottenLife  = 90 * day
	actLife        = 365 * day
)

// expireModeration deletes those that have been kept long enough.
func (s querier) expireModeration() error {
	for statement, life := range map[string]time.Duration{
		`DELETE FROM connections WHERE seen < {trusted} - $1`:               connectionLife,
		`DELETE FROM reports WHERE created < {trusted} - $1`:                reportLife,
		`DELETE FROM forgotten WHERE created < {trusted} - $1`:              forgottenLife,
		`DELETE FROM acts WHERE created < {trusted} - $1`:                   actLife,
		`DELETE FROM orders WHERE expires > 0 AND expires < {trusted} - $1`: 0,
	} {
		if err := s.exec(statement, life.Microseconds()); err != nil {
			return err
		}
	}
	return nil
}
