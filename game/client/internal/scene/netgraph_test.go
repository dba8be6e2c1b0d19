package scene

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestTheNetGraphCountsEachRollbackOnceAndForgetsAfterTenSeconds(t *testing.T) {
	var graph NetGraph
	const ping = 80 * time.Millisecond
	sample := NetSample{Ping: ping, Depth: 6, Rollbacks: 2, Stalls: 3}
	for range 90 {
		graph.Add(sample, columnTime)
	}
	assert.Equal(t, sample, graph.worst())
	graph.Add(sample, 2*time.Second)
	assert.Equal(t, NetSample{Ping: ping}, graph.worst(), "the last rollback's depth is old news")
}
