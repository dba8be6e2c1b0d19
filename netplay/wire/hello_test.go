package wire

import (
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/rollback"
)

// requirePinned checks that the messages encode to the lines of a golden file, and parse back as they were.
func requirePinned(t *testing.T, file string, messages []Message) {
	t.Helper()
	var got strings.Builder
	for _, message := range messages {
		data, err := message.Encode()
		require.NoError(t, err)
		parsed, err := ParseMessage(data)
		require.NoError(t, err)
		assert.Equal(t, message, parsed)
		fmt.Fprintf(&got, "%s\n", data)
	}
	assert.Equal(t, golden(t, file), got.String())
}

func TestTheMessagesOfEachFeatureArePinned(t *testing.T) {
	both := Features{FeatureRules, FeatureUnsupported}
	requirePinned(t, "v1-rules-unsupported.jsonl", []Message{
		{Hello: &Hello{Game: "tug", Rules: 1, Features: both, NewestRules: 2}},
		{Welcome: &Welcome{Features: both}},
		{Offer: &Offer{Match: 1, Rules: new(2)}},
		{Begin: &Begin{Match: 1, Opening: []byte{1}, Rules: new(0)}},
		{Denied: &Denied{Request: 1, Cause: CauseUnsupported, Text: "no"}},
		{Unsupported: &Unsupported{Name: "wave"}},
	})
}

func TestASignatureOnWhatWasSeenIsPinnedAndCannotBeTakenApart(t *testing.T) {
	identity, err := NewIdentity([32]byte{1})
	require.NoError(t, err)
	signed := SignedInputs{Frames: 62, Digest: new(Digester).Digest([]rollback.Input{1}), Seen: new(Digester).Digest([]rollback.Input{2})}
	signed.Sign(identity, "match", 1)
	require.True(t, signed.Verify(identity.SigningKey(), "match", 1))
	requirePinned(t, "v1-seen.jsonl", []Message{
		{Began: &Began{ID: strings.Repeat("ab", 16), SignSeen: true}},
		{Evidence: &Evidence{Signed: []SignedInputs{signed}}},
		{Appeal: &Appeal{Ruling: 1, Signed: &signed}},
	})

	both := slices.Concat(signed.Digest, signed.Seen)
	for _, parts := range [][2][]byte{{signed.Digest, nil}, {both, nil}, {both[:31], both[31:]}} {
		changed := signed
		changed.Digest, changed.Seen = parts[0], parts[1]
		assert.False(t, changed.Verify(identity.SigningKey(), "match", 1))
	}
}

func TestSnapshotsArePinned(t *testing.T) {
	requirePinned(t, "v1-snapshots.jsonl", []Message{
		{Begin: &Begin{Snapshot: &Snapshot{Frames: 1, Checksum: 2, DeltaBytes: 3}}},
		{Ruling: &Ruling{Number: 1, DeltaBytes: 3}},
		{Dismissed: &Dismissed{Reason: "large"}},
		{Blocks: &Blocks{Match: 1, Desync: 2, Bytes: 3, FromStart: []byte{4}, FromEnd: []byte{5}}},
		{State: &State{Match: 1, Desync: 2, Changes: &Changes{Bytes: 3, SharedEnd: 1, Differing: []byte{1}, Data: []byte{6}}}},
	})
	piece, err := ParseMessage([]byte{2, 7, 8})
	require.NoError(t, err)
	assert.Equal(t, Message{Piece: &Piece{Data: []byte{7, 8}}}, piece)
	for _, message := range []string{`{"ruling":{"delta_bytes":-1}}`, `{"begin":{"snapshot":{"frames":2000000,"delta_bytes":1}}}`, `{"state":{"changes":{"bytes":70000000}}}`} {
		_, err := ParseMessage([]byte(message))
		assert.ErrorIs(t, err, ErrDamaged, message)
	}
}

func TestEvidenceIsPinned(t *testing.T) {
	evidence := &Evidence{Number: 1, Signed: []SignedInputs{{Frames: 3, Digest: []byte{4}, Signature: []byte{5}}}}
	evidence.SetInputs([]rollback.Input{9, 7, 7}, 1)
	requirePinned(t, "v1-evidence.jsonl", []Message{
		{WantEvidence: &WantEvidence{Number: 1, From: 2}}, {Evidence: evidence},
		{Agreed: &Agreed{Frames: 300, Receipt: []byte{6}}}, {Return: &Return{Receipt: []byte{6}}},
	})
}

func TestTheFieldsThatTheFirstSamplesLackArePinned(t *testing.T) {
	var got strings.Builder
	for _, message := range []Message{{Leave: &Leave{Match: 1, Last: []byte{2}}}, {Ruling: &Ruling{Winner: 2}}} {
		data, err := message.Encode()
		require.NoError(t, err)
		fmt.Fprintf(&got, "%s\n", data)
	}
	assert.Equal(t, golden(t, "v1-more.jsonl"), got.String())
}

// A field that no sample has could be renamed unnoticed.
func TestEveryFieldOfEveryMessageIsInASample(t *testing.T) {
	files, err := filepath.Glob("testdata/*.jsonl")
	require.NoError(t, err)
	var samples []string
	for _, file := range files {
		samples = slices.AppendSeq(samples, strings.Lines(golden(t, filepath.Base(file))))
	}
	for message := range reflect.TypeFor[Message]().Fields() {
		name := jsonName(message)
		for _, field := range jsonNames(message.Type) {
			assert.True(t, slices.ContainsFunc(samples, func(sample string) bool {
				return strings.HasPrefix(sample, `{"`+name+`":`) && strings.Contains(sample[len(name)+3:], `"`+field+`":`)
			}), "%s.%s", name, field)
		}
	}
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func jsonNames(t reflect.Type) (names []string) {
	switch t.Kind() {
	case reflect.Pointer, reflect.Slice, reflect.Array:
		return jsonNames(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if name := jsonName(field); name != "" {
				names = append(append(names, name), jsonNames(field.Type)...)
			}
		}
	}
	return names
}

func TestHellosMeetOnlyIfBothSidesWouldAgreeToIt(t *testing.T) {
	released := func(rules int) *Hello { return &Hello{Rules: rules} }
	plays := func(oldest, newest int) *Hello {
		return &Hello{Rules: oldest, NewestRules: newest, Features: KnownFeatures()}
	}
	for _, c := range []struct {
		a, b *Hello
		meet bool
	}{
		{released(1), released(1), true}, {released(1), released(2), false},
		{released(1), plays(1, 3), true}, {released(2), plays(1, 3), false},
		{plays(1, 2), plays(2, 4), true}, {plays(1, 4), plays(2, 0), true}, {plays(1, 2), plays(3, 4), false},
	} {
		assert.Equal(t, c.meet, c.a.Difference(c.b, "theirs") == "", "%v and %v", c.a, c.b)
		assert.Equal(t, c.meet, c.b.Difference(c.a, "theirs") == "", "%v and %v", c.b, c.a)
	}
	assert.Contains(t, plays(1, 2).Difference(plays(3, 0), "theirs"), "yours is 1 to 2, theirs 3")
}

func TestWatchingAMatchByItsIDIsPinned(t *testing.T) {
	requirePinned(t, "v1-watch-match.jsonl", []Message{{Enter: &Enter{Request: 3, Watch: true, Match: "00112233445566778899aabbccddeeff"}}})
	_, err := ParseMessage([]byte(`{"enter":{"request":3,"match":"ab"}}`))
	assert.ErrorIs(t, err, ErrDamaged)
}

func TestABeganIsARefusalOrAWholeMatch(t *testing.T) {
	for _, fields := range []string{`"refusal":"no","id":"ab"`, `"refusal":"no","id":"` + strings.Repeat("ab", 16) + `"`, `"id":"ab"`, `"match":1`} {
		_, err := ParseMessage([]byte(`{"began":{` + fields + `}}`))
		assert.ErrorIs(t, err, ErrDamaged, fields)
	}
}
