// Package rollback keeps a deterministic game in step across machines. A [Session] predicts the
// remote players, and when their real input differs it restores an earlier state and simulates
// forward again.
//
// A game is a state and a step function; see [Flat]. [Reflected] takes a state with slices and
// maps, [Tracked] a large one, and [Sparse] one that is slow to save. The session decides when frames
// run: call [Session.Update] as often as you draw, and it runs the frames that are due.
//
// The package has no socket, goroutine or clock. Time is an argument, and packets go in and come
// out as bytes, so any datagram transport will do and tests run in virtual time. Packets may be
// lost, repeated or reordered, but the transport must drop damaged and forged ones. Package
// netplay is such a transport.
//
// Nothing here is safe for concurrent use, and callbacks must not call Update or Receive. A call of either while
// Update is running is refused: see [Session.Receive] and [Session.Err].
package rollback
