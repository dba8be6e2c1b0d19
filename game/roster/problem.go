package roster

import (
	"fmt"
	"strings"

	"github.com/backstep/backstep/game/internal/datafile"
)

// Problem is one mistake in the data.
type Problem struct {
	// File is the path inside the assets folder.
	File string `json:"file"`
	// Line is 0 when the mistake is with the file as a whole.
	Line int `json:"line"`
	// Column counts characters from 1. It is 0 unless the mistake is inside an expression.
	Column int `json:"column,omitempty"`
	// Subject is the move, or in other files the section, that holds the mistake.
	Subject string `json:"subject,omitempty"`
	// Message says what is wrong and how to fix it.
	Message string `json:"message"`
}

func (p Problem) String() string {
	text := p.File
	if p.Line > 0 {
		text += fmt.Sprintf(":%d", p.Line)
	}
	if p.Column > 0 {
		text += fmt.Sprintf(":%d", p.Column)
	}
	if p.Subject != "" {
		text += ": " + p.Subject
	}
	return text + ": " + p.Message
}

// InvalidError lists every mistake in the data, by file and line.
type InvalidError struct {
	Problems []Problem
	// Truncated is set if there were too many to list.
	Truncated bool
	// Warnings may explain the problems. They are of the constants and the mechanics, such as one that is switched off.
	Warnings []Problem
}

// Error gives one line for each problem.
func (e *InvalidError) Error() string {
	var lines []string
	for _, problem := range e.Problems {
		lines = append(lines, problem.String())
	}
	if e.Truncated {
		lines = append(lines, fmt.Sprintf("stopped after %d mistakes", len(e.Problems)))
	}
	return strings.Join(lines, "\n")
}

func problemsOf(report *datafile.Report) []Problem {
	var problems []Problem
	for _, problem := range report.Problems() {
		problems = append(problems, Problem(problem))
	}
	return problems
}

func errorOf(report *datafile.Report) error {
	if problems := problemsOf(report); len(problems) > 0 {
		return &InvalidError{Problems: problems, Truncated: report.Full()}
	}
	return nil
}
