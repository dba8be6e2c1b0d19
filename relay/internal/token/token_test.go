package token_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/relay/internal/referee"
	"github.com/backstep/backstep/relay/internal/token"
)

var ann, stranger, start = [32]byte{1}, [32]byte{2}, time.Unix(1000, 0)

func signer(t *testing.T, key byte) *token.Signer {
	t.Helper()
	s, err := token.NewSigner([32]byte{key})
	require.NoError(t, err)
	return s
}

func TestATicketHoldsOnlyForItsRelayPlayerOpeningAndLife(t *testing.T) {
	ticket := signer(t, 1).SignTicket(referee.Terms{ID: "m", Date: start.Unix(), Players: [2]referee.Identity{{}, {Key: ann[:]}}}, []byte("opening"))
	accepts := func(relay byte, after time.Duration, ticket []byte, opening string, key [32]byte) bool {
		_, ok := signer(t, relay).ReadTicket(start.Add(after), ticket, []byte(opening), key)
		return ok
	}
	assert.True(t, accepts(1, 6*time.Hour, ticket, "opening", ann))
	assert.False(t, accepts(2, 0, ticket, "opening", ann))
	assert.False(t, accepts(1, 8*time.Hour, ticket, "opening", ann))
	assert.False(t, accepts(1, 0, ticket, "another", ann))
	assert.False(t, accepts(1, 0, ticket, "opening", stranger))
	assert.False(t, accepts(1, 0, append(ticket, ' '), "opening", ann))
	assert.False(t, accepts(1, 0, ticket[:5], "opening", ann))
}

func TestAnInvitationHoldsBrieflyForItsPlayerAndIsNoTicket(t *testing.T) {
	s := signer(t, 1)
	signed := s.SignInvitation(token.Invitation{Key: ann[:], Sent: start})
	accepts := func(after time.Duration, key [32]byte) bool {
		_, ok := s.ReadInvitation(start.Add(after), signed, key)
		return ok
	}
	assert.Equal(t, []bool{true, false, false}, []bool{accepts(time.Second, ann), accepts(time.Minute, ann), accepts(0, stranger)})
	_, ok := s.ReadTicket(start, signed, nil, ann)
	assert.False(t, ok)
}

func TestAReceiptOfVersion1IsRead(t *testing.T) {
	signer, err := token.NewSigner([32]byte{1})
	require.NoError(t, err)
	golden, err := os.ReadFile("testdata/v1.receipt")
	require.NoError(t, err)
	receipt, ok := signer.ReadReceipt(golden)
	require.True(t, ok)
	assert.Equal(t, referee.Receipt{ID: "ab", Side: 2, Frames: 300, Digest: []byte{7}}, receipt)
	_, ok = signer.ReadReceipt(signer.SignTicket(referee.Terms{ID: "ab"}, nil))
	assert.False(t, ok, "a ticket is not a receipt")
}

func TestAGroupsTicketAndCheckpointOfVersion1AreRead(t *testing.T) {
	signer, err := token.NewSigner([32]byte{1})
	require.NoError(t, err)
	issued, terms := time.Unix(1000, 0), &wire.GroupTerms{Rules: 1, Seats: 2, Period: 10 * time.Millisecond, Buttons: 3, MaxLoad: 4, Setup: []byte{5}}
	want := token.GroupTicket{
		ID: "ab", Date: 900, Code: "A", Game: "boat", Queued: true, Relay: "a:1", First: wire.GroupOpened{Layout: 6, State: 7},
		Epochs: []wire.Epoch{{ID: 8}}, Terms: token.TermsDigest(terms), Issued: 1000,
	}
	golden, err := os.ReadFile("testdata/v1.group-ticket")
	require.NoError(t, err)
	ticket, ok := signer.ReadGroupTicket(issued, golden, terms)
	require.True(t, ok)
	assert.Equal(t, want, ticket)
	_, ok = signer.ReadGroupTicket(issued, golden, &wire.GroupTerms{Seats: 16})
	assert.False(t, ok, "with other terms")
	_, ok = signer.ReadGroupTicket(issued.Add(24*time.Hour), golden, terms)
	assert.False(t, ok, "a day later")

	owner := signer.Owner("ab", [32]byte{2})
	golden, err = os.ReadFile("testdata/v1.checkpoint")
	require.NoError(t, err)
	checkpoint, ok := signer.ReadCheckpoint(golden, &ticket)
	require.True(t, ok)
	assert.Equal(t, token.Checkpoint{ID: "ab", Epoch: 8, Blocks: 9, Bytes: 10, Digest: []byte{11}, Owners: owner[:]}, checkpoint)
	ticket.Epochs = append(ticket.Epochs, wire.Epoch{ID: 12})
	_, ok = signer.ReadCheckpoint(golden, &ticket)
	assert.False(t, ok, "with the ticket of another epoch")
}
