package online

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/backstep/backstep/game/duel"
	"github.com/backstep/backstep/game/pack"
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// maxUnattendedPacks keeps an opponent from filling the disk of a player who is never asked.
const maxUnattendedPacks = 3

// sharing is a flow's part in passing packs between the players of a room.
type sharing struct {
	// offeredFor is what our present offer was made for.
	offeredFor struct {
		roster *roster.Roster
		choice duel.Choice
	}
	offering bool
	// zipped are the packs in zip, which the next choice is likely to need too.
	zipped pack.Stack
	zip    []byte

	// checked is the opponent's last offer, and lacking whether the roster checkedWith lacked its contents.
	checked     []netplay.Content
	checkedWith *roster.Roster
	lacking     bool

	// lackedAtStart is what we lacked when the last match was offered. The opponent may be gone once it is refused.
	lackedAtStart *netplay.PackOffer

	download  *download // nil unless one runs
	downloads int
}

type download struct {
	offer  netplay.PackOffer
	bytes  atomic.Int64
	cancel context.CancelFunc
	// done gives a function for Update to run.
	done chan func()
}

// offerPack offers the opponent the packs that our choice needs.
func (f *Flow) offerPack() {
	s := &f.sharing
	if f.relay == nil || f.Mode != Room || f.relay.MaxPackBytes() == 0 || s.offeredFor.roster == f.Roster && s.offeredFor.choice == f.Choice {
		return
	}
	s.offeredFor.roster, s.offeredFor.choice = f.Roster, f.Choice
	needed := f.Packs.Needed(f.Choice.Fighter, f.Choice.Stage)
	ours, err := f.Roster.Match(f.Choice.Fighter, f.Choice.Fighter, f.Choice.Stage)
	if err == nil && len(needed) > 0 {
		if err = f.zipPacks(needed); err == nil {
			err = f.relay.OfferPack(needed[len(needed)-1].Name, s.zip, duel.Contents(ours.Parts()))
		}
	}
	if err != nil {
		f.Log(fmt.Sprintf("your pack cannot be offered to opponents: %v", err))
	}
	offering := err == nil && len(needed) > 0
	if s.offering && !offering {
		_ = f.relay.OfferPack("", nil, nil) // withdrawing cannot fail
	}
	s.offering = offering
}

// zipPacks leaves out a whole game that is too large to send, since the opponent may lack only what is over it.
func (f *Flow) zipPacks(needed pack.Stack) error {
	if slices.Equal(needed, f.sharing.zipped) {
		return nil
	}
	data, err := needed.Zip()
	if tooLarge := errors.Is(err, pack.ErrTooLarge) || len(data) > f.relay.MaxPackBytes(); tooLarge && len(needed) > 1 && needed[0].IsGame() {
		data, err = needed[1:].Zip()
	}
	if err == nil {
		f.sharing.zipped, f.sharing.zip = needed, data
	}
	return err
}

func partsOf(contents []netplay.Content) (parts []roster.Part) {
	for _, content := range contents {
		parts = append(parts, roster.Part(content))
	}
	return parts
}

// LackedPack returns the opponent's offer, if their choice needs something that we lack.
func (f *Flow) LackedPack() (offer netplay.PackOffer, lacking bool) {
	if f.relay == nil {
		return offer, false
	}
	offer, offered := f.relay.OpponentPack()
	if s := &f.sharing; offered && (s.checkedWith != f.Roster || !slices.Equal(s.checked, offer.Contents)) { // hashing is too slow for every frame
		s.checked, s.checkedWith = offer.Contents, f.Roster
		s.lacking = !f.Roster.Has(partsOf(offer.Contents))
	}
	return offer, offered && f.sharing.lacking
}

// CanFetchPack reports that there is a LackedPack which FetchPack can get now.
func (f *Flow) CanFetchPack() bool {
	offer, lacking := f.LackedPack()
	return lacking && f.Phase == Waiting && !f.FetchingPack() && (offer.Bytes <= f.relay.MaxPackBytes() || f.installed(offer) != nil)
}

// FetchingPack reports that a download runs.
func (f *Flow) FetchingPack() bool { return f.sharing.download != nil }

func (f *Flow) installed(offer netplay.PackOffer) *pack.Pack {
	if f.Library == nil {
		return nil
	}
	return f.Library.WithHash(offer.Hash)
}

// FetchPack gets the LackedPack, and uses it for the rest of the flow. Meanwhile the player is not ready.
func (f *Flow) FetchPack() {
	if !f.CanFetchPack() {
		return
	}
	f.SetReady(false)
	offer, _ := f.LackedPack()
	ctx, cancel := context.WithCancel(f.ctx)
	d := &download{offer: offer, cancel: cancel, done: make(chan func(), 1)}
	f.sharing.download = d
	f.sharing.downloads++
	relay, own, theirs := f.relay, f.Packs, f.installed(offer)
	isNew := theirs == nil
	f.goroutines.Go(func() {
		defer cancel()
		var err error
		if isNew {
			theirs, err = d.run(ctx, relay)
		}
		var stack pack.Stack
		var content *roster.Roster
		if err == nil {
			stack, content, err = fit(theirs, own, offer)
		}
		d.done <- func() {
			if err != nil {
				f.failToFetch(fmt.Errorf("the pack %s cannot be used: %w", offer.Name, err))
				return
			}
			if isNew {
				f.keepPack(theirs)
			}
			f.Log("pack: using " + theirs.Name)
			f.Packs, f.Received = stack, theirs
			f.useRoster(content)
		}
	})
}

func (d *download) run(ctx context.Context, relay *netplay.Relay) (*pack.Pack, error) {
	data, err := relay.FetchPack(ctx, d.offer, func(bytes int) { d.bytes.Store(int64(bytes)) })
	if err != nil {
		return nil, err
	}
	return pack.ReadZip(pack.FileName(d.offer.Name)+pack.Extension, data)
}

// fit lays the opponent's pack over our own content, or if that does not give what they play, over the built-in one.
func fit(theirs *pack.Pack, own pack.Stack, offer netplay.PackOffer) (stack pack.Stack, content *roster.Roster, err error) {
	for _, under := range []pack.Stack{own, {pack.Default()}} {
		stack = under.With(theirs)
		if content, err = stack.Roster(); err == nil && content.Has(partsOf(offer.Contents)) {
			return stack, content, nil
		}
	}
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return nil, nil, errors.New(first)
	}
	return nil, nil, errors.New("it is made for another game or release; ask your opponent for that")
}

func (f *Flow) keepPack(p *pack.Pack) {
	if f.Library == nil {
		return
	}
	if _, err := f.Library.Add(p); err != nil {
		f.Log(fmt.Sprintf("the pack %s is not kept: %v", p.Name, err))
	}
}

func (f *Flow) failToFetch(err error) {
	f.Log(err.Error())
	f.Notice = Sentence(err)
	if f.Unattended {
		f.end(fmt.Errorf("%w: %w", netplay.ErrRefused, err))
	}
}

// StopFetching gives up any download.
func (f *Flow) StopFetching() {
	if d := f.sharing.download; d != nil {
		d.cancel()
		f.sharing.download = nil
	}
}

// updatePacks is for the phase Waiting.
func (f *Flow) updatePacks() {
	if d := f.sharing.download; d != nil {
		select {
		case then := <-d.done:
			f.sharing.download = nil
			then()
		default:
		}
	} else if f.awaitsPacks() && f.entered {
		f.acceptPacks()
	}
}

// awaitsPacks reports that an Unattended flow must see the opponent's choice before it is ready.
func (f *Flow) awaitsPacks() bool { return f.Unattended && f.AcceptPacks && f.Mode == Room }

// acceptPacks has side 1 wait until side 2 is ready, or two players with different games would only swap them.
func (f *Flow) acceptPacks() {
	room := f.Room()
	if room.Player == rollback.NoPlayer {
		if f.LocalMember().SittingOut && !f.Ready { // a download took too long
			f.SetReady(true)
		}
		return
	}
	lounge, _ := f.Lounge()
	opponent := room.Seats[1-room.Player]
	fetch := f.CanFetchPack() && f.sharing.downloads < maxUnattendedPacks
	if fetch && (room.Player == 1 || opponent.Ready) {
		f.FetchPack()
	} else if ready := (len(opponent.Choice) > 0 || lounge.Rules.Blind) && !fetch; ready != f.Ready {
		f.SetReady(ready)
	}
}

// DescribeBytes words a size for a player.
func DescribeBytes(bytes int) string {
	if bytes < 1<<20 {
		return fmt.Sprintf("%d KiB", (bytes+1023)>>10)
	}
	return fmt.Sprintf("%.1f MiB", float64(bytes)/(1<<20))
}

// packStatus is empty unless a pack stands between the players and a match.
func (f *Flow) packStatus() string {
	if d := f.sharing.download; d != nil {
		return fmt.Sprintf("Getting the pack %s: %d%% of %s", d.offer.Name, 100*d.bytes.Load()/int64(d.offer.Bytes), DescribeBytes(d.offer.Bytes))
	}
	offer, lacking := f.LackedPack()
	switch {
	case !lacking || f.Phase != Waiting:
		return ""
	case f.CanFetchPack():
		return fmt.Sprintf("Your opponent uses the pack %s, which you lack.", offer.Name)
	}
	return fmt.Sprintf("Your opponent's pack %s has %s, and this relay passes on %s. Ask them for the file.",
		offer.Name, DescribeBytes(offer.Bytes), DescribeBytes(f.relay.MaxPackBytes()))
}

func (f *Flow) noteLackedPack() {
	f.sharing.lackedAtStart = nil
	if offer, lacking := f.LackedPack(); lacking {
		f.sharing.lackedAtStart = &offer
	}
}

// adviseOnPack adds to the refusal of an Unattended flow's match what would have prevented it.
func (f *Flow) adviseOnPack(err error) error {
	offer := f.sharing.lackedAtStart
	if offer == nil {
		return err
	}
	if limit := f.relay.MaxPackBytes(); offer.Bytes > limit {
		return fmt.Errorf("%w. The opponent's pack %s has %s, and this relay passes on %s: ask them for the file", err, offer.Name, DescribeBytes(offer.Bytes), DescribeBytes(limit))
	}
	return fmt.Errorf("%w. The opponent offers the pack %s (%s): add --accept-packs to get it", err, offer.Name, DescribeBytes(offer.Bytes))
}
