// Package neterr has the errors that netplay's parts share. Package netplay exports and documents them.
package neterr

import (
	"errors"
	"fmt"
)

// The kinds of error that callers of netplay can test for.
var (
	ErrAddress      = errors.New("bad address")
	ErrNoAnswer     = errors.New("no answer")
	ErrRefused      = errors.New("match refused")
	ErrKeyChanged   = errors.New("key changed")
	ErrFull         = errors.New("full")
	ErrLounge       = fmt.Errorf("%w: it is a lounge", ErrFull)
	ErrUnavailable  = fmt.Errorf("%w for now", ErrRefused)
	ErrPassword     = fmt.Errorf("%w for want of the password", ErrRefused)
	ErrNoRoom       = errors.New("no such room")
	ErrDisconnected = errors.New("disconnected")
)

// ErrRemoved is a kick, a ban or an erasure. The relay has then given up any match of ours.
var ErrRemoved = fmt.Errorf("%w by a moderator", ErrRefused)

// Cases of ErrDisconnected that several parts report.
var (
	ErrLeft           = fmt.Errorf("%w: you left the match", ErrDisconnected)
	ErrOpponentLeft   = fmt.Errorf("%w: the opponent left", ErrDisconnected)
	ErrOpponentSilent = fmt.Errorf("%w: the opponent does not answer", ErrDisconnected)
)
