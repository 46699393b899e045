// Package everyday has plain English sentences on mixed subjects, such as users ask to have restyled. All are model-written.
package everyday

import (
	_ "embed" // for the sentences
	"strings"
)

//go:embed en.txt
var english string

// more has names, numbers, hedges, labels and long sentences. None of it is in the exam.
//
//go:embed en-more.txt
var more string

// Sentences returns those that forward pairs are made of, and the exam, which no generator may learn from.
func Sentences() (plain, exam []string) {
	for i, line := range lines(english) {
		if i%5 == 4 {
			exam = append(exam, line)
		} else {
			plain = append(plain, line)
		}
	}
	return append(plain, lines(more)...), exam
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }
