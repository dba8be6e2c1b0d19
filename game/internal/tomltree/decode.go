package tomltree

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// ReportDecodeError words an error from go-toml's decoder for the person who wrote the file.
func ReportDecodeError(err error, report Reporter) {
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		for _, key := range unknown.Errors {
			line, _ := key.Position()
			report(line, fmt.Sprintf("unknown key %.80q; check its spelling", strings.Join(key.Key(), ".")))
		}
		return
	}
	line := 1
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ = syntax.Position()
	}
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if strings.HasPrefix(message, "cannot ") { // the rest of such a message names Go types
		message = "this is the wrong kind of value for its key; check the quotes and brackets"
	}
	report(line, fmt.Sprintf("%.200s", message))
}
