package animator

import (
	"cmp"
	"maps"
	"slices"

	"github.com/backstep/backstep/game/client/internal/art"
)

// moveLook is the art of a move or an action, with its drawings and colours found.
type moveLook struct {
	art.Move
	effects    []*art.Effect
	projectile *art.Drawing
	// palette is the fighter's, with the move's glow as its energy.
	palette art.Palette
}

func (a *Animator) newLook(name string, move art.Move) moveLook {
	look := moveLook{Move: move, palette: a.Palette}
	var own *art.Effect
	for _, like := range slices.Concat([]string{name}, move.Like) {
		own = cmp.Or(own, a.Art.Effects[like])
		look.projectile = cmp.Or(look.projectile, a.Art.Projectiles[like])
	}
	for _, effect := range move.Effects {
		look.effects = append(look.effects, a.Art.Effects[effect])
	}
	if own != nil && !slices.Contains(look.effects, own) {
		look.effects = append(look.effects, own)
	}
	look.Flame = look.Flame || len(look.effects) == 0
	if effect := a.Art.Effects[art.GlowEffect]; effect != nil && move.Glow != "" {
		look.effects = append(look.effects, effect)
	}
	if move.Glow != "" {
		look.palette = maps.Clone(a.Palette)
		look.palette["energy"] = a.Palette[move.Glow]
	}
	return look
}

// withPoses gives a move that has no poses those of a stand-in, and its effects too if it has none.
func withPoses(move, standIn art.Move) art.Move {
	standIn.Like = move.Like
	standIn.Glow = cmp.Or(move.Glow, standIn.Glow)
	standIn.Zoom = cmp.Or(move.Zoom, standIn.Zoom)
	standIn.Afterimages = cmp.Or(move.Afterimages, standIn.Afterimages)
	standIn.Flame = move.Flame || standIn.Flame
	if len(move.Effects) > 0 {
		standIn.Effects = move.Effects
	}
	return standIn
}

// hitKey returns the key of one of a move's count hits. The last hit has the last key, and the others repeat
// the keys before it, so a hit that is added needs no new art.
func (l *moveLook) hitKey(hit, count int) art.Key {
	key := l.Hits[len(l.Hits)-1]
	if hit < count-1 && len(l.Hits) > 1 {
		key = l.Hits[hit%(len(l.Hits)-1)]
	}
	key.Limb = cmp.Or(key.Limb, l.Limb)
	return key
}

// lastStrike names the pose of the last active frame.
func (l *moveLook) lastStrike() string {
	keys := l.Keys[art.Active]
	if len(l.Hits) > 0 {
		keys = l.Hits
	}
	return keys[len(keys)-1].Pose
}

// usePalette changes the colours that marks are drawn in, and returns the old ones.
func (a *Animator) usePalette(palette art.Palette) (old art.Palette) {
	old, a.Palette = a.Palette, palette
	return old
}
