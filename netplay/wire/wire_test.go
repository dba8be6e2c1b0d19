package wire

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math/rand/v2"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

func Example() {
	identity, _ := NewIdentity([32]byte{1})
	dialer, _ := NewDialer(identity)
	answerer, _ := Answer(identity, dialer.Init())
	guest, finish, _ := dialer.Complete(answerer.Response())
	host, _ := answerer.Complete(finish)

	datagram := guest.Encrypt(nil, InputsKind(1), []byte("jab"))
	payload, _, err := host.Decrypt(nil, datagram)
	fmt.Println(len(datagram), string(payload), err)
	// Output: 25 jab <nil>
}

// fixedHandshake has no randomness, so that its bytes can be pinned.
func fixedHandshake(tb testing.TB) (*Dialer, *Answerer) {
	tb.Helper()
	fixed := func(fill byte) attempt {
		identity, err := NewIdentity([32]byte{fill})
		require.NoError(tb, err)
		return attempt{identity: identity, ephemeral: [32]byte{1: fill}, id: ID{fill, fill, fill}}
	}
	dialer, answerer := &Dialer{attempt: fixed(0xD1)}, &Answerer{attempt: fixed(0xA2)}
	require.NoError(tb, dialer.prepare())
	answerer.init = dialer.Init()
	var err error
	_, answerer.response, err = answerer.begin()
	require.NoError(tb, err)
	return dialer, answerer
}

func connected(tb testing.TB) (guest, host *Channel) {
	tb.Helper()
	dialer, answerer := fixedHandshake(tb)
	guest, finish, err := dialer.Complete(answerer.Response())
	require.NoError(tb, err)
	host, err = answerer.Complete(finish)
	require.NoError(tb, err)
	return guest, host
}

func TestVersion1BytesArePinned(t *testing.T) {
	dialer, answerer := fixedHandshake(t)
	guest, finish, err := dialer.Complete(answerer.Response())
	require.NoError(t, err)
	guest.Encrypt(nil, KindPing, nil)
	var got strings.Builder
	for _, datagram := range [][]byte{
		dialer.Init(), answerer.Response(), finish, Reject(dialer.Init(), ReasonBusy),
		guest.Encrypt(nil, InputsKind(65), []byte("jab")),
		Ping{Away: true, Sent: time.Millisecond, Answered: time.Second}.Append(nil, KindPong),
		AskForCookie(dialer.Init(), []byte("0123456789abcdef")),
		Probe{WantRelay: true, Path: 2, Sent: 3}.Append(nil),
		fixedSignature(dialer.identity).Append(nil),
		(&Inputs{First: 300, Runs: [][2]uint64{{2, 129}}}).AppendLive(nil, strings.Repeat("ab", 16)),
	} {
		fmt.Fprintln(&got, hex.EncodeToString(datagram))
	}
	assert.Equal(t, golden(t, "v1.hex"), got.String())
}

func fixedSignature(identity Identity) *SignedInputs {
	signed := &SignedInputs{Frames: 2, Digest: new(Digester).Digest([]rollback.Input{1, 2})}
	signed.Sign(identity, "match", 1)
	return signed
}

func TestASignatureHoldsOnlyForItsSignerMatchSideAndInputs(t *testing.T) {
	dialer, answerer := fixedHandshake(t)
	signed, key := fixedSignature(dialer.identity), dialer.identity.SigningKey()
	assert.True(t, signed.Verify(key, "match", 1))
	assert.False(t, signed.Verify(answerer.identity.SigningKey(), "match", 1))
	assert.False(t, signed.Verify(nil, "match", 1))
	assert.False(t, signed.Verify(key, "other", 1))
	assert.False(t, signed.Verify(key, "match", 2))
	signed.Digest = new(Digester).Digest([]rollback.Input{1, 3})
	assert.False(t, signed.Verify(key, "match", 1))
}

func TestADeltaIsSmallAndGivesTheStateBack(t *testing.T) {
	base := make([]byte, 4000)
	for i := range base {
		base[i] = byte(i * i >> 3)
	}
	for _, size := range []int{0, 3000, 4010} {
		state := slices.Concat(base, base)[:size]
		delta := Delta(base, state)
		assert.Less(t, len(delta), 100)
		back, err := unpackWhole(base, delta)
		require.NoError(t, err)
		assert.Equal(t, state, back)
	}
	_, err := unpackWhole(nil, Delta(nil, make([]byte, MaxSnapshotBytes+1)))
	require.ErrorIs(t, err, ErrDamaged)
	_, err = unpackWhole(base, Delta(nil, base)[:20])
	assert.ErrorIs(t, err, ErrDamaged)
}

func unpackWhole(base, delta []byte) ([]byte, error) {
	for unpacker := NewUnpacker(base, delta); ; {
		if state, done, err := unpacker.Continue(); done || err != nil {
			return state, err
		}
	}
}

func TestVersion1MessagesArePinned(t *testing.T) {
	requirePinned(t, "v1.jsonl", []Message{
		{Hello: &Hello{Game: "tug", Rules: 1, Name: "Ada", Version: "v1", Platform: "js/wasm", SigningKey: []byte{1}}},
		{Choice: &Choice{Data: []byte{1}}},
		{Offer: &Offer{Match: 1, Contents: []Content{{"stage", []byte{2}}}, Layout: 1 << 63, State: 4, Period: 5, Frames: 6}},
		{Start: &Start{Match: 1, At: 2, Date: 3}},
		{Sums: &Sums{Match: 1, Desync: 2, First: 3, Checksums: []uint64{4}}},
		{State: &State{Match: 1, Desync: 2, Snapshot: []byte{3}}},
		{Leave: &Leave{Match: 1}},
		{Bye: &Bye{Refusal: "no"}},
		{Candidates: &Candidates{Addresses: []netip.AddrPort{netip.MustParseAddrPort("[2001:db8::1]:2")}, Primed: true}},
		{Resume: &Resume{Match: 1, Inputs: 2, Desyncs: 1}},
		{Enter: &Enter{Request: 1, Code: "a", Watch: true, RTTs: RTTs{"a:1": 2}, Again: true, Side: 1}},
		{Queue: &Queue{Request: 1, Has: []Content{{"a", []byte{1}}}, Needs: []Content{{"b", []byte{2}}}, MaxPing: 3, Blocked: [][]byte{{4}}, RTTs: RTTs{"a:1": 5}, Invitation: []byte{6}}},
		{Pick: &Pick{Choice: []byte{1}, Ready: true}},
		{Reset: &Reset{Pairing: 1}},
		{Return: &Return{Request: 1, Ticket: []byte{2}, Opening: []byte{3}, Fresh: true, Agreed: 300, Ruling: 4}},
		{Appeal: &Appeal{Ruling: 1, Signed: &SignedInputs{Frames: 60, Digest: []byte{2}, Signature: []byte{3}}}},
		{Service: &Service{Self: "a:1", Others: []string{"b:2"}}},
		{Move: &Move{Address: "b:2", Side: 1, Invitation: []byte{2}}},
		{Began: &Began{Match: 1, ID: strings.Repeat("ab", 16), Date: 2, Refereed: true, Opponent: []byte{3}, Ticket: []byte{4}, Uploaded: 5}},
		{Began: &Began{Match: 1, Refusal: "no"}},
		{Agreed: &Agreed{Frames: 300}},
		{Ruling: &Ruling{Number: 1, Frames: 302, Final: true, Base: 300, Delta: []byte{3}, Checksum: 4, Sums: []byte{5}}},
		{Dismissed: &Dismissed{}},
		{Verdict: &Verdict{ID: "m", Kind: VerdictForfeit, End: End{2, 1, 3, 4}, Blame: 2, Reason: "r", Rated: true, Rating: 1510.5, Change: 10.5}},
		{Sum: &Sum{Frames: 60, Checksum: 1, Seen: []byte{2}, Ruling: 3, Repaired: true, Since: 4}},
		{Welcome: &Welcome{Address: netip.MustParseAddrPort("192.0.2.1:2")}},
		{Denied: &Denied{Request: 1, Cause: CauseRoomFull, Text: "full"}},
		{Room: &Room{Request: 1, Code: "A", Queued: true, Side: 2, Pairing: 3, Seats: [2]Seat{{[]byte{4}, "Ada", []byte{5}, true, 6}}, Spectators: 7, Notice: "n"}},
		{Go: &Go{Pairing: 1, Choices: [2][]byte{{2}, {3}}}},
		{Chat: &Chat{From: "Ada", Side: 1, Text: "gg"}},
		{Begin: &Begin{Match: 1, State: 5, Limited: true, Date: 4, ID: strings.Repeat("ab", 16), Opening: []byte{1}, Frames: 2, Past: 3}},
		{End: &End{Outcome: 1, Winner: 2, Frames: 3, Checksum: 4}},
	})
}

func TestInputsAreBinaryAndBounded(t *testing.T) {
	const pinned = "0102ac020304028101"
	message := Message{Inputs: &Inputs{Side: 2, First: 300, Runs: [][2]uint64{{3, 4}, {2, 129}}}}
	data, err := message.Encode()
	require.NoError(t, err)
	assert.Equal(t, pinned, hex.EncodeToString(data))

	parse := func(text string) (Message, error) {
		data, err := hex.DecodeString(text)
		require.NoError(t, err)
		return ParseMessage(data)
	}
	for text, want := range map[string]Message{
		pinned:         message,
		"010000d00f00": {Inputs: &Inputs{Runs: [][2]uint64{{MaxInputsFrames, 0}}}},
		"08ff":         {}, // a later release's
	} {
		got, err := parse(text)
		require.NoError(t, err, text)
		assert.Equal(t, want, got)
	}
	for fault, text := range map[string]string{
		"no side": "01", "no first frame": "0100", "a third side": "010300", "a run with no input": "01000003",
		"a cut number": "0100000381", "an empty run": "0100000004", "too many frames": "010000d00f000101",
		"a length that overflows": "0100000100ffffffffffffffffff0100", "past the longest match": "0100ffffffff0f",
	} {
		_, err := parse(text)
		assert.ErrorIs(t, err, ErrDamaged, fault)
	}
}

func TestAnyFlippedBitFailsAHandshakeMessageAndSparesTheNextTry(t *testing.T) {
	dialer, answerer := fixedHandshake(t)
	flipped := func(datagram []byte, at int) []byte {
		datagram = slices.Clone(datagram)
		datagram[at] ^= 1 << (at % 8)
		return datagram
	}
	for at := range answerer.Response() {
		_, _, err := dialer.Complete(flipped(answerer.Response(), at))
		require.Error(t, err)
	}
	for at := range dialer.Init() {
		if other, err := Answer(answerer.identity, flipped(dialer.Init(), at)); err == nil {
			_, _, err = dialer.Complete(other.Response())
			require.Error(t, err)
		}
	}
	_, finish, err := dialer.Complete(answerer.Response())
	require.NoError(t, err)
	for at := range finish {
		_, err := answerer.Complete(flipped(finish, at))
		require.Error(t, err)
	}
	_, err = answerer.Complete(finish)
	assert.NoError(t, err)
}

func TestChannelOpensEachPacketOnceThroughReorderingAndCounterWraps(t *testing.T) {
	guest, host := connected(t)
	random := rand.New(rand.NewPCG(1, 1))
	for range 150 {
		var batch [][]byte
		for range windowPackets {
			batch = append(batch, guest.Encrypt(nil, KindPing, nil))
		}
		random.Shuffle(len(batch), func(i, j int) { batch[i], batch[j] = batch[j], batch[i] })
		for _, want := range []error{nil, ErrReplayed} {
			for _, datagram := range batch[:64] {
				_, _, err := host.Decrypt(nil, datagram)
				require.ErrorIs(t, err, want)
			}
		}
	}
	assert.InDelta(t, 15.0/16, host.Loss(), 0.001)
}

func TestChannelRefusesOldReflectedAndShortPackets(t *testing.T) {
	guest, host := connected(t)
	old := guest.Encrypt(nil, KindPing, nil)
	overtaken := guest.Encrypt(nil, KindPing, nil)
	guest.sent = windowPackets
	_, newest, err := host.Decrypt(nil, guest.Encrypt(nil, KindPing, nil))
	require.NoError(t, err)
	assert.True(t, newest)
	_, newest, err = host.Decrypt(nil, overtaken)
	require.NoError(t, err)
	assert.False(t, newest)
	_, _, err = host.Decrypt(nil, old)
	require.ErrorIs(t, err, ErrReplayed)

	host.remote = host.local // as if the ids were equal, so that only the keys differ
	_, _, err = host.Decrypt(nil, host.Encrypt(nil, KindPing, nil))
	require.ErrorIs(t, err, ErrDamaged)
	_, _, err = host.Decrypt(nil, old[:5])
	assert.ErrorIs(t, err, ErrDamaged)
}

func TestStreamDeliversMessagesOfAnySizeInOrderThroughLoss(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 1))
		var flying [2][][]byte
		var streams [2]*Stream
		for i := range streams {
			streams[i] = NewStream(MaxMessageBytes, func(payload []byte) {
				if random.IntN(5) > 0 {
					flying[1-i] = append(flying[1-i], slices.Clone(payload))
				}
			})
		}
		var sent, got [][]byte
		for _, size := range []int{0, 1, segmentBytes, MaxMessageBytes, 300} {
			sent = append(sent, bytes.Repeat([]byte{byte(size), 7}, size)[:size])
			require.NoError(t, streams[0].Send(sent[len(sent)-1]))
		}
		require.ErrorIs(t, streams[0].Send(make([]byte, MaxMessageBytes+1)), ErrMessageSize)
		for ; streams[0].Busy(); time.Sleep(StreamTick) {
			streams[0].Tick()
			for i, stream := range streams {
				for _, payload := range flying[i] {
					require.NoError(t, stream.Receive(payload, func(message []byte) { got = append(got, slices.Clone(message)) }))
				}
				flying[i] = nil
			}
		}
		assert.True(t, slices.EqualFunc(sent, got, bytes.Equal))
	})
}

func TestStreamThatIsNotReadFillsUp(t *testing.T) {
	stream := NewStream(MaxMessageBytes, func([]byte) {})
	for range 3 {
		require.NoError(t, stream.Send(make([]byte, MaxMessageBytes)))
	}
	assert.ErrorIs(t, stream.Send(make([]byte, MaxMessageBytes)), ErrBacklog)
}

// FuzzDatagram gives each decoder whatever a stranger, or an opponent who holds the keys, might send.
func FuzzDatagram(f *testing.F) {
	dialer, answerer := fixedHandshake(f)
	guest, host := connected(f)
	f.Add(dialer.Init())
	f.Add(answerer.Response())
	f.Add(guest.Encrypt(nil, KindPing, []byte{0, 1}))
	f.Add([]byte(`{"hello":{"game":"a\u001b","name":"b"},"offer":{"contents":[{"name":"c"}]}}`))
	require.NoError(f, NewStream(MaxMessageBytes, func(payload []byte) { f.Add(slices.Clone(payload)) }).Send([]byte(`{"bye":{}}`)))
	f.Fuzz(func(t *testing.T, data []byte) {
		if other, err := Answer(answerer.identity, data); err == nil {
			require.LessOrEqual(t, len(other.Response()), len(data))
		}
		require.LessOrEqual(t, len(Reject(data, ReasonBusy)), len(data))
		dialer.Rejection(data)
		_, _, _ = dialer.Complete(data)
		_, _ = answerer.Complete(data)
		_, _, _ = host.Decrypt(nil, data)
		_, _ = ParsePing(data, KindPong)
		_, _ = ParseProbe(data)
		parse := func(data []byte) {
			if message, err := ParseMessage(data); err == nil && message.Hello != nil {
				require.NotContains(t, message.Hello.Name+message.Hello.Game, "\x1b")
			}
		}
		parse(data)
		stream := NewStream(MaxMessageBytes, func([]byte) {})
		for payload := range slices.Chunk(data, MaxPayloadBytes) {
			if stream.Receive(payload, parse) != nil {
				break
			}
		}
	})
}

func golden(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}
