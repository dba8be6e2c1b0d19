// Package netsim simulates bad networks: in virtual time with a [Pipe], and live with [Shape]. A
// [Network] gives sockets that exist only in memory, for tests under testing/synctest.
package netsim

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Limits of a link.
const (
	maxLatency      = 10 * time.Second
	maxOutageTime   = 24 * time.Hour
	maxBurstPackets = 1000
)

// Link describes a network path. The zero value is a perfect one. Chances run from 0 to 1, and
// apply to each direction on its own.
type Link struct {
	// RoundTrip is split evenly between the directions.
	RoundTrip time.Duration
	// Jitter moves each packet's arrival by up to this much either way, which reorders some.
	Jitter time.Duration
	// Loss is the share of packets lost.
	Loss float64
	// Burst is the mean number of packets lost in a row. At 1 or less, losses are independent.
	Burst float64
	// Duplicate is the chance that a packet arrives twice.
	Duplicate float64
	// Corrupt is the chance that one bit of a packet is flipped.
	Corrupt float64
	Outages []Outage
	// Traces, if set, are the recorded capacity of each Direction.
	Traces [2]*Trace
}

// Outage is a time in which every packet sent is lost.
type Outage struct{ Start, Length time.Duration }

// Direction is one way along a link.
type Direction int

// Side 1 of a match sends Up, and side 2 Down.
const (
	Up Direction = iota
	Down
)

func preset(name string) (Link, bool) {
	const ms = time.Millisecond
	link, ok := map[string]Link{
		"lan":      {RoundTrip: 1 * ms},
		"cable":    {RoundTrip: 30 * ms, Jitter: 2 * ms, Loss: 0.001},
		"wifi":     {RoundTrip: 50 * ms, Jitter: 12 * ms, Loss: 0.02, Burst: 2},
		"lte":      {RoundTrip: 90 * ms, Jitter: 20 * ms, Loss: 0.02, Burst: 2},
		"overseas": {RoundTrip: 180 * ms, Jitter: 8 * ms, Loss: 0.01},
	}[name]
	return link, ok
}

// ParseLink reads a comma-separated list that may start with a preset (lan, cable, wifi, lte or
// overseas), such as "rtt=150ms,jitter=20ms,loss=5%" or "wifi,outage=10s@5s". The other options
// are burst=PACKETS, dup=1%, corrupt=1% and trace=PREFIX, which reads PREFIX.up and PREFIX.down.
func ParseLink(text string) (Link, error) {
	var link Link
	first := true
	for item := range strings.SplitSeq(text, ",") {
		key, value, isOption := strings.Cut(item, "=")
		key, value = strings.ToLower(strings.TrimSpace(key)), strings.TrimSpace(value)
		base, isPreset := preset(key)
		switch {
		case isOption:
			if err := link.set(key, value); err != nil {
				return Link{}, fmt.Errorf("link option %q: %w", strings.TrimSpace(item), err)
			}
		case key == "":
			continue
		case !isPreset:
			return Link{}, fmt.Errorf("unknown link %q: use lan, cable, wifi, lte, overseas, or a list such as rtt=150ms,loss=5%%", key)
		case !first:
			return Link{}, fmt.Errorf("the link preset %q must come first in the list", key)
		default:
			link = base
		}
		first = false
	}
	if link.Burst > 1 && link.Loss == 0 && strings.Contains(strings.ToLower(text), "burst") {
		return Link{}, errors.New("link option burst groups losses, so it needs a loss too, such as loss=5%")
	}
	return link, nil
}

func (l *Link) set(key, value string) (err error) {
	switch key {
	case "rtt":
		l.RoundTrip, err = parseDuration(value, maxLatency)
	case "jitter":
		l.Jitter, err = parseDuration(value, maxLatency)
	case "loss":
		l.Loss, err = parseChance(value)
	case "dup":
		l.Duplicate, err = parseChance(value)
	case "corrupt":
		l.Corrupt, err = parseChance(value)
	case "burst":
		if l.Burst, err = strconv.ParseFloat(value, 64); err != nil || !within(l.Burst, 1, maxBurstPackets) {
			err = fmt.Errorf("give the mean number of packets lost in a row, from 1 to %d", maxBurstPackets)
		}
	case "outage":
		err = l.addOutage(value)
	case "trace":
		if l.Traces[Up], err = ReadTrace(value + ".up"); err == nil {
			l.Traces[Down], err = ReadTrace(value + ".down")
		}
	default:
		err = errors.New("the options are rtt, jitter, loss, burst, dup, corrupt, outage and trace")
	}
	return err
}

func (l *Link) addOutage(value string) error {
	lengthText, startText, _ := strings.Cut(value, "@")
	length, lengthErr := parseDuration(lengthText, maxOutageTime)
	start, startErr := parseDuration(startText, maxOutageTime)
	if lengthErr != nil || startErr != nil {
		return errors.New("give a length and a start, such as 10s@5s")
	}
	l.Outages = append(l.Outages, Outage{Start: start, Length: length})
	return nil
}

func parseDuration(text string, limit time.Duration) (time.Duration, error) {
	span, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || span < 0 || span > limit {
		return 0, fmt.Errorf("give a time with its unit, such as 80ms, from 0 to %v", limit)
	}
	return span, nil
}

// parseChance insists on the percent sign, since a bare 0.5 could mean either of two things.
func parseChance(text string) (float64, error) {
	number, hasSign := strings.CutSuffix(text, "%")
	percent, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil || !within(percent, 0, 100) || !hasSign && percent != 0 {
		return 0, errors.New("give a percentage from 0% to 100%, with the % sign")
	}
	return percent / 100, nil
}

// within is false for NaN.
func within(value, low, high float64) bool { return value >= low && value <= high }
