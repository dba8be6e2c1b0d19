package hop

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fakeOption is a socket option that the system may refuse.
type fakeOption struct {
	value                  int
	refusesGet, refusesSet bool
}

func (f *fakeOption) option() option {
	refusal := map[bool]error{true: syscall.EINVAL}
	return option{
		get: func() (int, error) { return f.value, refusal[f.refusesGet] },
		set: func(value int) error {
			if !f.refusesSet {
				f.value = value
			}
			return refusal[f.refusesSet]
		},
	}
}

// On macOS a dual-stack socket refuses IP_TTL, and its hop limit holds for IPv4 too.
func TestTheHopLimitServesWhereTheTTLIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		ttl  fakeOption
		want [2]int
	}{
		"Linux":       {fakeOption{value: 64}, [2]int{2, 64}},
		"macOS":       {fakeOption{value: 64, refusesGet: true, refusesSet: true}, [2]int{64, 2}},
		"only to set": {fakeOption{value: 64, refusesSet: true}, [2]int{64, 2}},
	} {
		hopLimit := fakeOption{value: 64}
		var sentWith [2]int
		require.NoError(t, withLimit(2, func() error {
			sentWith = [2]int{c.ttl.value, hopLimit.value}
			return nil
		}, c.ttl.option(), hopLimit.option()), name)
		assert.Equal(t, c.want, sentWith, name)
		assert.Equal(t, [2]int{64, 64}, [2]int{c.ttl.value, hopLimit.value}, "%s: afterwards", name)
	}
}

func TestNothingIsSentIfNoLimitCanBeSet(t *testing.T) {
	refused := fakeOption{refusesSet: true}
	err := withLimit(2, func() error {
		t.Error("it would reach the opponent's router, and spoil its mapping")
		return nil
	}, refused.option(), refused.option())
	assert.ErrorIs(t, err, syscall.EINVAL)
}
