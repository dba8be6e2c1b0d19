package relaycmd

import "os"

// catchHangUps has no signal to catch in WebAssembly.
func catchHangUps() (hangUps <-chan os.Signal, stop func()) { return nil, func() {} }
