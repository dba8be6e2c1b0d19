// Command backstep-web is the game for browsers. Built for WebAssembly it is the game itself. Run
// on any other platform it builds that, with its page, into a folder for a relay to serve.
package main
