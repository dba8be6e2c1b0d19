package groupclient

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

type fakeLink struct {
	now    time.Duration
	posted []*wire.Group
}

func (l *fakeLink) Now() time.Duration        { return l.now }
func (l *fakeLink) Post(message wire.Message) { l.posted = append(l.posted, message.Group) }
func (*fakeLink) Send(wire.Kind, []byte)      {}
func (*fakeLink) Wake()                       {}

func (l *fakeLink) take() []*wire.Group {
	posted := l.posted
	l.posted = nil
	return posted
}

// connect gives the member a new connection, on which the match has that many blocks.
func connect(tb testing.TB, m *Member, tag byte, blocks int, epochs ...wire.Epoch) {
	tb.Helper()
	m.Enter(1, nil)
	require.NoError(tb, m.Handle(&wire.Group{Opening: &wire.GroupOpening{ID: strings.Repeat("ab", 16), Terms: wire.GroupTerms{Seats: 3, Period: time.Second / 60}}}))
	require.NoError(tb, m.Handle(&wire.Group{Began: &wire.GroupBegan{Tag: tag, Seats: []rollback.Player{1}, Epochs: epochs, Blocks: blocks, Digest: make([]byte, 32)}}))
}

func newMember(tb testing.TB) (*Member, *fakeLink) {
	tb.Helper()
	link := &fakeLink{}
	m := New(link, wire.GroupEnter{Names: []string{"Ada"}})
	connect(tb, m, 1, 0, wire.Epoch{ID: 1})
	link.take()
	return m, link
}

// closedFrames have their own numbers as inputs.
func closedFrames(first, count int) (frames []rollback.GroupFrame) {
	for frame := range count {
		frames = append(frames, rollback.GroupFrame{Inputs: []rollback.Input{0, rollback.Input(first + frame), 0}})
	}
	return frames
}

func receive(t *testing.T, m *Member, first int, frames []rollback.GroupFrame) {
	t.Helper()
	head := wire.GroupFrames{Tag: m.began.Tag, First: rollback.Frame(first)}
	require.NoError(t, m.Receive(framecodec.Append(head.AppendHead(nil), frames), true))
}

func TestFramesComeInAnyOrderAndALongGapIsAskedForInBlocks(t *testing.T) {
	m, link := newMember(t)
	receive(t, m, 5, closedFrames(5, 3))
	assert.Equal(t, byte(5), m.frames.missing())
	receive(t, m, 0, closedFrames(0, 6))
	frames, err := m.Frames(2)
	require.NoError(t, err)
	assert.Equal(t, closedFrames(2, 6), frames)
	assert.Empty(t, link.take())

	receive(t, m, 300, closedFrames(300, 1))
	assert.Equal(t, []*wire.Group{{Want: &wire.GroupWant{To: 5, Bytes: urgentBytes}}}, link.take())
}

func TestACommandThatWasPlayedDuringABreakIsNotSentAgain(t *testing.T) {
	m, link := newMember(t)
	require.NoError(t, m.Command(0, []byte("played")))
	require.NoError(t, m.Command(0, []byte("lost")))
	connect(t, m, 2, 1, wire.Epoch{ID: 1})
	link.take()
	block := closedFrames(0, wire.BlockFrames)
	block[9].Commands = []rollback.Command{{Player: 0, Data: []byte("lost")}, {Player: 1, Data: []byte("played")}}
	require.NoError(t, m.Handle(&wire.Group{Blocks: &wire.GroupBlocks{Digest: make([]byte, 32), Data: [][]byte{framecodec.Append(nil, block)}, Sums: make([]byte, 8)}}))
	assert.Equal(t, []*wire.Group{{Command: &wire.GroupCommand{Tag: 2, Seat: 1, Data: []byte("lost")}}}, link.take())
}

func TestTwoRunsShareTheBlocksBeforeTheFirstResumptionThatOnlyOneHad(t *testing.T) {
	a, b, c, d := wire.Epoch{ID: 1}, wire.Epoch{ID: 2, Blocks: 5}, wire.Epoch{ID: 3, Blocks: 6}, wire.Epoch{ID: 4, Blocks: 9}
	assert.Equal(t, 5, sharedBlocks([]wire.Epoch{a}, []wire.Epoch{a, b, d}))
	assert.Equal(t, 5, sharedBlocks([]wire.Epoch{a, b}, []wire.Epoch{a, c}))
	assert.Equal(t, 9, sharedBlocks([]wire.Epoch{a, b}, []wire.Epoch{b, d}))
	assert.Equal(t, 0, sharedBlocks([]wire.Epoch{a}, []wire.Epoch{d}))
}

func TestAGameThatAsksOnEveryFrameSendsFewMessages(t *testing.T) {
	m, link := newMember(t)
	for ; link.now < time.Second; link.now += 10 * time.Millisecond {
		m.Pause(true)
		m.SetReady([][]byte{{1}})
	}
	assert.Len(t, link.take(), 3)
}

// FuzzRelay gives a member each line as a message, or else as a packet.
func FuzzRelay(f *testing.F) {
	samples, err := os.ReadFile("../../wire/testdata/v1-groups.jsonl")
	require.NoError(f, err)
	for line := range bytes.Lines(samples) {
		f.Add(append([]byte("\x01\x00\x01\x00\x09\x00\x00\x00\x0e\x01\x01\x01\x00\n"), line...))
	}
	f.Fuzz(func(t *testing.T, lines []byte) {
		m, link := newMember(t)
		require.NoError(t, m.Command(0, nil))
		for line := range bytes.SplitSeq(lines, []byte("\n")) {
			link.now += 100 * time.Millisecond
			if message, err := wire.ParseMessage(line); err != nil || message.Group == nil {
				_ = m.Receive(line, true) // most are refused
			} else if m.Handle(message.Group) != nil {
				return
			}
			m.Tick()
			status := m.Status()
			frames, _ := m.Frames(max(status.Newest-1, 0))
			for _, frame := range frames {
				require.Len(t, frame.Inputs, status.Opening.Terms.Seats)
			}
			m.Recording()
		}
	})
}
