package controls

import (
	"slices"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/backstep/backstep/game/fight"
)

const (
	stickModel Model = "abc" + unmapped
	frameTime        = time.Second / 60
)

type fixture struct {
	*Hub
	player Player
}

func newFixture() *fixture {
	bindings := DefaultBindings()
	return &fixture{Hub: NewHub(&bindings)}
}

func (d *fixture) input(s Snapshot) fight.Input {
	d.Update(s, frameTime)
	d.player.Sample(d.Devices)
	return d.player.Read()
}

func testStick(id int, x, y float64, buttons ...int) Snapshot {
	pad := Pad{ID: id, Model: stickModel, X: x, Y: y}
	for _, button := range buttons {
		pad.Held = append(pad.Held, numbered(button, 16))
	}
	return Snapshot{Pads: []Pad{pad}}
}

func TestAStickWithNoMappingIsTheSameDeviceAfterItIsPluggedInAgain(t *testing.T) {
	d := newFixture()
	assert.Equal(t, fight.Light|fight.Down, d.input(testStick(0, 0, 0, 0, 14)), "button and hat")
	assert.Equal(t, fight.Right, d.input(testStick(0, 1, 0)))
	assert.Zero(t, d.input(Snapshot{}), "nothing stays held")
	assert.Equal(t, fight.Special, d.input(testStick(5, 0, 0, 3)))
	assert.Equal(t, fight.Up|fight.Left, d.input(testStick(5, -1, -1)))
	assert.Len(t, d.Devices, 3)
}

func TestAnyButtonCanBeBound(t *testing.T) {
	for button := range 16 {
		d := newFixture()
		d.input(testStick(0, 0, 0))
		d.bindings.Bind(d.Devices[2], Heavy, numbered(button, 16))
		assert.Equal(t, fight.Heavy, d.input(testStick(0, 0, 0, button)), button)
	}
}

func TestAnAxisThatRestsAtOneEndIsNotADirection(t *testing.T) {
	assert.Zero(t, newFixture().input(testStick(0, -1, -1)))
}

func TestAStandardPadGoesByTheButtonsPlaces(t *testing.T) {
	names := standardButtons()
	require.Len(t, names, int(ebiten.StandardGamepadButtonMax)+1)
	pad := Pad{Model: "abc", X: 1, Held: []Control{names[ebiten.StandardGamepadButtonRightLeft], names[ebiten.StandardGamepadButtonLeftBottom]}}
	assert.Equal(t, fight.Light|fight.Down|fight.Right, newFixture().input(Snapshot{Pads: []Pad{pad}}))
}

func TestEveryKeyThatCanBeBoundCanBeReadBack(t *testing.T) {
	for key := range ebiten.KeyMax + 1 {
		for _, control := range slices.DeleteFunc(keyControls([]ebiten.Key{key}), Control.Reserved) {
			parsed, err := ParseKey(string(control))
			require.NoError(t, err)
			assert.Equal(t, control, parsed)
		}
	}
}

func TestTakingAnActionsOnlyKeyGivesItTheOldOne(t *testing.T) {
	d := newFixture()
	d.bindings.Bind(d.Devices[0], Light, "arrowup")
	assert.Equal(t, []Control{"z"}, d.bindings.Keys[1][Up], "in the other half")
	d.bindings.Bind(d.Devices[0], Heavy, "space")
	assert.Equal(t, []Control{"w"}, d.bindings.Keys[0][Up], "it had another")
}

func TestASecondKeyForAHeldDirectionDoesNotBreakACharge(t *testing.T) {
	d := newFixture()
	d.input(Snapshot{Keys: []Control{"a"}, JustPressed: []Control{"a"}})
	assert.Equal(t, fight.Left, d.input(Snapshot{Keys: []Control{"a", "arrowleft"}, JustPressed: []Control{"arrowleft"}}))
}

func TestAHeldDirectionRepeatsInAMenuButAWobbleDoesNot(t *testing.T) {
	d := newFixture()
	d.input(testStick(0, 0, 0))
	moves := func(frames int, x, y float64) (count int) {
		for range frames {
			if d.input(testStick(0, x, y)); d.Devices[2].Command != 0 {
				count++
			}
		}
		return count
	}
	assert.Equal(t, 1, moves(5, 0, 1)+moves(5, 1, 1)+moves(5, 0, 1))
	assert.Greater(t, moves(60, 0, 1), 5)
}
