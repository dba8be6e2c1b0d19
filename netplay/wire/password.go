package wire

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"
)

const (
	// MaxPasswordRunes is the length of the longest password.
	MaxPasswordRunes = 128
	// passwordRounds slows the guesses of someone who has posed as a relay, and so has a proof to try them on.
	passwordRounds = 100_000
)

// PasswordKey stands for a private relay's password. Only proofs of it are sent, never itself.
type PasswordKey []byte

// CleanPassword makes the same of a password however it was typed or pasted.
func CleanPassword(password string) string { return norm.NFC.String(strings.TrimSpace(password)) }

// NewPasswordKey takes some tens of milliseconds. It returns nil for an empty password.
func NewPasswordKey(password string) (PasswordKey, error) {
	password = CleanPassword(password)
	switch {
	case password == "":
		return nil, nil
	case password != CleanText(password, MaxPasswordRunes):
		return nil, fmt.Errorf("a password is one line of at most %d characters, and none of them a control character", MaxPasswordRunes)
	}
	return pbkdf2.Key(sha256.New, password, []byte("backstep relay password"), passwordRounds, sha256.Size)
}

// Sign returns the HMAC of a label and some data, or nil if the key is.
func (k PasswordKey) Sign(label string, data []byte) []byte {
	if k == nil {
		return nil
	}
	mac := hmac.New(sha256.New, k)
	mac.Write(append([]byte(label), data...))
	return mac.Sum(nil)
}

// Proof is for the Hello on the channel with that Binding, and is of no use on any other.
func (k PasswordKey) Proof(binding [keyBytes]byte) []byte { return k.Sign("hello", binding[:]) }

// Bearer is the token with which a game reads a private relay's web site.
func (k PasswordKey) Bearer() string { return hex.EncodeToString(k.Sign("web", nil)) }
