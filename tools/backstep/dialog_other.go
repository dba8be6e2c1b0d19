//go:build !windows

package main

// showIfUnseen has nothing to do, since these systems keep a program's standard error after it has ended.
func showIfUnseen(string) {}
