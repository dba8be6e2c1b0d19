package art

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

type actionFile struct {
	Keys, Effects []string
	Frames        *float64
}

type moveFile struct {
	actionFile
	Poses, Freeze, Startup, Active, Recovery []string
	Hits, Hold, Release, Victim              []string
	Like, Limb, Glow                         string
	Twirl, Afterimages, Zoom                 *float64
	Flame                                    *bool
}

// moveReader reads a file's moves and actions, once its poses, colours and effects are known.
type moveReader struct {
	*file
	fighter        *Fighter
	moves          map[string]moveFile
	started        map[string]bool
	poses, effects []string
}

func (a *Fighter) readMoves(f *file, in *fighterFile) {
	r := moveReader{
		file: f, fighter: a, moves: in.Move, started: map[string]bool{},
		poses: slices.Sorted(maps.Keys(a.Poses)), effects: slices.Sorted(maps.Keys(a.Effects)),
	}
	for name := range sorted(in.Move) {
		r.readMove(name)
	}
	for name, action := range sorted(in.Action) {
		key := "action." + name
		f.choice(key, name, []string{IntroAction, VictoryAction, StandAction, WalkAction, WalkBackAction, RiseAction})
		var move Move
		r.readAction(key, &action, &move)
		if len(move.Keys[WholeMove]) == 0 {
			f.fail(key, `it has no poses; add keys = ["POSE", "POSE"]`)
		}
		a.Actions[name] = move
	}
}

// readMove reads a move after the one that it is like.
func (r *moveReader) readMove(name string) {
	in, own := r.moves[name]
	if !own || r.started[name] {
		return
	}
	r.started[name] = true
	key := "move." + name
	r.needsFormat2Except(key, "poses", "limb", "twirl")
	var move Move
	if like := strings.TrimSpace(in.Like); like != "" {
		r.readMove(like)
		r.usedMoves = append(r.usedMoves, like)
		base, found := r.fighter.Moves[like]
		if !found {
			r.fail(key+".like", "%.40q has no art, or is itself like this move", like)
			return
		}
		move = base
		move.Like = slices.Concat([]string{like}, base.Like)
	}
	r.readAction(key, &in.actionFile, &move)
	r.readPhases(key, &in, &move)
	r.readOptions(key, &in, &move)
	r.fighter.Moves[name] = move
}

func (r *moveReader) readAction(key string, in *actionFile, move *Move) {
	r.readKeys(key+".keys", in.Keys, &move.Keys[WholeMove], spacing{0, 1, 1, 1})
	if in.Frames != nil {
		move.Frames = r.within(key+".frames", *in.Frames, 1, maxNumber)
	}
	if !r.has(key + ".effects") {
		return
	}
	if len(in.Effects) > maxEffects {
		r.fail(key+".effects", "there are %d effects; the most is %d", len(in.Effects), maxEffects)
		return
	}
	move.Effects = nil
	for _, name := range in.Effects {
		r.choice(key+".effects", name, r.effects)
		move.Effects = append(move.Effects, strings.TrimSpace(name))
	}
	r.usedEffects = append(r.usedEffects, move.Effects...)
}

// windupShare is the share of the startup by which its last key is reached. The rest leads into the strike.
const windupShare = 0.7

func (r *moveReader) readPhases(key string, in *moveFile, move *Move) {
	if r.has(key + ".poses") {
		r.readThreePoses(key+".poses", in.Poses, move)
	}
	r.readKeys(key+".freeze", in.Freeze, &move.Keys[Freeze], spacing{0, 0.8, 1, 0})
	r.readKeys(key+".startup", in.Startup, &move.Keys[Startup], spacing{0, windupShare, 1, 0})
	r.readKeys(key+".active", in.Active, &move.Keys[Active], spacing{0, 1, 0, 0})
	r.readKeys(key+".recovery", in.Recovery, &move.Keys[Recovery], spacing{0.1, 1, 1, 1})
	r.readKeys(key+".hits", in.Hits, &move.Hits, spacing{0, 1, 0, 0})
	r.readKeys(key+".hold", in.Hold, &move.Keys[Hold], spacing{0, 1, 0, 0})
	r.readKeys(key+".victim", in.Victim, &move.Victim, spacing{0, 1, 0, 0})
	r.readKeys(key+".release", in.Release, &move.Keys[Release], spacing{0, 1, 0, 1})

	whole := move.Keys[WholeMove]
	strikes := slices.Concat(whole[len(whole)/2:], move.Hits, move.Keys[Active])
	if len(strikes) == 0 && move.addsOnly(in) {
		return
	}
	if len(strikes) == 0 {
		r.fail(key, `it has no pose to strike with; add active = ["POSE"], or poses = [windup, strike]`)
		return
	}
	move.Strike = strikes[0].Pose
	move.Windup = move.Strike
	if windups := slices.Concat(move.Keys[Freeze], move.Keys[Startup]); len(windups) > 0 {
		move.Windup = windups[len(windups)-1].Pose
	}
	move.Recover = move.Windup
	if len(move.Keys[Recovery]) > 0 {
		move.Recover = move.Keys[Recovery][0].Pose
	}
}

// addsOnly reports whether the move has no poses, and only adds something to its stand-in.
func (m *Move) addsOnly(in *moveFile) bool {
	posed := slices.ContainsFunc(m.Keys[:], func(keys []Key) bool { return len(keys) > 0 })
	return !posed && (len(m.Effects) > 0 || len(m.Like) > 0 || in.Glow != "" || in.Afterimages != nil)
}

// readThreePoses reads the short form, which has one key for each phase.
func (r *moveReader) readThreePoses(key string, poses []string, move *Move) {
	if len(poses) < 2 || len(poses) > 3 {
		r.fail(key, "write [windup, strike] or [windup, strike, recover]")
		return
	}
	move.Keys[Startup] = []Key{{Pose: r.poseName(key, poses[0]), At: windupShare, Ease: EaseOut}}
	move.Keys[Active] = []Key{{Pose: r.poseName(key, poses[1])}}
	move.Keys[Recovery] = nil
	if len(poses) == 3 && poses[2] != poses[0] {
		move.Keys[Recovery] = []Key{{Pose: r.poseName(key, poses[2]), At: 0.6, Ease: EaseIn}}
	}
}

func (r *moveReader) readOptions(key string, in *moveFile, move *Move) {
	if in.Limb != "" {
		move.Limb = Limb(r.choice(key+".limb", in.Limb, limbNames()))
	}
	if in.Glow != "" {
		move.Glow = r.palette[r.choice(key+".glow", in.Glow, r.palette)]
		r.usedColours = append(r.usedColours, move.Glow)
	}
	if in.Afterimages != nil {
		move.Afterimages = int(r.within(key+".afterimages", *in.Afterimages, 0, maxAfterimages))
	}
	if in.Zoom != nil {
		move.Zoom = r.within(key+".zoom", *in.Zoom, 1, 2)
	}
	override(&move.Twirl, in.Twirl)
	override(&move.Flame, in.Flame)
}

func (r *moveReader) poseName(key, name string) string {
	name = strings.TrimSpace(name)
	r.choice(key, name, r.poses)
	r.usedPoses = append(r.usedPoses, name)
	return name
}

// spacing places the keys that give no share at even steps between two shares, with so many steps left
// free before the first key and after the last.
type spacing struct {
	from, to      float64
	before, after int
}

// readKeys replaces keys if the file has that list.
func (r *moveReader) readKeys(key string, texts []string, keys *[]Key, even spacing) {
	if !r.has(key) {
		return
	}
	if len(texts) > maxKeys {
		r.fail(key, "there are %d keys; the most is %d", len(texts), maxKeys)
		return
	}
	*keys = nil
	reached := even.from
	steps := even.before
	earliest := 0.0
	for i, text := range texts {
		read := r.readKey(nth(key, i), text)
		if read.At < 0 {
			left := steps + len(texts) - 1 - i + even.after
			read.At = reached + (max(even.to, reached)-reached)*float64(steps)/float64(cmp.Or(left, 1))
		}
		if read.At < earliest {
			r.fail(nth(key, i), "it is at %g, before the key ahead of it at %.2g; give a larger share", read.At, earliest)
		}
		*keys = append(*keys, read)
		reached = read.At
		earliest = read.At
		steps = 1
	}
}

// readKey reads a pose's name, followed by any of a share, an easing and a limb. With no share, At is -1.
func (r *moveReader) readKey(key, text string) Key {
	words := strings.Fields(text)
	if len(words) == 0 || len(words) > 4 {
		r.fail(key, `write a pose, then any of a share, an easing and a limb, as in "kick 0.5 out"`)
		return Key{At: -1}
	}
	read := Key{Pose: r.poseName(key, words[0]), At: -1}
	for _, word := range words[1:] {
		if share, isNumber := parseNumber(word); isNumber {
			read.At = r.within(key, share, 0, 1)
		} else if limb := slices.Index(limbNames(), word); limb >= 0 {
			read.Limb = Limb(limb)
		} else {
			read.Ease = Ease(r.choice(key, word, easeNames()))
		}
	}
	return read
}
