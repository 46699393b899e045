// Package meaning judges whether a rewrite says what its source does: by rules, and then by a model of natural language inference.
package meaning

import (
	"context"
	"slices"
)

// Version names these rules and limits. It changes whenever a verdict could.
const Version = "1"

// Judge passes or refuses rewrites. Its zero value has only the rules.
type Judge struct {
	NLI    NLI                    // nil where the language has none
	Known  func(word string) bool // whether a lower-case word is the author's or the language's; nil skips that check
	Common func(word string) bool // whether a capitalised word is no name; may be nil
}

// rules are tried in this order, and the first that is broken names the fault.
var rules = []struct {
	fault  string
	broken func(pair) bool
}{
	{"negation", flipsNegation},
	{"name", changesName},
	{"number", changesNumber},
	{"person", shiftsPerson},
	{"loop", loops},
	{"placeholder", reordersPlaceholders},
	{"mark", straysMark},
	{"question", changesMood},
	{"label", outgrowsLabel},
	{"qualifier", changesQualifier},
	{"role", swapsRoles},
	{"clause", changesClauses},
	{"word", coinsWord},
}

// Screen names the rule that a rewrite breaks, or returns nothing. It runs no model.
func (j Judge) Screen(source, rewrite string) (fault string) {
	if source == rewrite {
		return ""
	}
	p := j.read(source, rewrite)
	for _, rule := range rules {
		if rule.broken(p) {
			return rule.fault
		}
	}
	return ""
}

// Check names each rewrite's fault, if it has one: a rule's, "entailment" from the model, or "drift" where there is none.
func (j Judge) Check(ctx context.Context, sources, rewrites []string) (faults []string, err error) {
	faults = make([]string, len(sources))
	var open []int
	for i, source := range sources {
		if faults[i] = j.Screen(source, rewrites[i]); faults[i] != "" || source == rewrites[i] {
			continue
		} else if j.NLI != nil {
			open = append(open, i)
		} else if drifts(j.read(source, rewrites[i])) {
			faults[i] = "drift"
		}
	}
	// Most rewrites that fail do so backwards, by saying less, and those are spared the second pass.
	for _, backwards := range []bool{true, false} {
		if len(open) == 0 {
			break
		}
		var premises, hypotheses []string
		for _, i := range open {
			premises, hypotheses = append(premises, sources[i]), append(hypotheses, Standardize(rewrites[i], sources[i]))
		}
		if backwards {
			premises, hypotheses = hypotheses, premises
		}
		entailment, _, err := j.NLI.Infer(ctx, premises, hypotheses)
		if err != nil {
			return nil, err
		}
		for k, i := range open {
			if entailment[k] < minEntailment {
				faults[i] = "entailment"
			}
		}
		open = slices.DeleteFunc(open, func(i int) bool { return faults[i] != "" })
	}
	return faults, nil
}

// NLI gives the probabilities that each premise entails, and contradicts, its hypothesis.
type NLI interface {
	Infer(ctx context.Context, premises, hypotheses []string) (entailment, contradiction []float64, err error)
}

const minEntailment = 0.9
