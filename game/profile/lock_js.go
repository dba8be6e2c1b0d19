package profile

import "os"

// tryLock takes the page's word, since only the page can ask the browser's other tabs.
func (Dir) tryLock() (locked bool, unlock func() error, err error) {
	return os.Getenv("BACKSTEP_OTHER_TAB") == "", func() error { return nil }, nil
}
