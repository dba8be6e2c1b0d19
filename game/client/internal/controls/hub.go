package controls

import (
	"cmp"
	"slices"
	"time"

	"github.com/backstep/backstep/game/fight"
)

// Device is half of the keyboard, or a pad. A pad that is plugged in again is the same Device.
type Device struct {
	Name    string
	Plugged bool
	// Player, if set, is the person who holds this pad. Bindings are then theirs, and not its model's.
	Player string
	// JustPressed are the controls that went down in the last update, bound or not.
	JustPressed []Control
	// Command is what the device asked of a menu in the last update.
	Command Command

	half  int
	model Model
	id    int
	down  []Control
	// centred is set once the stick has been seen at rest. On an unknown device the first axes may
	// be pedals or triggers, which rest at one end.
	centred       bool
	held, pressed fight.Input
	repeatIn      time.Duration
	// movedAt and attackedAt are the hub's last updates in which a direction and an attack were pressed.
	movedAt, attackedAt int
}

// Holds reports whether a control is down.
func (d *Device) Holds(control Control) bool { return slices.Contains(d.down, control) }

// Keyboard reports whether the device is half of the keyboard.
func (d *Device) Keyboard() bool { return d.model == "" }

// Standard reports whether the device is a pad whose buttons are known by their places.
func (d *Device) Standard() bool { return !d.Keyboard() && d.model.Standard() }

// Hub keeps track of the devices.
type Hub struct {
	// Devices are the keyboard's two halves, then every pad that has been seen.
	Devices []*Device
	// Scheme is what the attack actions do.
	Scheme   Scheme
	bindings *Bindings
	updates  int
}

// NewHub returns a hub that follows bindings as they change.
func NewHub(bindings *Bindings) *Hub {
	return &Hub{bindings: bindings, Scheme: DefaultScheme(), Devices: []*Device{
		{Name: "Keyboard, left", Plugged: true}, {Name: "Keyboard, right", Plugged: true, half: 1},
	}}
}

// Update takes in a snapshot, some time after the last.
func (h *Hub) Update(s Snapshot, elapsed time.Duration) {
	h.updates++
	for _, d := range h.Devices[:2] {
		d.update(h, s.Keys, s.JustPressed, 0, elapsed)
	}
	for _, d := range h.Devices[2:] {
		if d.Plugged && !slices.ContainsFunc(s.Pads, d.is) {
			*d = Device{Name: d.Name, model: d.model}
		}
	}
	for _, pad := range s.Pads {
		d := h.deviceOf(pad)
		stick := stickInput(pad.X, pad.Y)
		d.centred = d.centred || d.Standard() || stick == 0
		if !d.centred {
			stick = 0
		}
		justPressed := slices.DeleteFunc(slices.Clone(pad.Held), func(c Control) bool { return slices.Contains(d.down, c) })
		d.update(h, pad.Held, justPressed, stick, elapsed)
	}
}

func (d *Device) is(pad Pad) bool { return d.Plugged && d.id == pad.ID && d.model == pad.Model }

// deviceOf takes a new pad for the missing one of its model, since it comes back under any ID.
func (h *Hub) deviceOf(pad Pad) *Device {
	if at := slices.IndexFunc(h.Devices, func(d *Device) bool { return d.is(pad) }); at >= 0 {
		return h.Devices[at]
	}
	at := slices.IndexFunc(h.Devices, func(d *Device) bool { return !d.Plugged && d.model == pad.Model })
	if at < 0 {
		at = len(h.Devices)
		h.Devices = append(h.Devices, new(Device))
	}
	*h.Devices[at] = Device{Name: cmp.Or(pad.Name, "Pad"), Plugged: true, model: pad.Model, id: pad.ID, down: pad.Held}
	return h.Devices[at]
}

func (d *Device) update(h *Hub, down, justPressed []Control, stick fight.Input, elapsed time.Duration) {
	layout := h.bindings.Layout(d)
	before := d.held
	// What was held is read with today's layout, so that a control is not pressed by being rebound.
	before |= layout.input(h.Scheme, d.down)
	d.down, d.JustPressed = down, justPressed
	d.held = layout.input(h.Scheme, down) | stick
	d.pressed = layout.input(h.Scheme, justPressed)
	fresh := d.pressed | d.held&^before
	if fresh&directions != 0 {
		d.movedAt = h.updates
	}
	if fresh&^directions != 0 {
		d.attackedAt = h.updates
	}
	if !d.Keyboard() && d.held&before&directions != 0 {
		fresh = 0 // a stick that wobbles into a diagonal has not been pushed again
	}
	d.Command = d.directionCommand(fresh, elapsed)
	for _, control := range justPressed {
		d.Command |= d.command(&layout, control)
	}
}

// Plugged returns the devices that can be used now.
func (h *Hub) Plugged() []*Device {
	return slices.DeleteFunc(slices.Clone(h.Devices), func(d *Device) bool { return !d.Plugged })
}
