package menu

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestResultsNameTheSlowComputerAndNeverGradeItGood(t *testing.T) {
	for want, shares := range map[string][2]float64{"yours": {0.9, 0}, "opponent's": {0.01, 0.05}, "both": {0.5, 0.1}} {
		metric, found := slowMetric(shares[0], shares[1])
		assert.True(t, found)
		assert.Equal(t, want, metric.Value)
		assert.Greater(t, metric.Grade, 1)
	}
	_, found := slowMetric(0.01, 0)
	assert.False(t, found)
}
