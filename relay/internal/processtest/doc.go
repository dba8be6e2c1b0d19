// Package processtest tests real backstep-relay processes, on loopback and in real time. What takes how
// long is only logged here; package relay asserts it in virtual time.
package processtest
