package wire

import "github.com/backstep/backstep/rollback"

// maxEvidenceSignatures is the one at the first input, and the one at the last.
const maxEvidenceSignatures = 2

// WantEvidence asks a player for what the opponent has signed. It needs FeatureEvidence.
type WantEvidence struct {
	// Number rises with each request, from 1.
	Number int `json:"number"`
	// From is how many of the opponent's inputs the relay has.
	From int32 `json:"from"`
}

// Evidence is some of the opponent's inputs and signatures. It needs FeatureEvidence.
type Evidence struct {
	// Number is that of the WantEvidence that it answers, or 0.
	Number int `json:"number,omitempty"`
	// Signed is in order of frames. The last one ends where the inputs do.
	Signed []SignedInputs `json:"seals,omitempty"`
	// Runs is empty, or the inputs as SetInputs encodes them.
	Runs []byte `json:"inputs,omitempty"`
}

// SetInputs encodes the inputs from a frame on, of which there must be at most MaxInputsFrames.
func (e *Evidence) SetInputs(inputs []rollback.Input, first int) {
	e.Runs = NewInputs(inputs, first).appendRuns(nil)
}

// Inputs decodes them.
func (e *Evidence) Inputs() (*Inputs, error) { return parseRuns(0, e.Runs) }
