package settings

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/backstep/backstep/netplay"
	"github.com/backstep/backstep/rollback"
)

// DefaultPort is the one that a direct match is hosted on.
const DefaultPort = 7000

// Online is what the online menus remember.
type Online struct {
	Name    string `toml:"name"`
	Fighter string `toml:"fighter"`
	Relay   string `toml:"relay"`
	// Room and Host are those last entered and joined.
	Room string `toml:"room"`
	Host string `toml:"host"`
	Port int    `toml:"port"`
	// Delay is in frames, or netplay.AutoDelay.
	Delay     int  `toml:"delay"`
	RelayOnly bool `toml:"relay_only"`
}

// typedOnline is the table as a person may write it.
type typedOnline struct {
	Online
	Delay typedDelay `toml:"delay"`
}

// typedDelay is a number of frames, or "auto".
type typedDelay struct{ text string }

func (d *typedDelay) UnmarshalText(text []byte) error {
	d.text = strings.ToLower(strings.TrimSpace(string(text)))
	return nil
}

func (t *typedOnline) online() (Online, error) {
	o := t.Online
	if text := t.Delay.text; text != "" && text != "auto" && text != "automatic" {
		frames, err := strconv.ParseInt(text, 0, 32) // base 0 takes every form of number that TOML has
		if err != nil {
			return o, fmt.Errorf("online.delay: %.40q is not a number of frames, or \"auto\"", text)
		}
		o.Delay = int(frames)
	}
	o.Fighter = strings.TrimSpace(o.Fighter)
	return o, o.check()
}

func defaultOnline() Online { return Online{Port: DefaultPort, Delay: netplay.AutoDelay} }

func (o *Online) check() error {
	if err := netplay.CheckName(o.Name); err != nil {
		return fmt.Errorf("online.name: %w", err)
	}
	if o.Port < 1 || o.Port > 65535 {
		return fmt.Errorf("online.port: %d is outside 1 to 65535", o.Port)
	}
	if o.Delay < netplay.AutoDelay || o.Delay > rollback.MaxDelay {
		return fmt.Errorf("online.delay: %d is not 0 to %d frames, or \"auto\"", o.Delay, rollback.MaxDelay)
	}
	return nil
}

func (o *Online) append(text []byte) []byte {
	if *o == defaultOnline() {
		return text
	}
	table, _ := toml.Marshal(o) // strings, numbers and booleans always encode
	return append(append(text, "\n[online]\n"...), table...)
}
