package netplay

import (
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/backstep/backstep/netplay/wire"
)

// PackOffer describes a pack: a file of the game's own making, which a player in a room would send to an opponent
// who lacks some of its Contents. All of it is that player's word. Its text is safe to print.
type PackOffer struct {
	Name  string
	Bytes int
	// Hash is the file's SHA-256.
	Hash     [32]byte
	Contents []Content
}

// MaxPackBytes is the size of the largest pack that the relay passes on. It is 0 if the relay is too old for that,
// or its operator has switched it off.
func (r *Relay) MaxPackBytes() int { return r.client.MaxPackBytes() }

// OfferPack lets our opponents in rooms with a code fetch data, which must not change afterwards. It replaces any
// earlier offer, and with no data withdraws it. Call it before the Choose that needs the contents.
func (r *Relay) OfferPack(name string, data []byte, contents []Content) error {
	if len(data) == 0 {
		r.client.OfferPack(nil, nil)
		return nil
	}
	if len(data) > wire.MaxPackBytes || len(contents) > wire.MaxContents {
		return fmt.Errorf("netplay: a pack has up to %d MiB and %d contents", wire.MaxPackBytes>>20, wire.MaxContents)
	}
	hash := sha256.Sum256(data)
	r.client.OfferPack(&wire.Pack{Name: wire.CleanText(name, wire.MaxNameRunes), Hash: hash[:], Bytes: len(data), Contents: toWire(contents)}, data)
	return nil
}

// OpponentPack returns what the opponent offers, if anything.
func (r *Relay) OpponentPack() (offer PackOffer, offered bool) {
	room, _ := r.client.Room()
	if room == nil || room.Pack == nil || len(room.Pack.Hash) == 0 {
		return offer, false
	}
	return PackOffer{Name: room.Pack.Name, Bytes: room.Pack.Bytes, Hash: [32]byte(room.Pack.Hash), Contents: fromWire(room.Pack.Contents)}, true
}

// FetchPack downloads the opponent's pack through the relay, and checks it against the offer's hash. The bytes are
// still a stranger's. It calls progress, unless nil, with the number that have come so far.
//
// It fails if the opponent leaves or offers another, or if nothing comes for 33 s. Nothing comes during a match.
func (r *Relay) FetchPack(ctx context.Context, offer PackOffer, progress func(bytes int)) ([]byte, error) {
	if progress == nil {
		progress = func(int) {}
	}
	return r.client.FetchPack(ctx, &wire.Pack{Hash: offer.Hash[:], Bytes: offer.Bytes}, progress)
}
