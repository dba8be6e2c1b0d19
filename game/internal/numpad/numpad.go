// Package numpad names the stick's directions, with forward toward the opponent.
package numpad

import "github.com/backstep/backstep/game/roster"

// The directions, numbered as on a keyboard's number pad.
const (
	DownBack roster.Direction = iota + 1
	Down
	DownForward
	Back
	Neutral
	Forward
	UpBack
	Up
	UpForward
)
