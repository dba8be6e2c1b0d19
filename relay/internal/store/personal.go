package store

import "slices"

// personalData is one kind of record about a player. In each statement $1 is the player's key.
type personalData struct {
	// name is the section's in an export.
	name string
	// export selects what the player may know. A column whose name ends in _at is a time, and one named name is theirs.
	export string
	// erase runs when the player is forgotten, and rename when they are given the name $2.
	erase, rename []string
}

// noKey is a forgotten player's, in SQL.
const noKey = `{no key}`

// allPersonalData lists every place in which a player's key or name is stored, but for tournaments. Relabelling sees to the matches
// themselves, since their replays must change too.
func allPersonalData() []personalData {
	return slices.Concat(personalResults(), personalPresence(), personalModeration())
}

func personalResults() []personalData {
	const rest = `, started AS started_at, ended AS ended_at, verdict, winner, blame, reason, frames, queued, modded, rated`
	return []personalData{{
		name: "matches",
		export: `SELECT id, game, 1 AS side, name1 AS name, character1 AS character, rating1 AS rating, change1 AS rating_change` + rest + `
			FROM matches WHERE key1 = $1 UNION ALL SELECT id, game, 2, name2, character2, rating2, change2` + rest + `
			FROM matches WHERE key2 = $1 ORDER BY started_at, id`,
		erase: []string{
			`DELETE FROM timeouts WHERE id IN (SELECT id FROM matches WHERE key1 = $1 OR key2 = $1)`,
			`DELETE FROM tickets WHERE player = $1`,
		},
	}, {
		name: "groups",
		export: `SELECT id, game, started AS started_at, ended AS ended_at, verdict, seat, name, joined_frame, left_frame, place, score
			FROM group_players JOIN group_matches USING (id) WHERE id IN (SELECT id FROM group_players WHERE player = $1 AND listed)
			AND player = $1 ORDER BY started, id, number`,
	}, {
		name: "standings",
		export: `SELECT game, name, rating, deviation, volatility, rated_at, wins, losses, draws, quits, desyncs, conduct
			FROM standings WHERE player = $1 ORDER BY game`,
		erase:  []string{`DELETE FROM standings WHERE player = $1`, `DELETE FROM rivalries WHERE low = $1 OR high = $1`},
		rename: []string{`UPDATE standings SET name = $2 WHERE player = $1`},
	}, {
		name:   "seasons",
		export: `SELECT season, game, place, name, rating, wins, losses, draws FROM final_standings WHERE player = $1 ORDER BY season, game`,
		erase:  []string{`DELETE FROM final_standings WHERE player = $1`},
		rename: []string{`UPDATE final_standings SET name = $2 WHERE player = $1`},
	}}
}

// personalModeration leaves the names in reports as they were when a player is renamed, since a name may be the complaint.
func personalModeration() []personalData {
	return []personalData{{
		name:   "connections",
		export: `SELECT name, game, platform, address, started AS started_at, seen AS seen_at FROM connections WHERE player = $1`,
		erase:  []string{`DELETE FROM connections WHERE player = $1`},
		rename: []string{`UPDATE connections SET name = $2 WHERE player = $1`},
	}, {
		name:   "reports_made",
		export: `SELECT created AS created_at, reporter_name AS name, match_id, text, closed AS closed_at FROM reports WHERE reporter = $1 ORDER BY created`,
		erase:  []string{`UPDATE reports SET reporter = ` + noKey + `, reporter_name = '', text = '' WHERE reporter = $1`},
	}, {
		// The match and the text would tell the player who reported them.
		name:   "reports_received",
		export: `SELECT player_name AS name, closed AS closed_at FROM reports WHERE player = $1 ORDER BY created`,
		erase:  []string{`DELETE FROM reports WHERE player = $1`},
	}, {
		name:   "chat_in_reports",
		export: `SELECT DISTINCT said AS said_at, name, text FROM report_lines WHERE player = $1 ORDER BY said_at`,
		erase:  []string{`DELETE FROM report_lines WHERE player = $1`},
	}, {
		name: "bans",
		export: `SELECT reason, created AS created_at, expires AS expires_at, coalesce(address, '') AS address
			FROM bans LEFT JOIN address_bans USING (subject) WHERE subject = ` + hexOf("$1"),
		erase: []string{`DELETE FROM bans WHERE subject = ` + hexOf("$1")},
	}, {
		name:   "orders",
		export: `SELECT kind, text, created AS created_at, expires AS expires_at FROM orders WHERE player = $1 ORDER BY created`,
		erase:  []string{`DELETE FROM orders WHERE player = $1`},
	}, {
		// So might the note on a report.
		name:   "acts",
		export: `SELECT created AS created_at, kind, CASE WHEN kind = 'close' THEN '' ELSE detail END AS detail FROM acts WHERE player = $1 ORDER BY created`,
		erase:  []string{`UPDATE acts SET player = ` + noKey + `, target = '', detail = '' WHERE player = $1`},
	}}
}
