package relayclient

// Role is what we have last asked the relay to make us.
type Role int

// The roles. NoRole holds before the first request, and after Exit.
const (
	NoRole Role = iota
	PlayerRole
	SpectatorRole
	GroupRole
)

// Role does not wait for the relay's answer, and does not change if that is a refusal.
func (c *Client) Role() (role Role) {
	c.loop.Do(func(m *machine) {
		switch member := &m.membership; {
		case member.group != nil:
			role = GroupRole
		case member.enter != nil && member.enter.Watch:
			role = SpectatorRole
		case member.enter != nil || member.queue != nil || member.match != nil || member.room != nil:
			role = PlayerRole
		}
	})
	return role
}
