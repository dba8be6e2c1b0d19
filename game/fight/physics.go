package fight

import (
	"github.com/backstep/backstep/game/roster"
	"github.com/backstep/backstep/rollback/fixed"
)

func (b *bothPlayers) move() {
	before := [2]roster.Vec{b.Fighters[0].Position, b.Fighters[1].Position}
	var recoil [2]fixed.Num
	for i := range b.players {
		p := &b.players[i]
		p.flyProjectiles()
		p.moveEntities()
		if p.frozen || p.Action == Held {
			continue
		}
		p.applyTimeline(before[1-i])
		p.fall()
		recoil[1-i] = p.slide(p.wall())
	}
	for i := range b.players {
		b.Fighters[i].Position.X += recoil[i]
	}
}

// applyTimeline sets the velocity, and plays this frame of the move's timeline.
func (p *player) applyTimeline(opponent roster.Vec) {
	if !p.Airborne() {
		switch p.Action {
		case WalkForward:
			p.Velocity.X = along(p.Facing, p.self().quickened(p.data.WalkForward))
		case WalkBack:
			p.Velocity.X = along(-p.Facing, p.self().quickened(p.data.WalkBack))
		default:
			p.Velocity.X = 0
		}
	}
	move := p.move()
	if move == nil {
		return
	}
	a := p.self()
	a.runChanges(move)
	p.Velocity = a.steered(move, p.Velocity)
	if place, facing, warps := a.warped(move, opponent); warps {
		p.Position, p.Facing = place, facing
	}
	a.release(p.Move)
}

// sideOf returns the sign of a distance, or tie if there is none.
func sideOf(distance fixed.Num, tie int8) int8 {
	switch {
	case distance > 0:
		return 1
	case distance < 0:
		return -1
	}
	return tie
}

// fall applies the velocity and gravity.
func (p *player) fall() {
	p.Position.X += p.Velocity.X
	flying := p.Action == Launched || p.Action == Flipping
	if !p.Airborne() && !flying && p.Action != Jump {
		p.Velocity.Y = 0
		p.AirUses = 0
		return
	}
	p.Position.Y += p.Velocity.Y
	if ceiling := p.rules.Arena.Ceiling; p.Position.Y > ceiling {
		p.Position.Y = ceiling
		p.Velocity.Y = min(p.Velocity.Y, 0)
	}
	switch {
	case p.Position.Y <= 0:
		p.land()
	case p.Reaction != 0:
		p.Velocity.Y -= p.reaction().Gravity
	case flying:
		p.Velocity.Y -= p.rules.Combat.Gravity
	default:
		p.Velocity.Y -= p.data.Gravity
	}
}

func (p *player) land() {
	p.Position.Y = 0
	p.Velocity = roster.Vec{}
	p.AirUses = 0
	p.happened |= roster.Lands
	if reaction := p.reaction(); reaction != nil && p.continueAs(reaction.OnFloor) {
		p.emitAtFeet(EventFloorBounce)
		return
	}
	if p.Action == Launched {
		p.emitAtFeet(EventKnockdown)
		p.enter(KnockedDown, p.rules.Combat.Knockdown)
		if p.Health == 0 {
			p.Duration = 0
		}
		return
	}
	p.emitAtFeet(EventLand)
	switch move := p.move(); {
	case p.Action == Throwing || p.Action == Teching || p.Action == Blockstun:
	case move != nil && move.OnLand != roster.NoMove:
		p.branch(move.OnLand)
		p.Frame = 0
	case move != nil && move.Landing > 0:
		p.touchDown(move.Landing)
	default:
		p.touchDown(p.rules.Arena.Landing)
	}
}

func (p *player) touchDown(recovery int32) {
	p.becomeFree()
	p.enter(Land, recovery)
}

// slide travels a part of the pushback, fast at first. It returns what the wall would not let the
// fighter travel, turned round for the attacker, if it was the attacker's own body that pushed.
func (p *player) slide(wall fixed.Num) (recoil fixed.Num) {
	step := p.Slide / 4
	if p.Slide.Abs() < fixed.One {
		step = p.Slide
	}
	p.Slide -= step
	from := clamp(p.Position.X, wall)
	p.Position.X += step
	if !p.Recoils {
		return 0
	}
	return clamp(from+step, wall) - (from + step)
}

func clamp(n, limit fixed.Num) fixed.Num { return min(max(n, -limit), limit) }

// wall is the farthest that a fighter can be from the middle of the stage.
func (p *player) wall() fixed.Num { return p.stage.Width/2 - p.rules.Arena.Margin }

// confine returns the nearest X that is in the camera's view, and so on the stage.
func (p *player) confine(x fixed.Num) fixed.Num {
	arena, camera := &p.rules.Arena, p.state.Camera
	return camera + clamp(x-camera, arena.View/2-arena.Margin)
}

func (b *bothPlayers) confine(x fixed.Num) fixed.Num { return b.players[0].confine(x) }

// separate keeps the fighters in view and out of each other, and moves the camera.
func (b *bothPlayers) separate() {
	one, two := &b.players[0], &b.players[1]
	one.Position.X, two.Position.X = b.confine(one.Position.X), b.confine(two.Position.X)
	// At the same X the old order stands, so a jump cannot take the corner from its occupant.
	one.Toward = sideOf(two.Position.X-one.Position.X, one.Toward)
	two.Toward = -one.Toward

	left, right := one, two
	if one.Toward < 0 {
		left, right = two, one
	}
	if depth := overlap(left, right); depth > 0 {
		half := (depth + 1) / 2
		leftX, rightX := left.Position.X-half, right.Position.X+half
		// If a wall stops one fighter from moving their half of the overlap, the other moves that much more.
		left.Position.X = b.confine(leftX - (rightX - b.confine(rightX)))
		right.Position.X = b.confine(rightX + (b.confine(leftX) - leftX))
	}
	middle := (one.Position.X + two.Position.X) / 2
	b.Camera = clamp(middle, b.match.Stage.Width/2-b.match.System.Arena.View/2)
}

// overlap returns how far the push boxes are inside each other.
func overlap(left, right *player) fixed.Num {
	leftBody, rightBody := left.Body(left.data), right.Body(right.data)
	if leftBody.Ghost || rightBody.Ghost || left.Action == Held || right.Action == Held {
		return 0
	}
	a, b := left.Place(leftBody.Push), right.Place(rightBody.Push)
	if !a.Overlaps(b) {
		return 0
	}
	return a.Right - b.Left
}
