package keystore

import (
	"os"
	"syscall/js"
)

// tabs is the page's object that asks the browser's other tabs. A page of someone else's may have none.
func tabs() js.Value { return js.Global().Get("backstepTabs") }

func (d Dir) tryLock() (locked bool, unlock func() error, err error) {
	if !tabs().Truthy() {
		return os.Getenv("BACKSTEP_OTHER_TAB") == "", func() error { return nil }, nil
	}
	answers := make(chan bool, 1)
	answer := js.FuncOf(func(_ js.Value, args []js.Value) any {
		answers <- args[0].Bool()
		return nil
	})
	defer answer.Release()
	tabs().Call("lock", string(d)).Call("then", answer)
	return <-answers, func() error {
		tabs().Call("unlock", string(d))
		return nil
	}, nil
}

// lockRelays locks nothing: asking the other tabs can take seconds, and a change takes a millisecond.
func (Dir) lockRelays() (unlock func() error, err error) { return func() error { return nil }, nil }

// guestDir is a folder of this tab's own, which outlasts a reload.
func guestDir() Dir {
	if !tabs().Truthy() {
		return ""
	}
	return Dir(tabs().Get("guestFolder").String())
}
