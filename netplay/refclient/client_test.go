package refclient

import (
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
)

const matchID = "abababababababababababababababab"

// side is a client and its session, with a Relay that notes what it is told.
type side struct {
	*Client
	said       Status
	posted     []wire.Message
	live       int
	adopted    int
	other      *side
	packets    [][]byte
	arrived    []wire.SignedInputs
	neverSigns bool
}

func (s *side) Status() Status        { return s.said }
func (s *side) SendLive([]byte)       { s.live++ }
func (s *side) SetAdopted(ruling int) { s.adopted = ruling }
func (s *side) Close()                {}
func (s *side) Post(_ *wire.Began, message wire.Message) bool {
	s.posted = append(s.posted, message)
	return true
}

func (s *side) uploaded() (inputs []rollback.Input) {
	for _, message := range s.posted {
		if message.Inputs != nil {
			inputs = message.Inputs.Extend(inputs)
		}
	}
	return inputs
}

func (s *side) appeals() (appeals []*wire.Appeal) {
	for _, message := range s.posted {
		if message.Appeal != nil {
			appeals = append(appeals, message.Appeal)
		}
	}
	return appeals
}

// match is two sides with a perfect link between them. Player 0 always presses 1, and player 1 presses 2.
type match struct {
	t     *testing.T
	now   time.Duration
	sides [2]*side
}

func newMatch(t *testing.T) *match {
	t.Helper()
	m := &match{t: t, sides: [2]*side{{}, {}}}
	var identities [2]wire.Identity
	for i := range identities {
		identities[i], _ = wire.NewIdentity([32]byte{byte(i)})
	}
	for i, s := range m.sides {
		game, err := rollback.Flat(new(uint64), func(sum *uint64, tick *rollback.Tick) { *sum += uint64(tick.Inputs[0] + tick.Inputs[1]) })
		require.NoError(t, err)
		s.other = m.sides[1-i]
		s.said.Began = &wire.Began{ID: matchID, Refereed: true, Opponent: identities[1-i].SigningKey()}
		s.Client = New(Config{
			Relay: s, Began: s.said.Began, Game: game, Player: rollback.Player(i), Identity: identities[i], Period: rollback.DefaultPeriod,
			SendSignature: func(payload []byte) {
				if signature, err := wire.ParseSignedInputs(payload); err == nil && !s.neverSigns {
					s.other.arrived = append(s.other.arrived, signature)
				}
			},
		})
		seats := []rollback.Peer{1, 1}
		seats[i] = rollback.Local
		session, err := rollback.NewSession(s.Game(nil), rollback.Config{
			Seats: seats, Window: 8,
			Send:    func(_ rollback.Peer, packet []byte) { s.other.packets = append(s.other.packets, slices.Clone(packet)) },
			Record:  func(frame rollback.Frame, _ []rollback.Input, checksum uint64) { s.Settle(frame+1, checksum) },
			Journal: func(_ rollback.Frame, _ rollback.Player, input rollback.Input) { s.AddInput(input) },
		})
		require.NoError(t, err)
		s.Start(session, 0)
	}
	return m
}

func (m *match) play(frames int) {
	for range frames {
		m.now += rollback.DefaultPeriod
		at := time.Unix(0, 0).Add(m.now)
		for _, s := range m.sides {
			s.Poll(m.now)
			require.NoError(m.t, s.AdoptRuling())
			s.SupplyInputs()
			for _, packet := range s.packets {
				_ = s.session.Receive(at, 1, packet) // after a ruling they are dropped
			}
			events := s.session.Update(at, func(player rollback.Player) rollback.Input { return rollback.Input(player + 1) })
			s.Report(m.now, events, s.arrived, m.now)
			s.packets, s.arrived = nil, nil
		}
	}
}

// rulingAfter60 is the referee's state had the opponent pressed 5 throughout.
func rulingAfter60(s *side) *wire.Ruling {
	state := binary.LittleEndian.AppendUint64(nil, 60*(1+5))
	s.said.OpponentInputs = slices.Repeat([]rollback.Input{5}, 200)
	return &wire.Ruling{Number: 1, Frames: 60, Delta: wire.Delta(s.history.firstState, state), Checksum: rollback.Checksum(state), Sums: make([]byte, 8)}
}

func TestAChecksumFollowsTheInputsThatLedToIt(t *testing.T) {
	m := newMatch(t)
	m.play(400)
	var inputs []rollback.Input
	var sums []int32
	for _, message := range m.sides[0].posted {
		if message.Inputs != nil {
			inputs = message.Inputs.Extend(inputs)
		} else if assert.NotNil(t, message.Sum, "an honest opponent causes no appeal") {
			assert.GreaterOrEqual(t, len(inputs), int(message.Sum.Frames))
			sums = append(sums, message.Sum.Frames)
		}
	}
	assert.Equal(t, []int32{60, 120, 180, 240, 300, 360}, sums)
}

func TestAnOpponentWhoDoesNotSignIsAppealedOnceToEachRelay(t *testing.T) {
	m := newMatch(t)
	s := m.sides[0]
	s.other.neverSigns = true
	m.play(overdueFrames - 10)
	assert.Empty(t, s.appeals())
	m.play(100)
	assert.Len(t, s.appeals(), 1)
	assert.Equal(t, "Asking the referee to repair the match", s.Notice(m.now, true, 0))

	s.posted, s.said.Began = nil, &wire.Began{ID: matchID, Refereed: true}
	m.play(1)
	assert.Len(t, s.appeals(), 1)
	assert.Len(t, s.uploaded(), s.Inputs(), "the new relay has none of our inputs")
}

func TestARulingIsAnsweredWithTheSignatureThatItContradicts(t *testing.T) {
	m := newMatch(t)
	s := m.sides[0]
	m.play(150)
	s.said.Ruling = rulingAfter60(s)
	m.play(5)
	require.Len(t, s.appeals(), 1)
	proof := s.appeals()[0].Signed
	require.NotNil(t, proof)
	assert.Equal(t, int32(60), proof.Frames)
	assert.True(t, proof.Verify(s.said.Began.Opponent, matchID, 2))
	assert.Equal(t, 1, s.adopted)
	assert.Positive(t, s.live)
}

func TestOnlyARulingThatPutsSomethingRightIsCalledARepair(t *testing.T) {
	const repaired = "The referee has repaired the match"
	for name, c := range map[string]struct {
		change func(*side)
		notice string
	}{
		"the opponent's request": {func(*side) {}, ""},
		"our request":            {(*side).AskForState, ""},
		"our appeal":             {(*side).Appeal, repaired},
		"another checksum":       {func(s *side) { s.said.Ruling.Sums[0]++ }, repaired},
		"another input":          {func(s *side) { s.said.OpponentInputs[30]++ }, repaired},
	} {
		m := newMatch(t)
		s := m.sides[0]
		m.play(100)
		inputs := slices.Clone(s.history.seen[:60])
		var total uint64
		for frame, input := range inputs {
			total += uint64(input + s.uploader.inputs[frame])
		}
		state := binary.LittleEndian.AppendUint64(nil, total)
		s.said.OpponentInputs = inputs
		s.said.Ruling = &wire.Ruling{
			Number: 1, Frames: 60, Delta: wire.Delta(s.history.firstState, state), Checksum: rollback.Checksum(state),
			Sums: binary.LittleEndian.AppendUint64(nil, rollback.Checksum(state)),
		}
		c.change(s)
		m.play(1)
		require.Equal(t, 1, s.adopted, name)
		assert.Equal(t, c.notice, s.Notice(m.now, true, 0), name)
	}
}

func TestADamagedRulingIsAnError(t *testing.T) {
	for name, damage := range map[string]func(*wire.Ruling){
		"checksum": func(r *wire.Ruling) { r.Checksum++ },
		"delta":    func(r *wire.Ruling) { r.Delta = []byte{0xff} },
		"sums":     func(r *wire.Ruling) { r.Sums = nil },
		"base":     func(r *wire.Ruling) { r.Base = 7 },
	} {
		m := newMatch(t)
		s := m.sides[0]
		m.play(100)
		s.said.Ruling = rulingAfter60(s)
		damage(s.said.Ruling)
		s.Poll(m.now)
		assert.ErrorContains(t, s.AdoptRuling(), "unusable", name)
	}
}

func TestAReplayNamesOnlyAWinnerWhomTheSimulationGives(t *testing.T) {
	ours := rollback.Result{Outcome: rollback.OutcomeDisconnected, Winner: rollback.NoPlayer, Frames: 90}
	result, recorded := applyVerdict(ours, rollback.Result{Outcome: rollback.OutcomeFinished, Winner: 1, Frames: 100})
	assert.Equal(t, rollback.Result{Outcome: rollback.OutcomeDisconnected, Winner: 1, Frames: 90}, result)
	assert.Equal(t, ours, recorded)
}
