package relay_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

const (
	// allowance is the trouble that no match may be lost to. Each fault counts for recoveryTime more
	// than it lasts: the time to notice, shake hands and send again.
	allowance    = 30 * second
	recoveryTime = 4 * second
	// abandonTime is how long a relay takes to close the row of a match that none serves.
	abandonTime = 5 * time.Minute
)

// trouble is the time for which any of those faults was in force.
func (r *run) trouble(counts func(fault) bool) (total time.Duration) {
	slices.SortFunc(r.troubles, func(a, b fault) int { return int((a.at - b.at) / ms) })
	var covered time.Duration
	for _, f := range r.troubles {
		if end := f.at + f.length + recoveryTime; counts(f) && end > covered {
			total, covered = total+end-max(f.at, covered), end
		}
	}
	return total
}

// own is a fault that can keep the actor's inputs from every relay that may judge them.
func (a *actor) own(f fault) bool {
	switch {
	case f.who != a.who, f.kind.ofRelay(), f.kind == databaseAway, f.kind == cutDirect:
		return false
	case f.kind == cutReferee:
		return !a.run.leaseLapsedThroughout(f)
	}
	return true
}

func (a *actor) ownOrRelays(f fault) bool {
	return a.own(f) || f.kind.ofRelay() || f.who == a.who && f.kind == cutReferee
}

func (r *run) leaseLapsedThroughout(f fault) bool {
	return r.relays > 1 && slices.ContainsFunc(r.troubles, func(outage fault) bool {
		return outage.kind == databaseAway && outage.at <= f.at && outage.at+outage.length >= f.at+f.length+recoveryTime
	})
}

func (r *run) judge() {
	rows := r.stored(relayAddress)
	for wait := second / 2; slices.ContainsFunc(rows, func(row storedMatch) bool { return row.Verdict == "live" }) && wait < abandonTime; wait += wait / 2 {
		time.Sleep(wait / 2)
		rows = r.stored(relayAddress)
	}
	a, b := r.actors[0], r.actors[1]
	mild := max(r.trouble(a.ownOrRelays), r.trouble(b.ownOrRelays)) < allowance
	id := cmp.Or(a.matchID, b.matchID)
	switch {
	case id == "" && (mild || !r.early):
		r.complain("no match began")
	case a.matchID != b.matchID && !r.early:
		r.complain("the match began for only one player")
	}
	mild = mild && id != "" && a.matchID == b.matchID // or else one missed its start, and it is called off
	mild = mild && !r.withCheat
	r.row.Verdict = "never stored" // as when its relay dies within moments of the start
	for _, row := range rows {
		r.note("a row is %s, with winner %d and blame %d after %d frames: %s", row.Verdict, row.Winner, row.Blame, row.Frames, row.Reason)
		if r.judgeVerdict(row); row.ID == id {
			r.row = row
		} else if !r.early || row.Verdict == wire.VerdictValid {
			r.complain("a match is stored that was not played")
		}
	}
	if mild && r.row.Verdict != wire.VerdictValid {
		r.complain("short faults have made the verdict %s", r.row.Verdict)
	}
	if r.withCheat && r.row.Blame == 0 && r.row.Verdict != wire.VerdictValid && !r.mayBeUnverified() {
		r.complain("the cheat has voided the match")
	}
	r.judgeRatings()
	file, truth := r.judgeRecording()
	for _, a := range r.actors[:2] {
		r.judgeTold(a)
		missesRulings := a.hasty && r.withCheat
		if !a.cheats() && !missesRulings {
			r.judgePlayer(a, file, truth, mild)
		}
	}
	for _, a := range r.actors[2:] {
		r.judgeSpectator(a, truth)
	}
}

func (r *run) judgeVerdict(row storedMatch) {
	switch {
	case row.Verdict == "live" || row.Verdict == wire.VerdictDesync && !r.withCheat:
		r.complain("the verdict is %s", row.Verdict)
	case (row.Verdict == wire.VerdictForfeit || row.Verdict == wire.VerdictDesync) != (row.Blame != 0) || row.Blame != 0 && row.Winner != 3-row.Blame:
		r.complain("the winner and blame do not fit the verdict")
	}
	for _, a := range r.actors[:2] {
		neverCameBack := (a.lostRelay || a.match == nil) && r.trouble(a.own) > 0 && r.trouble(a.ownOrRelays) >= allowance
		if row.Blame != 0 && row.Players[row.Blame-1].Name == a.options.Name && !a.cheats() && r.trouble(a.own) < allowance && !neverCameBack {
			r.complain("person %d is blamed after only %v of trouble", a.who, r.trouble(a.own))
		}
	}
}

func (r *run) judgeRatings() {
	rated := r.queued && (r.row.Verdict == wire.VerdictValid || r.row.Blame != 0)
	if r.row.Rated != rated {
		r.complain("rated is %v", r.row.Rated)
	}
	if !r.queued || r.row.ID == "" {
		return
	}
	for _, side := range r.row.Players {
		var player struct{ Standings []struct{ Matches int } }
		if err := json.Unmarshal(r.get(relayAddress, "/api/players/"+side.Key), &player); err != nil {
			r.complain("a player's page: %v", err)
		}
		matches := 0
		for _, standing := range player.Standings {
			matches += standing.Matches
		}
		if matches > 1 || (matches == 1) != rated {
			r.complain("a player's standing counts %d matches", matches)
		}
	}
}

// offline plays the inputs that the players saw themselves make. Where a player crashed before
// simulating an input that they had sent, the recording's has to do.
func (r *run) offline(recording *replay.Replay) rollback.Result {
	game, tick := newGame(nil, r.lastFrame()), rollback.Tick{}
	for frame := range recording.Result.Frames {
		tick = rollback.Tick{Frame: frame, Inputs: []rollback.Input{recording.Input(frame, 0), recording.Input(frame, 1)}}
		for _, a := range r.actors[:2] {
			if input, seen := a.made[frame]; seen {
				tick.Inputs[a.side] = input
			}
		}
		game.Step(&tick)
	}
	result := rollback.Result{Outcome: rollback.OutcomeFinished, Winner: rollback.NoPlayer, Frames: recording.Result.Frames, Checksum: rollback.Checksum(game.Save(nil))}
	if result.Frames != r.frames {
		result.Outcome = rollback.OutcomeDisconnected
	} else if !r.limited {
		result.Winner = 1
	}
	return result
}

// judgeFile returns what an offline run makes of a replay.
func (r *run) judgeFile(whose string, file []byte) rollback.Result {
	recording, err := replay.Read(bytes.NewReader(file))
	if err == nil {
		_, err = recording.Verify(newGame(nil, r.lastFrame()))
	}
	if err != nil {
		r.complain("%s replay: %v", whose, err)
		return rollback.Result{}
	}
	truth := r.offline(recording)
	if truth.Checksum != recording.Result.Checksum {
		r.complain("%s replay is not of what the players did", whose)
	}
	return truth
}

func (r *run) judgeRecording() (file []byte, truth rollback.Result) {
	row := r.row
	if row.Verdict != wire.VerdictValid && row.Verdict != wire.VerdictForfeit {
		return nil, truth
	}
	file = r.get(relayAddress, "/api/matches/"+row.ID+"/replay")
	truth = r.judgeFile("the relay's", file)
	if row.Frames != int(truth.Frames) || row.Checksum != fmt.Sprintf("%016x", truth.Checksum) ||
		(row.Verdict == wire.VerdictValid) != (truth.Outcome == rollback.OutcomeFinished) || row.Blame == 0 && row.Winner != int(truth.Winner)+1 {
		r.complain("the row is not what an offline run gives: %+v", truth)
	}
	return file, truth
}

func (r *run) judgePlayer(a *actor, file []byte, truth rollback.Result, mild bool) {
	m, row := a.match, r.row
	if m == nil { // the match ended while their game was down
		return
	}
	result, own := m.Result(), r.judgeFile(fmt.Sprintf("person %d's", a.who), a.replay.Bytes())
	if !r.withCheat && (m.Stats().Desyncs > 0 || m.ReplayErr() != nil) {
		r.complain("person %d has had %d desyncs, and the replay's error is %v", a.who, m.Stats().Desyncs, m.ReplayErr())
	}
	finished := result.Outcome == rollback.OutcomeFinished
	if finished && result != own || !finished && m.Err() == nil {
		r.complain("person %d's result is not what an offline run gives, or lacks a reason", a.who)
	}
	if row.Verdict == wire.VerdictValid && finished && (result != truth || !bytes.Equal(file, a.replay.Bytes())) {
		r.complain("person %d's result or replay is not the relay's", a.who)
	}
	// Whoever is out of reach for the referee's last six seconds gets the verdict without the last inputs.
	if mild && !finished && r.trouble(a.ownOrRelays) == 0 {
		r.complain("person %d has not finished", a.who)
	}
	if _, told := m.Verdict(); mild && !told && !a.hasty {
		r.complain("person %d has no verdict", a.who)
	}
}

func (r *run) judgeTold(a *actor) {
	if a.match == nil {
		return
	}
	verdict, told := a.match.Verdict()
	row := r.row
	switch {
	case !told && a.match.ResultOpen() == nil:
		r.complain("person %d has no verdict, and was not told that the result is open", a.who)
	case !told:
	case verdict.Kind != row.Verdict || int(verdict.Blame)+1 != row.Blame || int(verdict.Winner)+1 != row.Winner || verdict.Rated && !row.Rated:
		r.complain("person %d was told another verdict than is stored", a.who)
	}
}

func (r *run) judgeSpectator(a *actor, truth rollback.Result) {
	var result rollback.Result
	if a.broadcast != nil {
		result = a.broadcast.Result()
	}
	undisturbed := r.trouble(a.ownOrRelays) == 0 && a.broadcast != nil
	switch {
	case result.Outcome == rollback.OutcomeDesync:
		r.complain("the spectator has a desync")
	case (result.Outcome == rollback.OutcomeFinished || undisturbed && r.row.Verdict == wire.VerdictValid) && result != truth:
		r.complain("the spectator's result is not what an offline run gives")
	}
}

func (r *run) awaitEmptyRelays() {
	for index, since := 0, time.Now(); index < r.relays; {
		stats := r.node(relayAt(index)).server.Stats()
		if stats.Clients+stats.Rooms+stats.Matches+stats.Queued+stats.ArchiveWaiting == 0 {
			index++
		} else if time.Sleep(second / 4); time.Since(since) > 3*wire.RejoinTime {
			r.complain("a relay is not empty: %+v", stats)
			return
		}
	}
}
