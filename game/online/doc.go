// Package online takes a player from connecting to one match after another. The menus and the
// commands play, watch and demo all drive the same [Flow]. A command's flow is Unattended: its player
// is always ready, accepts any opponent at once, and stops after one match, or in a lounge after several.
//
// # Phases
//
//	From        To          When
//	Connecting  Waiting     we are in a room, at the queue, listening, or connected to a host
//	Connecting  Playing     the relay still holds a match of ours, which is rejoined whatever the Mode
//	Waiting     Offered     both players are ready, and we have not yet seen the link to this opponent
//	Waiting     Starting    both are ready, and we have seen the link or are Unattended
//	Waiting     Playing     the match that a spectator waits for has begun
//	Offered     Starting    Accept
//	Offered     Waiting     Decline, the opponent leaves, or the time to accept runs out
//	Starting    Playing     the opponent has accepted too
//	Starting    Waiting     Decline, the opponent leaves, or either side refuses the match
//	Playing     Waiting     the match is over
//	any         Ended       an error that is not retried, or an Unattended flow's last match is over
//
// # Retries
//
// Resending packets and reconnecting to a relay are netplay's work. The flow adds these rules:
//
//  1. Failing to connect, to rejoin, or to enter a room or the queue ends the flow. So does losing the
//     relay for good, or the host that we joined. One exception: an Unattended spectator asks five times,
//     a second apart, for a room that does not exist, as a script may start it before the players.
//  2. When the opponent leaves before the match starts, we wait for another: in the same room, in the
//     queue, or by listening again on the same port.
//  3. When a match is refused, we go back to Waiting and are not ready, so that the player can choose
//     another fighter or the pack classic. An Unattended flow has nobody to choose, so it ends.
//
// # Tournaments
//
// In the mode Tournament the flow enters the room of each call by itself, and accepts the opponent. It never gives up a
// call that stands, and seeks a lost relay for ten minutes. An Unattended one ends once its place is certain.
//
// # Results
//
// Show [Match.Winner], not the winner of Result: in a refereed match only the verdict names one. A verdict
// that comes after the match is Done, or for an earlier process's match, is in Flow.Missed.
//
// # Lounges
//
// A Room may turn out to be a lounge. The flow is then Waiting while others play, and Flow.Watching has their
// match. The player may choose and get ready meanwhile, and is never Offered a match.
//
// # Packs
//
// In a Room the flow offers the packs that its choice needs. [Flow.LackedPack] is the opponent's offer if we need
// it, and [Flow.FetchPack] gets it. A download runs beside the tasks, and ends when a match is offered.
//
// # Addresses
//
// [ParseRelay], [ParseRoom] and [ParseHost] read what a player has typed or pasted. [SearchLAN] lists the relays
// and hosts on the local network, where a Host is announced while it waits.
//
// # Concurrency
//
// A Flow and its Match belong to one goroutine at a time, and have no lock. No method but Wait and Close
// blocks, and none needs a window. Each call that would block runs as a task on a goroutine of its own,
// one task at a time. A task does not change the Flow: it returns a function, which Update then runs.
//
// The package is exported for the commands' sake, and its Go names are not promised to later releases.
package online
