// Package releasetest tests the present commands together with those of every release in releases.txt, as
// real processes. Its tests know only flags, output and the relay's HTTP API, so that they hold through
// any change to the code behind those.
package releasetest
