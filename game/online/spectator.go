package online

import "github.com/backstep/backstep/netplay"

// StartSpectator watches a running match of our relay in Spectator, while this flow keeps its place there. A relay
// allows a key one connection, so the spectator has a throwaway key.
func (f *Flow) StartSpectator(matchID string) {
	f.StopSpectator()
	config := Config{
		Mode: Spectate, Address: f.Address, MatchID: matchID,
		Profile: f.Profile, Roster: f.Roster, Options: f.Options, Relay: f.Relay, Log: f.Log,
	}
	config.Options.Key, config.Relay.Journal = netplay.NewKey(), ""
	f.Spectator = Start(config)
	f.Spectator.Guest = true
}

// StopSpectator closes any Spectator in the background.
func (f *Flow) StopSpectator() {
	spectator := f.Spectator
	if spectator == nil {
		return
	}
	f.Spectator = nil
	f.goroutines.Go(func() { _ = spectator.Close() }) // it has nothing to save
}
