package wire

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// maxFeatures is the longest list that a Hello or a Welcome may have.
const maxFeatures = 64

// Feature names an addition to version 1 of the protocol. Each side lists those that it has in its
// Hello or Welcome, and is sent nothing that belongs to one that it has not listed.
type Feature string

// The features.
const (
	// FeatureRules reads NewestRules in a Hello, and Rules in an Offer and a Begin.
	FeatureRules Feature = "rules"
	// FeatureUnsupported reads Unsupported.
	FeatureUnsupported Feature = "unsupported"
	// FeatureEvidence reads WantEvidence, Evidence, Receipt in an Agreed and a Return, and SignSeen in a Began.
	FeatureEvidence Feature = "evidence"
	// FeatureWatchMatch reads Match in an Enter.
	FeatureWatchMatch Feature = "watch_match"
	// FeatureWebRTC reads WebRTCOffer, if it is a relay's, and otherwise WebRTCAnswer.
	FeatureWebRTC Feature = "webrtc"
	// FeatureSnapshots reads Piece, Snapshot in a Begin, DeltaBytes in a Ruling, Reason in a Dismissed, Blocks,
	// and Changes in a State.
	FeatureSnapshots Feature = "snapshots"
	// FeatureGroups reads Group and KindGroup.
	FeatureGroups Feature = "groups"
	// FeaturePacks reads Pack, Fetch, Chunk, Pack in a Room and PackBytes in a Welcome.
	FeaturePacks Feature = "packs"
	// FeatureLounges reads Lounge in an Enter, Lounge, LoungeAction, CauseLounge, Browse and Overview.
	FeatureLounges Feature = "lounges"
	// FeatureFriends reads Contacts, Invite, Friends, and Key in a Chat.
	FeatureFriends Feature = "friends"
	// FeatureModeration reads Report, if it is a relay's, and otherwise Reported and Announcement.
	FeatureModeration Feature = "moderation"
	// FeaturePassword reads Password in a Hello, and CausePassword.
	FeaturePassword Feature = "password"
	// FeatureTournaments reads TournamentRequest, if it is a relay's, and otherwise TournamentAnswer and Bracket.
	FeatureTournaments Feature = "tournaments"
)

// Features is one side's list. It may have names from later releases.
type Features []Feature

// KnownFeatures lists those of this release.
func KnownFeatures() Features {
	return Features{
		FeatureRules, FeatureUnsupported, FeatureEvidence, FeatureWatchMatch, FeatureWebRTC, FeatureSnapshots, FeatureGroups, FeaturePacks, FeatureLounges, FeatureFriends,
		FeatureModeration,
		FeaturePassword,
		FeatureTournaments,
	}
}

// Has reports whether the feature is listed.
func (f Features) Has(feature Feature) bool { return slices.Contains(f, feature) }

// Known returns the listed features that this release has too.
func (f Features) Known() Features {
	return slices.DeleteFunc(KnownFeatures(), func(feature Feature) bool { return !f.Has(feature) })
}

// Rules returns the field of an Offer or a Begin for the side that has these features.
func (f Features) Rules(version int) *int {
	if !f.Has(FeatureRules) {
		return nil
	}
	return &version
}

// Hello opens the stream.
type Hello struct {
	Game string `json:"game"`
	// Rules is the oldest version of the game's rules that the sender plays.
	Rules    int    `json:"rules"`
	Name     string `json:"name,omitempty"`
	Version  string `json:"version,omitempty"`
	Platform string `json:"platform"`
	// SigningKey is for a relay, which passes it to opponents.
	SigningKey []byte   `json:"signing_key,omitempty"`
	Features   Features `json:"features,omitempty"`
	// NewestRules, if it is above Rules, adds every version up to it.
	NewestRules int `json:"newest_rules,omitempty"`
	// Password is for a private relay: see PasswordKey.Proof.
	Password []byte `json:"password,omitempty"`
}

// Versions is a range of rules versions, both ends included.
type Versions struct{ Oldest, Newest int }

// Versions returns those that the sender plays.
func (h *Hello) Versions() Versions {
	if h.NewestRules == 0 {
		return Versions{h.Rules, h.Rules}
	}
	return Versions{h.Rules, max(h.Rules, h.NewestRules)}
}

// Has reports whether the version is in the range.
func (v Versions) Has(version int) bool { return v.Oldest <= version && version <= v.Newest }

// Overlaps reports whether some version is in both ranges.
func (v Versions) Overlaps(other Versions) bool { return v.Has(other.Oldest) || other.Has(v.Oldest) }

func (v Versions) String() string {
	if v.Oldest == v.Newest {
		return strconv.Itoa(v.Oldest)
	}
	return fmt.Sprintf("%d to %d", v.Oldest, v.Newest)
}

// MatchRules returns the version of a match from the Rules of the sender's Offer or Begin.
func (h *Hello) MatchRules(given *int) int {
	if given == nil {
		return h.Rules
	}
	return *given
}

// Difference says why the senders of two hellos cannot play each other, or is empty. Whose names the other.
func (h *Hello) Difference(other *Hello, whose string) string {
	if h.Game != other.Game {
		return fmt.Sprintf("the game differs (yours is %q, %s %q)", h.Game, whose, other.Game)
	}
	ours, theirs := h.Versions(), other.Versions()
	if !h.Features.Has(FeatureRules) || !other.Features.Has(FeatureRules) {
		// A side without the feature compares Rules alone, and refuses any other.
		ours.Newest, theirs.Newest = ours.Oldest, theirs.Oldest
	}
	if !ours.Overlaps(theirs) {
		return fmt.Sprintf("the rules version differs (yours is %v, %s %v); the older side must update", ours, whose, theirs)
	}
	return ""
}

// Unsupported answers a message that a relay does not know, and that has no request number. It needs
// FeatureUnsupported.
type Unsupported struct {
	Name string `json:"name"`
}

// AnswerUnknown returns a relay's answer to a message in which ParseMessage found nothing that it
// knows. A request, which is any message with a request number, is denied, since every release can
// show a denial. Any other message is answered only if its sender has FeatureUnsupported.
func AnswerUnknown(data []byte, sender Features) (answer Message, ok bool) {
	name, request := describeUnknown(data)
	switch {
	case request > 0:
		text := fmt.Sprintf("this relay does not know the request %q; its operator must update it", name)
		return Message{Denied: &Denied{Request: request, Cause: CauseUnsupported, Text: text}}, true
	case name != "" && sender.Has(FeatureUnsupported):
		return Message{Unsupported: &Unsupported{Name: name}}, true
	}
	return Message{}, false
}

func describeUnknown(data []byte) (name string, request int) {
	if len(data) > 0 && data[0] <= lastBinaryTag {
		return fmt.Sprintf("binary %d", data[0]), 0
	}
	if len(data) > maxPlainBytes {
		return "large message", 0
	}
	var fields map[string]json.RawMessage
	if json.Unmarshal(data, &fields) != nil || len(fields) == 0 {
		return "", 0
	}
	name = slices.Min(slices.Collect(maps.Keys(fields)))
	var body struct {
		Request int `json:"request"`
	}
	_ = json.Unmarshal(fields[name], &body) // a body of any other shape has no request number
	return CleanText(name, MaxLabelRunes), body.Request
}
