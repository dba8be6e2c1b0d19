// Package adversary has only tests. They search for a way to cheat the referee.
//
// A seed composes a dishonest client out of small moves, and mixes it with failing lines and a relay that
// restarts. The real room, referee, refclient and rollback session play that out. All are state machines, and
// here they run on one goroutine with a model of the network, so a seed reproduces its run exactly. TestCheatsAmongFaults
// in package relay covers what this leaves out: encryption, rate limits, the database and services.
package adversary
