package rollback

const (
	// shiftFrames is how far a rollback may move an effect in time and leave it the same effect.
	shiftFrames = 3
	// maxEffects bounds the effects held between two calls of Flush. Further ones are dropped.
	maxEffects = 1024
)

// Effects plays each of a game's sounds and sparks once, however often its frame is simulated, and
// withdraws those that a rollback undid. The step calls Emit; the loop calls Flush after each
// Update. Keep it outside the state. The zero value is ready.
//
// An effect that comes back within three frames of where it was is not played again.
type Effects[E comparable] struct {
	// Same, if set, replaces == in telling whether an effect has come back. Use it to overlook what
	// need not restart an effect, such as a small change of position.
	Same func(a, b E) bool

	progress *progress
	held     []effect[E]
	flushed  Frame // frames that were confirmed at the last Flush
}

type effect[E comparable] struct {
	value    E
	frame    Frame
	step     uint64
	played   bool
	playedAt Frame // what play was told, which withdraw is told too
}

// Emit notes that the frame being stepped has this effect.
func (e *Effects[E]) Emit(tick *Tick, value E) {
	if tick.progress != e.progress { // another match
		e.progress = tick.progress
		e.held = e.held[:0]
		e.flushed = 0
	}
	noted := effect[E]{value: value, frame: tick.Frame}
	if e.progress != nil {
		if tick.Frame < max(e.flushed, e.progress.resumed) {
			return // these frames have been heard
		}
		noted.step = e.progress.steps
	} else if tick.Pass != PassNew {
		return
	}
	if len(e.held) < maxEffects {
		e.held = append(e.held, noted)
	}
}

// Flush calls withdraw for each played effect that no longer happens, then play for each new one.
// An effect that appeared in a rollback is already some frames old; compare its frame with
// [Session.Frame] to start it that far in. Withdraw is given just what play was, and may be nil.
func (e *Effects[E]) Flush(play, withdraw func(frame Frame, effect E)) {
	for i := range e.held {
		old := &e.held[i]
		switch {
		case !old.played || !e.undone(*old):
		case e.transferPlayed(*old):
			old.played = false
		case old.frame+shiftFrames >= e.progress.current && !e.progress.over():
			// It may yet come back, on a frame that has not been simulated.
		default:
			old.played = false
			if withdraw != nil {
				withdraw(old.playedAt, old.value)
			}
		}
	}
	if e.progress != nil {
		e.flushed = e.progress.confirmed
	}
	kept := e.held[:0]
	for _, held := range e.held {
		undone := e.undone(held)
		if !undone && !held.played {
			held.played = true
			held.playedAt = held.frame
			play(held.frame, held.value)
		}
		if held.played && e.progress != nil && (undone || held.frame >= e.flushed) {
			kept = append(kept, held)
		}
	}
	e.held = kept
}

func (e *Effects[E]) same(a, b E) bool {
	if e.Same != nil {
		return e.Same(a, b)
	}
	return a == b
}

// undone reports whether the effect's frame has been simulated again since.
func (e *Effects[E]) undone(held effect[E]) bool {
	return e.progress != nil && e.progress.at(held.frame).step != held.step
}

// transferPlayed looks for the nearest new effect that equals an undone one, and marks it as already played.
func (e *Effects[E]) transferPlayed(old effect[E]) bool {
	var twin *effect[E]
	nearest := Frame(shiftFrames + 1)
	for i := range e.held {
		other := &e.held[i]
		shift := max(other.frame-old.frame, old.frame-other.frame)
		if !other.played && shift < nearest && e.same(other.value, old.value) && !e.undone(*other) {
			twin = other
			nearest = shift
		}
	}
	if twin != nil {
		twin.played = true
		twin.playedAt = old.playedAt
		twin.value = old.value
	}
	return twin != nil
}
