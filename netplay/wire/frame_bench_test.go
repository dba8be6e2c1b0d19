package wire

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

// sealedSide is a session whose packets go through a Channel, and take three frames to arrive.
type sealedSide struct {
	channel *Channel
	session *rollback.Session
	start   time.Time
	frame   int
	flying  [4][]byte // by frame modulo 4
	opened  []byte

	random     *rand.Rand
	held       rollback.Input
	heldFrames int
}

func newSealedSide(b *testing.B, channel *Channel, seats ...rollback.Peer) *sealedSide {
	b.Helper()
	s := &sealedSide{channel: channel, start: time.Now(), random: rand.New(rand.NewPCG(uint64(seats[0]), 0))}
	game, err := rollback.Flat(&[256]uint32{}, func(cells *[256]uint32, tick *rollback.Tick) {
		cells[tick.Frame&255] += uint32(tick.Inputs[0] ^ tick.Inputs[1]<<1)
	})
	require.NoError(b, err)
	s.session, err = rollback.NewSession(game, rollback.Config{Seats: seats, Delay: 2, Window: 8, Send: s.send})
	require.NoError(b, err)
	return s
}

func (s *sealedSide) send(_ rollback.Peer, packet []byte) {
	s.flying[s.frame&3] = s.channel.Encrypt(s.flying[s.frame&3][:0], InputsKind(1), packet)
}

func (s *sealedSide) read(rollback.Player) rollback.Input {
	if s.heldFrames--; s.heldFrames <= 0 {
		s.held, s.heldFrames = rollback.Input(s.random.IntN(1<<16)), 4+s.random.IntN(9)
	}
	return s.held
}

func (s *sealedSide) play(other *sealedSide) (err error) {
	now := s.start.Add(time.Duration(s.frame) * rollback.DefaultPeriod)
	if slot := &other.flying[(s.frame+1)&3]; len(*slot) > 0 {
		if s.opened, _, err = s.channel.Decrypt(s.opened[:0], *slot); err == nil {
			err = s.session.Receive(now, 1, s.opened)
		}
		*slot = (*slot)[:0]
	}
	s.session.Update(now, s.read)
	s.frame++
	return err
}

// BenchmarkEncryptedFrame is package rollback's BenchmarkFrame/1KiB with each packet encrypted and opened.
// An op is one frame of one side, and one floor.
func BenchmarkEncryptedFrame(b *testing.B) {
	guest, host := connected(b)
	sides := [2]*sealedSide{newSealedSide(b, host, rollback.Local, 1), newSealedSide(b, guest, 1, rollback.Local)}
	const turnOps = 48
	var state, snapshot [1024]byte
	var frames, floors []time.Duration
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N/turnOps + 1 {
		start := time.Now()
		for op := range turnOps {
			if err := sides[op&1].play(sides[1-op&1]); err != nil {
				b.Fatal(err)
			}
		}
		middle := time.Now()
		for range turnOps {
			copy(snapshot[:], state[:])
			state[0] += byte(rollback.Checksum(snapshot[:]))
		}
		frames, floors = append(frames, middle.Sub(start)), append(floors, time.Since(middle))
	}
	require.InDelta(b, sides[0].frame, int(sides[0].session.Frame()), 3+float64(b.N)/100, "the match has stalled")
	slices.Sort(frames)
	slices.Sort(floors)
	frame, floor := float64(frames[len(frames)/2]), float64(floors[len(floors)/2])
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(frame/turnOps, "ns/frame")
	b.ReportMetric(frame/floor, "floors")
}
