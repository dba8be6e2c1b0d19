package netsim

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	maxTraceBytes = 64 << 20
	// slotBytes is what each line of a trace lets through.
	slotBytes = 1500
	// headerBytes is what IPv4 and UDP add to a payload.
	headerBytes = 28
)

// Trace is the recorded capacity of one direction of a link. It repeats.
type Trace struct {
	slots []time.Duration // ascending; the last is the trace's length, and is not zero
}

// ReadTrace reads a Mahimahi trace of up to 64 MiB: on each line, a millisecond at which 1,500
// bytes can cross.
func ReadTrace(path string) (*Trace, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // only read
	text, err := io.ReadAll(io.LimitReader(file, maxTraceBytes+1))
	if err != nil {
		return nil, err
	}
	if len(text) > maxTraceBytes {
		return nil, fmt.Errorf("%s: a trace may hold at most 64 MiB", path)
	}

	var slots []time.Duration
	latest, number := time.Duration(0), 0
	for line := range strings.Lines(strings.TrimPrefix(string(text), "\ufeff")) {
		number++
		line = strings.TrimSpace(line)
		if line == "" {
			continue
		}
		millis, err := strconv.ParseUint(line, 10, 32)
		slot := time.Duration(millis) * time.Millisecond
		if err != nil || slot < latest {
			return nil, fmt.Errorf("%s:%d: %.20q is not a whole number of milliseconds from %d up", path, number, line, latest.Milliseconds())
		}
		slots, latest = append(slots, slot), slot
	}
	if latest == 0 {
		return nil, fmt.Errorf("%s: the trace has no line past 0 ms", path)
	}
	return &Trace{slots: slots}, nil
}

// slotAt is the time of a slot, counting on through the repeats.
func (t *Trace) slotAt(index int64) time.Duration {
	count := int64(len(t.slots))
	return time.Duration(index/count)*t.slots[count-1] + t.slots[index%count]
}

// firstSlotFrom is the first slot that is not before at.
func (t *Trace) firstSlotFrom(at time.Duration) int64 {
	length := t.slots[len(t.slots)-1]
	laps := int64(max(at-1, 0) / length)
	index, _ := slices.BinarySearch(t.slots, at-time.Duration(laps)*length)
	return laps*int64(len(t.slots)) + int64(index)
}

// bottleneck is the queue in front of a traced link.
type bottleneck struct {
	trace     *Trace
	slot      int64 // the slot being filled
	usedBytes int
}

// cross returns when the last byte of a packet that joins the queue now gets through.
func (b *bottleneck) cross(now time.Duration, payloadBytes int) time.Duration {
	if b.trace == nil || len(b.trace.slots) == 0 {
		return now
	}
	if b.trace.slotAt(b.slot) < now {
		b.slot, b.usedBytes = b.trace.firstSlotFrom(now), 0
	}
	for b.usedBytes += payloadBytes + headerBytes; b.usedBytes > slotBytes; b.usedBytes -= slotBytes {
		b.slot++
	}
	return b.trace.slotAt(b.slot)
}
