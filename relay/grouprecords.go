package relay

import (
	"github.com/backstep/backstep/relay/internal/grouproom"
	"github.com/backstep/backstep/relay/internal/store"
)

func (r *records) GroupRunning(row store.Group) {
	if r.writer != nil {
		r.writer.PutGroup(row, nil)
	}
}

func (r *records) GroupEnded(record *grouproom.Record, kept func()) {
	if !record.Suspended() {
		r.verdicts[string(record.Row.Verdict)]++
	}
	if r.spool == nil {
		kept() // memory is all that there is, and the players must not wait for a database that is away
	}
	r.enqueue(&r.resultsLost, func() {
		row, err := record.Complete()
		keptOnLobby := func() { r.onLobby(kept) }
		if r.writer != nil && r.writer.PutGroup(row, keptOnLobby) {
			keptOnLobby()
		}
		r.record(recording{row.ID, row.Replay}, err)
	})
}

func (r *records) SpooledGroup(matchID string) (group store.Group, found bool) {
	if r.spool == nil {
		return group, false
	}
	return r.spool.FindGroup(matchID)
}
