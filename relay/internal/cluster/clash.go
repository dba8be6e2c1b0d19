package cluster

import (
	"errors"
	"fmt"
	"time"
)

// sharedNameTime is how long a renewal of our lease by another process is remembered.
const sharedNameTime = 2 * time.Second

// Clash says why this relay and another of the service cannot both be set up right, or is nil.
func (c *Cluster) Clash() error {
	self := c.config.Self
	sameAddress := c.find(func(r relay) bool { return r.Name != self.Name && r.Address == self.Address && r.alive() })
	if sameAddress != nil || time.Since(c.renewedByOtherAt) < sharedNameTime {
		return fmt.Errorf("another relay advertises %s too; give each the address at which players reach it", self.Address)
	}
	if c.find(func(r relay) bool { return r.PasswordID != self.PasswordID && r.alive() }) != nil {
		return errors.New("the service's relays do not all have the same password")
	}
	return nil
}
