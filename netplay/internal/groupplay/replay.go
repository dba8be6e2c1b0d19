package groupplay

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/backstep/backstep/netplay/grouplog"
	"github.com/backstep/backstep/netplay/internal/groupclient"
	"github.com/backstep/backstep/netplay/wire"
	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/rollback/framecodec"
)

// WriteReplay first fetches any frames that we lack.
func (o *Online) WriteReplay(ctx context.Context, out io.Writer) error {
	var recording groupclient.Recording
	whole := false
	err := o.group.Await(ctx, func(member *groupclient.Member) bool {
		member.NeedAll()
		recording, whole = member.Recording()
		return whole || member.Status().PastLost
	})
	if !whole {
		return fmt.Errorf("netplay: the replay lacks frames that could not be fetched: %w", cmp.Or(err, grouplog.ErrIncomplete))
	}
	if closed, predicted, panicked := o.session.Panicked(); panicked {
		if err := endWith(&recording, len(o.header.Players), closed, predicted); err != nil {
			return err
		}
	} else if o.over() && recording.End.Outcome == rollback.OutcomeNone { // the relay has closed frames beyond our end
		end := wire.NewGroupEnd(o.session.Result())
		if err := endWith(&recording, len(o.header.Players), rollback.Frame(end.Frames), nil); err != nil {
			return err
		}
		recording.End = *end
	}
	return recording.Log.WriteReplay(out, o.header, recording.Rest, &recording.End)
}

// endWith cuts a recording short after that many frames, and adds some.
func endWith(recording *groupclient.Recording, seats int, frames rollback.Frame, added []rollback.GroupFrame) error {
	if frames > rollback.Frame(recording.End.Frames) {
		return fmt.Errorf("netplay: the replay cannot be written, since the match has gone back to frame %d", recording.End.Frames)
	}
	log, blocks := recording.Log, int(frames/wire.BlockFrames)
	data := recording.Rest
	if blocks < int(recording.End.Frames/wire.BlockFrames) {
		data = log.Block(blocks)
	}
	rest, err := framecodec.Parse(data, seats, wire.BlockFrames)
	if err != nil || len(rest) < int(frames%wire.BlockFrames) {
		return cmp.Or(err, grouplog.ErrIncomplete)
	}
	log.Truncate(blocks)
	for rest = slices.Concat(rest[:frames%wire.BlockFrames], added); len(rest) >= wire.BlockFrames; rest = rest[wire.BlockFrames:] {
		log.Put(log.Complete(), grouplog.Digest{}, framecodec.Append(nil, rest[:wire.BlockFrames])) // a replay has no digests
	}
	recording.Rest, recording.End = framecodec.Append(nil, rest), wire.GroupEnd{Frames: int32(frames) + int32(len(added))}
	return nil
}
