package determinism

import (
	"testing"

	"golang.org/x/tools/go/analysis/analysistest"
)

// Each file of the package tries one rule. A line with no "want" comment must have no finding.
func TestEachRuleFindsItsLinesAndNoOthers(t *testing.T) {
	analysistest.Run(t, analysistest.TestData(), NewAnalyzer(), "sim")
}
