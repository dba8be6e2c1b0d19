package relay_test

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/netplay/netsim"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/replay"
)

var groupRuns = flag.Uint64("faults.groups", 30, "how many seeds TestGroupFaults plays")

// More faults of a group's members. Person 0 does not quit.
const (
	corruptState faultKind = "desync"
	pause        faultKind = "pause"
)

const (
	groupSeats = 12
	groupCode  = "crowd"
	// groupHold is the terms' MaxPause and MaxLoad.
	groupHold = second
)

// groupPlan is one run of the fault simulator for groups.
type groupPlan struct {
	seed uint64
	// relays is 0 for one that has no database.
	relays, frames int
	unrefereed     bool
	people         []groupPerson
	faults         []fault
	moves          []groupMove
}

type groupPerson struct {
	link netsim.Link
	// players is 0 for a spectator.
	players, home, delay int
	late, refresh        time.Duration
	hasTCP               bool
}

func newGroupPlan(seed uint64) groupPlan {
	d := dice{rand.New(rand.NewPCG(seed, 2))}
	p := groupPlan{seed: seed, relays: oneOf(d, 0, 0, 0, 1, 2), frames: oneOf(d, 120, 180, 180, 420) + d.IntN(2)*d.IntN(60), unrefereed: d.oneIn(6)}
	span := time.Duration(p.frames)*rollback.DefaultPeriod + second/2
	for who := range oneOf(d, 1, 2, 2, 3, 3, 4) {
		person := groupPerson{
			link: d.link(oneOf(d, 0.02, 0.1, 0.5)), players: oneOf(d, 1, 1, 1, 2), home: d.IntN(max(p.relays, 1)), delay: oneOf(d, 0, 0, 2, 15),
			refresh: oneOf(d, 0, 0, 0, second/30, second/60), hasTCP: d.oneIn(3),
		}
		if who > 0 {
			person.late, person.players = oneOf(d, 0, d.between(0, span)), oneOf(d, 0, 1, 1, 1, 2)
		}
		p.people = append(p.people, person)
	}
	for range d.IntN(4) {
		p.faults = append(p.faults, d.groupFault(&p, span))
	}
	for range d.IntN(2) * (1 + d.IntN(5)) {
		if !p.unrefereed { // or else a cheat may be half of the vote
			p.moves = append(p.moves, d.groupMove(span))
		}
	}
	return p
}

func (d dice) groupFault(p *groupPlan, span time.Duration) fault {
	kinds := []faultKind{cutUp, cutDown, cutBoth, freeze, crash, quit, pause}
	if !p.unrefereed {
		kinds = append(kinds, corruptState)
	}
	if p.relays > 0 && !p.has(faultKind.ofRelay) && !p.has(is(databaseAway)) {
		kinds = append(kinds, relayCrash, relayCrash, relayCrash, relayCrash, relayDrain, relayDrain, relayDrain, databaseAway)
	}
	f := fault{kind: oneOf(d, kinds...), who: d.IntN(len(p.people)), at: d.between(0, span), length: d.between(0, oneOf(d, second/2, 2*second, 7*second))}
	if f.kind == quit && f.who == 0 {
		f.kind = crash
	}
	return f
}

func is(kinds ...faultKind) func(faultKind) bool {
	return func(kind faultKind) bool { return slices.Contains(kinds, kind) }
}

func (p *groupPlan) has(matches func(faultKind) bool) bool {
	return slices.ContainsFunc(p.faults, func(f fault) bool { return matches(f.kind) })
}

func (p *groupPlan) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%d relays, %d frames, unrefereed %v\n", p.relays, p.frames, p.unrefereed)
	for who, person := range p.people {
		fmt.Fprintf(&text, "person %d: %+v\n", who, person)
	}
	for _, f := range p.faults {
		fmt.Fprintf(&text, "at %v for %v: %s, of %d\n", f.at, f.length, f.kind, f.who)
	}
	for _, move := range p.moves {
		fmt.Fprintf(&text, "at %v for %v: the cheat does %s\n", move.at, move.length, move.name)
	}
	return text.String()
}

// TestGroupFaults is TestFaults and TestCheatsAmongFaults for groups. A seed fixes as much of a run as it does there.
func TestGroupFaults(t *testing.T) {
	for seed := *faultSeed; seed < *faultSeed+*groupRuns; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			plan := newGroupPlan(seed)
			defer func() {
				if t.Failed() {
					t.Logf("%sagain: go test ./relay -run '^TestGroupFaults$/^%d$' -faults.seed %d -count 20 -failfast", &plan, seed, seed)
				}
			}()
			playGroupPlan(t, plan)
		})
	}
}

// groupRun is a plan being played.
type groupRun struct {
	*internet
	groupPlan
	id    string
	start time.Time
	over  chan struct{}
	// lives has each process of each person's, in order. One is prepared for every crash.
	lives [][]*life
}

// life is one process of a person's.
type life struct {
	*member
	who                           int
	cutUp, cutDown                atomic.Int32
	frozenUntil                   atomic.Int64
	todo                          chan faultKind
	given                         []string
	started, inMatch, quits, dead atomic.Bool
}

func playGroupPlan(t *testing.T, plan groupPlan) {
	t.Helper()
	config := relay.Config{}
	if plan.unrefereed {
		config = withoutReferee
	}
	withRelays(t, config, plan.relays, func(t *testing.T, w *internet) {
		r := &groupRun{internet: w, groupPlan: plan, over: make(chan struct{})}
		for who := range plan.people {
			r.lives = append(r.lives, nil)
			for range 1 + len(plan.faults) {
				r.lives[who] = append(r.lives[who], r.newLife(who))
			}
		}
		host := r.lives[0][0]
		require.NoError(t, host.tryJoin(groupCode))
		r.id, r.start = host.group.Header().MatchID, time.Now()
		var people, others sync.WaitGroup
		for who := range plan.people {
			people.Go(func() { r.live(who) })
		}
		for _, f := range plan.faults {
			others.Go(func() { r.strike(f) })
		}
		if len(plan.moves) > 0 {
			others.Go(func() { r.cheat() })
		}
		people.Wait()
		took := time.Since(r.start)
		close(r.over)
		others.Wait()
		r.judge(took)
	})
}

// signature is in the sticks of every input of a person's player, so that nobody else can pass for it.
func signature(who, local int) rollback.Input { return rollback.Input(1+2*who+local) << 8 }

func (r *groupRun) newLife(who int) *life {
	person := r.people[who]
	l := &life{member: r.member("lan", groupSeats, r.frames), who: who, todo: make(chan faultKind, len(r.faults))}
	l.link, l.home, l.refresh = person.link, relayAt(person.home), person.refresh
	l.options.Key, l.options.Name = netplay.Key{9, byte(who)}, fmt.Sprint("person", who)
	l.terms.Delay, l.terms.MaxPause, l.terms.MaxLoad = person.delay, groupHold, groupHold
	for local := range person.players {
		l.terms.Players = append(l.terms.Players, netplay.GroupPlayer{Choice: []byte{byte(who), byte(local)}})
	}
	if person.hasTCP {
		l.config.DialTCP = func(_ context.Context, address string) (net.Conn, error) {
			if l.dead.Load() {
				return nil, net.ErrClosed
			}
			return r.dialTCP(address, l.address)
		}
	}
	random := rand.New(rand.NewPCG(r.seed, l.seed()))
	var buttons rollback.Input
	l.stick = func(local int) rollback.Input {
		if random.IntN(8) == 0 {
			buttons = rollback.Input(random.IntN(crowdButtons + 1))
		}
		return buttons | signature(who, local)
	}
	l.after = func() {
		command := fmt.Sprint(l.seed(), "-", len(l.given))
		if person.players > 0 && l.group.Phase() == netplay.GroupPlaying && random.IntN(40) == 0 && l.group.Command(0, []byte(command)) == nil {
			l.given = append(l.given, command)
		}
		l.act()
		time.Sleep(time.Until(time.Unix(0, l.frozenUntil.Load())))
	}
	return l
}

func (l *life) act() {
	for len(l.todo) > 0 {
		switch <-l.todo {
		case quit:
			l.quits.Store(true)
			l.group.Leave()
		case pause:
			l.group.Pause()
		default: // until a frame is confirmed with it, a rollback may undo it
			l.state.Scores[rollback.MaxGroupSeats-1]++
		}
	}
}

// live runs a person's processes, one after each crash. A person who comes to a room that is not the match's goes away.
func (r *groupRun) live(who int) {
	time.Sleep(r.people[who].late)
	for _, l := range r.lives[who] {
		l.started.Store(true)
		if l.group == nil && r.enter(l) != nil {
			return
		}
		if l.group.Header().MatchID != r.id {
			l.group.Leave()
			return
		}
		l.inMatch.Store(true)
		hang := time.AfterFunc(3*time.Minute, func() { l.stopped.Store(true) })
		l.run()
		hang.Stop()
		if !l.dead.Load() {
			return
		}
		time.Sleep(time.Until(time.Unix(0, l.frozenUntil.Load())))
	}
}

func (r *groupRun) enter(l *life) (err error) {
	if r.people[l.who].players > 0 {
		return l.tryJoin(groupCode)
	}
	if l.tryDial() == nil {
		l.group, l.err = l.relay.WatchGroup(r.t.Context(), groupCode, l.terms)
	}
	return l.err
}

func (r *groupRun) present(who int) *life {
	for _, l := range slices.Backward(r.lives[who]) {
		if l.started.Load() {
			return l
		}
	}
	return r.lives[who][0]
}

func (r *groupRun) strike(f fault) {
	select {
	case <-time.After(f.at):
	case <-r.over:
		return
	}
	l := r.present(f.who)
	cut := func(up, down int32) {
		l.silent.Store(l.cutUp.Add(up) > 0)
		l.deaf.Store(l.cutDown.Add(down) > 0)
	}
	switch f.kind {
	case cutUp, cutDown, cutBoth:
		up, down := map[bool]int32{true: 1}[f.kind != cutDown], map[bool]int32{true: 1}[f.kind != cutUp]
		cut(up, down)
		time.Sleep(f.length)
		cut(-up, -down)
	case crash:
		if l.inMatch.Load() && !r.people[f.who].hasTCP { // an open WebSocket would outlive it
			l.dead.Store(true)
			l.stopped.Store(true)
			cut(1, 1)
		}
		fallthrough
	case freeze:
		l.frozenUntil.Store(time.Now().Add(f.length).UnixNano())
	case databaseAway:
		restore := r.loseDatabase()
		time.Sleep(f.length)
		restore()
	case relayCrash, relayDrain:
		r.replaceRelay(f)
	default:
		l.todo <- f.kind
	}
}

func (r *groupRun) replaceRelay(f fault) {
	address := relayAddress
	if r.relays > 1 && r.node(relayAt(1)).server.Stats().Rooms > 0 {
		address = relayAt(1)
	}
	if f.kind == relayCrash {
		r.kill(address)
	} else {
		<-r.drain(address, 2*second)
		r.remove(address)
	}
	time.Sleep(f.length)
	r.internet.start(address)
}

// mayBeLost reports a limit in docs/groups.md: the players bring a match back after its relay is lost, and one who
// has crashed, or never got in, has nothing to bring.
func (r *groupRun) mayBeLost() bool { return r.has(faultKind.ofRelay) && r.has(is(crash)) }

func (r *groupRun) judge(took time.Duration) {
	t := r.t
	var finishers []*life
	for _, l := range slices.Concat(r.lives...) {
		if l.inMatch.Load() && !l.dead.Load() && !l.quits.Load() {
			require.True(t, l.group.Done(), "person %d is still %s on frame %d", l.who, l.group.Phase(), l.group.Frame())
			finishers = append(finishers, l)
		}
	}
	finishers = slices.DeleteFunc(finishers, func(l *life) bool {
		sentAway := r.has(is(relayDrain)) && l.group.Frame() == 0 // a relay that is stopping starts no match
		return l.group.Err() != nil && (r.mayBeLost() || sentAway)
	})
	if len(finishers) == 0 {
		require.True(t, r.has(is(crash, relayDrain)), "nobody has finished")
		return
	}
	allowed := time.Duration(r.frames)*rollback.DefaultPeriod + 6*second + time.Duration(len(r.moves))*11*second
	for _, f := range r.faults {
		allowed += f.length + 12*second
	}
	if r.unrefereed && r.has(is(crash)) { // the result waits for a seat that is held
		allowed += wire.RejoinTime
	}
	require.Less(t, took, allowed)
	result := finishers[0].group.Result()
	for _, l := range finishers {
		r.judgeFinisher(l, result)
	}
	if recording := r.findRecording(result); recording != nil {
		r.judgeFrames(recording)
	}
}

func (r *groupRun) judgeFinisher(l *life, result netplay.GroupResult) {
	t, own, stats := r.t, l.group.Result(), l.group.Stats()
	require.NoError(t, l.group.Err(), "person %d", l.who)
	require.Equal(t, result.Result, own.Result, "person %d", l.who)
	require.Equal(t, rollback.Frame(r.frames), own.Frames)
	if !r.mayBeLost() {
		require.Equal(t, map[bool]string{false: netplay.VerdictValid, true: netplay.VerdictUnverified}[r.unrefereed], own.Verdict, own.Reason)
	}
	ownFault := func(kinds ...faultKind) bool {
		return slices.ContainsFunc(r.faults, func(f fault) bool { return f.who == l.who && slices.Contains(kinds, f.kind) })
	}
	if !ownFault(corruptState) {
		require.Zero(t, stats.Desyncs, "person %d", l.who)
	}
	// A relay that has lost the room since the end has only the verdict to give.
	if !ownFault(corruptState) && (!r.has(faultKind.ofRelay) || l.group.Confirmed() == own.Frames) {
		require.Equal(t, own.Checksum, l.checksum(), "person %d's own state", l.who)
	}
	goodLink := l.link.Loss+l.link.Corrupt == 0 && l.link.Jitter < 5*ms && l.refresh == 0
	if goodLink && !ownFault(cutUp, cutDown, cutBoth, freeze, crash) && !r.has(faultKind.ofRelay) {
		require.Zero(t, stats.StalledFrames, "person %d", l.who)
		require.LessOrEqual(t, stats.LateInputs, 2*r.people[l.who].players, "person %d", l.who) // as its first inputs may be
	}
}

// findRecording requires that the stored match is the one that the players were told of.
func (r *groupRun) findRecording(told netplay.GroupResult) *replay.Replay {
	file := r.recording(r.id)
	if r.relays > 0 {
		time.Sleep(8 * second) // for a relay to empty its spool
		var row struct{ Verdict, Checksum, Replay string }
		require.NoError(r.t, json.Unmarshal(r.get(relayAddress, "/api/groups/"+r.id), &row))
		require.Equal(r.t, []string{told.Verdict, fmt.Sprintf("%016x", told.Checksum)}, []string{row.Verdict, row.Checksum})
		if row.Replay == "" && (r.mayBeLost() || r.unrefereed && r.has(faultKind.ofRelay)) {
			return nil
		}
		file = r.get(relayAddress, row.Replay)
	}
	recording := readCrowd(r.internet, file)
	require.Equal(r.t, told.Result, recording.Result)
	return recording
}

// judgeFrames requires that an honest player's seat has had only that player's inputs and commands, each command once and in order.
func (r *groupRun) judgeFrames(recording *replay.Replay) {
	var seated [groupSeats]rollback.Input
	played := map[string][]string{}
	for frame := range recording.Result.Frames {
		closed := recording.GroupFrame(frame)
		for _, join := range closed.Joins {
			seated[join.Player] = 0
			if strings.HasPrefix(join.Name, "person") {
				seated[join.Player] = signature(int(join.Choice[0]), int(join.Choice[1]))
			}
		}
		for seat, input := range closed.Inputs {
			if sticks := input &^ crowdButtons; seated[seat] != 0 && input != rollback.Absent && sticks != 0 {
				require.Equal(r.t, seated[seat], sticks, "frame %d, seat %d", frame, seat)
			}
		}
		for _, command := range closed.Commands {
			if seated[command.Player] != 0 {
				process, _, _ := strings.Cut(string(command.Data), "-")
				played[process] = append(played[process], string(command.Data))
			}
		}
	}
	for _, l := range slices.Concat(r.lives...) {
		own := played[fmt.Sprint(l.seed())]
		delete(played, fmt.Sprint(l.seed()))
		require.True(r.t, len(own) <= len(l.given) && slices.Equal(own, l.given[:len(own)]), "person %d gave %v, and the match has %v", l.who, l.given, own)
	}
	require.Empty(r.t, played, "commands that their seat's player never gave")
}
