package wire

const (
	// AgreedFrames is the spacing of Agreed.
	AgreedFrames = 5 * SumFrames
	// MaxRulings is far more than a match can have.
	MaxRulings = 1 << 10

	maxTicketBytes  = 4 << 10
	maxReceiptBytes = 512
)

// Began tells a player that the relay has their match: after both players' Begins, and after a Return.
type Began struct {
	// Match is the Begin's number. With a Refusal there is no match, and nothing else is set.
	Match   int    `json:"match"`
	Refusal string `json:"refusal,omitempty"`
	ID      string `json:"id,omitempty"`
	// Date is for the replay, in seconds since 1970.
	Date     int64 `json:"date,omitempty"`
	Refereed bool  `json:"refereed,omitempty"`
	// Opponent is the key that their signatures are checked with.
	Opponent []byte `json:"opponent,omitempty"`
	// Ticket means something only to the relays that share this one's key.
	Ticket []byte `json:"ticket,omitempty"`
	// Uploaded is how many of the player's inputs the relay has.
	Uploaded int32 `json:"uploaded,omitempty"`
	// SignSeen says that signatures in this match must have SignedInputs.Seen. It is set if both players
	// have FeatureEvidence.
	SignSeen bool `json:"sign_seen,omitempty"`
}

// Valid reports whether the message is either a refusal or a match with a well-formed id.
func (b *Began) Valid() bool {
	if b.Refusal != "" {
		return b.ID == ""
	}
	return IsMatchID(b.ID) && len(b.Ticket) <= maxTicketBytes && b.Uploaded >= 0
}

// Return asks for a seat in a match again, after the player or the relay has started anew. It is
// answered with a Began and a Room, or with a Denied, which may follow a Verdict.
type Return struct {
	Request int    `json:"request"`
	Ticket  []byte `json:"ticket"`
	Opening []byte `json:"opening"`
	// Fresh says that the player has lost the opponent's inputs.
	Fresh bool `json:"fresh,omitempty"`
	// Agreed and Ruling are the last of each that the player has taken.
	Agreed int32 `json:"agreed,omitempty"`
	Ruling int   `json:"ruling,omitempty"`
	// Receipt is the last that an Agreed had.
	Receipt []byte `json:"receipt,omitempty"`
}

// Agreed says that the referee has the player's state after that many frames.
type Agreed struct {
	Frames int32 `json:"frames"`
	// Receipt tells the relays that share this one's key which inputs the opponent had uploaded by then.
	Receipt []byte `json:"receipt,omitempty"`
}

// Appeal asks the referee for a Ruling or, with the number of one, answers it.
type Appeal struct {
	Ruling int `json:"ruling,omitempty"`
	// Signed is the opponent's, and covers inputs that the relay has otherwise.
	Signed *SignedInputs `json:"seal,omitempty"`
}

// Ruling has a player adopt the referee's state, and take inputs from the relay alone.
type Ruling struct {
	// Number rises with each ruling to this player.
	Number int   `json:"number"`
	Frames int32 `json:"frames"`
	// Final says that the match ends there, and Winner is then the simulation's: a side, or 0.
	Final  bool `json:"final,omitempty"`
	Winner int  `json:"winner,omitempty"`
	// Delta gives the state after Frames from the one after Base, which is 0 or the last Agreed.
	Base     int32  `json:"base"`
	Delta    []byte `json:"delta"`
	Checksum uint64 `json:"checksum,string"`
	// DeltaBytes, unless 0, says that Delta follows in pieces. It needs FeatureSnapshots.
	DeltaBytes int `json:"delta_bytes,omitempty"`
	// Sums has 8 bytes for each multiple of SumFrames after Base, for the player's replay.
	Sums []byte `json:"sums,omitempty"`
}

// Dismissed says that the referee has failed. The match goes on without one.
type Dismissed struct {
	// Reason needs FeatureSnapshots.
	Reason string `json:"reason,omitempty"`
}

// The kinds of Verdict.
const (
	VerdictValid      = "valid"
	VerdictForfeit    = "forfeit"
	VerdictDesync     = "desync"
	VerdictUnverified = "unverified"
)

// ResultOpenText starts the text of a Denied that ends a match without a verdict. The cause follows it.
const ResultOpenText = "the result is still open: "

// Verdict is the relay's last word on a match.
type Verdict struct {
	ID   string `json:"id"`
	Kind string `json:"kind"`
	End  End    `json:"end"`
	// Blame is a side, or 0.
	Blame  int    `json:"blame,omitempty"`
	Reason string `json:"reason,omitempty"`
	// Rating is the receiver's afterwards.
	Rated  bool    `json:"rated,omitempty"`
	Rating float64 `json:"rating,omitempty"`
	Change float64 `json:"change,omitempty"`
}
