package view

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"

	"github.com/backstep/backstep/rollback"
	"github.com/backstep/backstep/tools/arena/internal/sim"
)

var (
	grey  = color.RGBA{150, 160, 200, 255}
	dim   = color.RGBA{30, 34, 70, 255}
	shade = color.RGBA{5, 6, 20, 225}

	upgradeTexts = [sim.Upgrades]struct{ name, effect string }{
		sim.Spread: {"SPREAD", "One more shot at a time"},
		sim.Rapid:  {"RAPID", "Fire more often"},
		sim.Power:  {"POWER", "Shots hit harder"},
		sim.Pierce: {"PIERCE", "Shots pass through an enemy"},
		sim.Bounce: {"BOUNCE", "Shots rebound, and fly further"},
		sim.Hull:   {"HULL", "Survive one more hit"},
		sim.Engine: {"ENGINE", "Fly faster, dash more often"},
		sim.Magnet: {"MAGNET", "Pull gems, bomb more often"},
	}
)

// write draws text around a point.
func (v *View) write(words string, at point, size float64, tint color.RGBA) {
	options := text.DrawOptions{LayoutOptions: text.LayoutOptions{PrimaryAlign: text.AlignCenter, SecondaryAlign: text.AlignCenter}}
	options.GeoM.Translate(v.camera.Apply(real(at), imag(at)))
	options.ColorScale.ScaleWithColor(tint)
	text.Draw(v.screen, words, &text.GoTextFace{Source: v.font, Size: size * v.camera.Element(0, 0)}, &options)
}

// box fills a rectangle, given its top left corner and its size.
func (v *View) box(corner, size point, tint color.RGBA) {
	x, y := v.camera.Apply(real(corner), imag(corner))
	size *= complex(v.camera.Element(0, 0), 0)
	vector.FillRect(v.screen, float32(x), float32(y), float32(real(size)), float32(imag(size)), tint, false)
}

func (v *View) panel(middle, size point) {
	v.box(middle-size/2-(2+2i), size+4+4i, blue)
	v.box(middle-size/2, size, shade)
}

func (v *View) bar(corner, size point, part float64, tint color.RGBA) {
	v.box(corner, size, dim)
	v.box(corner, complex(real(size)*part, imag(size)), tint)
}

func (v *View) name(seat int) string {
	name := strings.ToValidUTF8(strings.TrimRight(string(v.world.Ships[seat].Name[:]), "\x00"), "")
	return fmt.Sprintf("%.9s", cmp.Or(name, fmt.Sprint("P", seat+1)))
}

func (v *View) drawHUD(banner, footer string) {
	w := v.world
	v.write(fmt.Sprintf("WAVE %d", min(w.Wave, sim.Waves)), -355i, 22, white)
	v.bar(-50-336i, 100+4i, float64(w.Squads)/float64(w.WaveSquads()), enemyColors[sim.Drone])
	for _, enemy := range w.Enemies.All() {
		if enemy.Kind == sim.Boss {
			v.bar(-200-302i, 400+7i, float64(enemy.Health)/float64(enemy.MaxHealth), enemyColors[sim.Boss])
		}
	}
	v.write(footer, 329i, 12, grey)
	for seat := range w.Ships {
		if w.Ships[seat].Present {
			v.drawPlayer(seat)
		}
	}
	switch {
	case banner != "":
		v.box(-640-45i, 1280+90i, shade)
		v.write(banner, 0, 26, white)
		v.drawControls()
	case w.Phase == sim.Starting:
		v.write("ARENA", -250i, 84, seatColors[0])
		v.write("Survive ten waves. Gems charge your bomb. Stay by a fallen friend to revive them.", -192i, 18, white)
		v.drawControls()
	case w.Phase == sim.Fighting && w.Clock < 70:
		v.write(fmt.Sprintf("WAVE %d OF %d", min(w.Wave, sim.Waves), sim.Waves), -190i, 48, white)
	case w.Phase == sim.Picking:
		v.drawOffers()
	case w.Over():
		v.drawScores()
	case w.Phase == sim.Lost:
		v.write("WAVE LOST", -190i, 48, enemyColors[sim.Boss])
		if !w.Endless {
			v.write(fmt.Sprintf("Tries left: %d", w.Retries), -140i, 22, white)
		}
	}
}

func (v *View) drawControls() {
	v.panel(241i, 780+80i)
	v.write("WASD moves  ·  Left click or arrows fire  ·  Space dashes  ·  Right click or E bombs", 225i, 18, grey)
	v.write("Gamepad: the sticks move and fire  ·  LB dashes  ·  RB bombs  ·  Start pauses", 257i, 18, grey)
}

// drawPlayer draws a seat's panel at the top, and its name by its ship.
func (v *View) drawPlayer(seat int) {
	ship, tint := &v.world.Ships[seat], seatColors[seat]
	corner := complex(-624+140*float64(seat)+144*float64(seat/4), -345)
	v.write(fmt.Sprintf("%s  %d", v.name(seat), ship.Score), corner+62-14i, 14, tint)
	width := 127 / float64(ship.MaxHealth())
	for i := range ship.MaxHealth() {
		v.bar(corner+complex(width*float64(i), 0), complex(width-3, 8), float64(min(max(ship.Health-i, 0), 1)), tint)
	}
	v.bar(corner+11i, 124+3i, float64(ship.Charge)/sim.FullCharge, green)
	switch {
	case ship.Health == 0:
		v.write("REVIVE "+v.name(seat), v.ships[seat]-30i, 12, tint)
	case !slices.Equal(v.ours, []rollback.Player{rollback.Player(seat)}):
		v.write(v.name(seat), v.ships[seat]-30i, 11, tint)
	default:
		v.write("YOU", v.ships[seat]-34i, 14, white)
	}
}

func (v *View) drawOffers() {
	v.write("PICK AN UPGRADE", -200i, 36, white)
	v.bar(-150-168i, 300+4i, 1-float64(v.world.Clock)/sim.PickFrames, white)
	for i, offer := range v.world.Offers {
		middle := complex(float64(i-1)*290, -60)
		v.panel(middle, 264+144i)
		v.write(fmt.Sprintf("%d  or  %c", i+1, "XYB"[i]), middle-48i, 14, grey)
		v.write(upgradeTexts[offer].name, middle-14i, 32, white)
		v.write(upgradeTexts[offer].effect, middle+20i, 15, grey)
		for seat, ship := range v.world.Ships {
			if ship.Present && ship.Picked && ship.Pick == offer {
				v.put(v.ship, middle+complex(28*float64(seat)-98, 52), -1i, 10, seatColors[seat], 1.5)
			}
		}
	}
}

func (v *View) drawScores() {
	height := complex(0, 150+38*float64(v.world.Players()))
	v.panel(height/2-230i, 480+height)
	if v.world.Phase == sim.Won {
		v.write("VICTORY", -175i, 60, green)
	} else {
		v.write("DEFEAT", -175i, 60, enemyColors[sim.Boss])
	}
	row := -100i
	for seat, ship := range v.world.Ships {
		if ship.Present {
			v.write(v.name(seat), row-90, 24, seatColors[seat])
			v.write(fmt.Sprint(ship.Score), row+90, 24, white)
			row += 38i
		}
	}
}
