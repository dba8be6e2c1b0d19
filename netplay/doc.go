// Package netplay carries a rollback match over the internet: a 1v1 match directly or through a relay, and a
// group's on a relay.
//
// In a 1v1 match both players get a [Conn]: a connection that is encrypted from end to end and kept
// alive by goroutines of its own. On it they [Conn.Play] one [Match] after another.
//
// For a direct match one side calls [Host] and the other [Dial]. Otherwise both call [DialRelay],
// meet in a room or the queue, and need no open port: play starts through the relay and goes direct
// if it can.
//
// A [Group] is a match of 1 to 16 players who drop in and out. It has no Conn: the relay clocks it. See [Relay.JoinGroup].
//
// # Inside
//
// This package only ties together the parts in netplay/internal, each of which has an overview:
//
//	carrier      UDP and WebSocket
//	transport    the handshake, the encrypted channel and the reliable stream
//	paths        NAT probing, and the choice between a direct path and the relay
//	peer         the connection to the opponent, behind a Conn
//	relayclient  the connection to the relay, behind a Relay
//	journal      the file from which a match is rejoined
//	desync       the search for where two states parted
//	playback     the pace of a Broadcast
//	groupclient  what passes between a Group and its relay
//	groupplay    the running of a Group's game
//
// A Match through a relay also runs package refclient, for uploads, signatures and rulings.
//
// There are three main locks. They are taken in this order, and no code of the game's runs under any of
// them: a Relay's record of its opponent, the peer connection's, the relay client's. A fourth, over a
// Relay's record of a missed verdict, is followed only by the relay client's.
package netplay
