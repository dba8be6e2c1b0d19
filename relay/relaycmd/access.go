package relaycmd

import (
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"strings"

	"github.com/backstep/backstep/netplay/textfile"
	"github.com/backstep/backstep/netplay/wire"
)

const maxPasswordFileBytes = 4 << 10

// accessFlags say who may use the relay, and whose word on an address is believed.
type accessFlags struct {
	Password      *string  `env:"${prefix}_PASSWORD" placeholder:"TEXT" help:"Make the relay private: games, pages and the API all need this password."`
	PasswordFile  string   `env:"${prefix}_PASSWORD_FILE" placeholder:"FILE" help:"Read that password from a file, where other users of the machine cannot see it."`
	AdminPassword string   `env:"${prefix}_ADMIN_PASSWORD" placeholder:"TEXT" help:"Make the admin pages ask for this password. Without one they answer only this machine."`
	TrustedProxy  []string `env:"${prefix}_TRUSTED_PROXY" placeholder:"ADDR" help:"The address or prefix of a reverse proxy whose X-Forwarded-For is believed. May be repeated."`
}

// password refuses an empty one, or a script's unset variable would leave the relay open to all.
func (f *accessFlags) password() (password string, err error) {
	switch {
	case f.Password != nil && f.PasswordFile != "":
		return "", errors.New("give --password or --password-file, not both")
	case f.Password != nil:
		password = *f.Password
	case f.PasswordFile != "":
		if password, err = readPassword(f.PasswordFile); err != nil {
			return "", fmt.Errorf("--password-file: %w", err)
		}
	default:
		return "", nil
	}
	if wire.CleanPassword(password) == "" {
		return "", errors.New("the password is empty; for a public relay, give neither --password nor --password-file, nor their variables")
	}
	return password, nil
}

func readPassword(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxPasswordFileBytes))
	return textfile.Decode(data), errors.Join(err, file.Close())
}

func (f *accessFlags) proxies() (prefixes []netip.Prefix, err error) {
	for text := range strings.FieldsSeq(strings.Join(f.TrustedProxy, " ")) {
		prefix, err := netip.ParsePrefix(text)
		if address, addressErr := netip.ParseAddr(strings.Trim(text, "[]")); addressErr == nil {
			prefix, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("--trusted-proxy: %.80q is not an address such as 127.0.0.1, or a prefix such as 10.0.0.0/8", text)
		}
		prefixes = append(prefixes, prefix)
	}
	return prefixes, nil
}
