package tomltree

import (
	"cmp"
	"fmt"
	"strings"
)

// FirstDecodeError returns the first of a decoder's complaints, with its line.
func FirstDecodeError(path string, decodeErr error) (err error) {
	ReportDecodeError(decodeErr, func(line int, message string) {
		if strings.HasSuffix(message, "at start of value") {
			message = `this is no value; a word needs straight quotes, as in "auto", and a switch is true or false`
		}
		err = cmp.Or(err, fmt.Errorf("%s:%d: %s", path, line, message))
	})
	return err
}
