// Package meaning judges whether a rewrite says what its source does: by rules, and then by a model of natural language inference.
package meaning

import (
	"context"
	"slices"
)

// Version names these rules and limits. It changes whenever a verdict could.
const Version = "3"

// Entailment is the fault of a rewrite that breaks no rule, and that the model refuses.
const Entailment = "entailment"

// Judge passes or refuses rewrites. Its zero value has only the rules.
type Judge struct {
	NLI    NLI                    // nil where the language has none
	Known  func(word string) bool // whether a lower-case word is the author's or the language's; nil skips that check
	Word   func(word string) bool // whether a rarer one is real, so that a rewrite may bring it in; may be nil
	Common func(word string) bool // whether a capitalised word is no name; may be nil

	Model  string   // the NLI model's name, which chooses its limit; empty for English's default
	Slack  float64  // lowers that limit, in log odds
	Waived []string // the faults whose rules are off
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
	{"mark", shouts},
	{"mark", misprints},
	{"mark", breaksLine},
	{"mark", joinsWords},
	{"question", changesMood},
	{"label", outgrowsLabel},
	{"qualifier", changesQualifier},
	{"role", swapsRoles},
	{"clause", changesClauses},
	{"slur", gainsSlur},
	{"word", coinsWord},
	{"word", misplacesPrefix},
	{"grammar", botchesDialect},
	{"grammar", misusesMine},
	{"grammar", mixesAddress},
	{"grammar", doublesVerb},
	{"term", losesTerm},
	{"tense", losesTense},
	{"tense", swapsTense},
	{"omission", omits},
	{"request", turnsRequest},
	{"preposition", swapsPreposition},
}

// Screen names the rule that a rewrite breaks, or returns nothing. It runs no model.
func (j Judge) Screen(source, rewrite string) (fault string) {
	if source == rewrite {
		return ""
	}
	p := j.read(source, rewrite)
	for _, rule := range rules {
		if !slices.Contains(j.Waived, rule.fault) && rule.broken(p) {
			return rule.fault
		}
	}
	return ""
}

// Check names each rewrite's fault, if it has one: a rule's, Entailment, or "drift" where there is no model.
func (j Judge) Check(ctx context.Context, sources, rewrites []string) (faults []string, err error) {
	faults = make([]string, len(sources))
	var open []int
	for i, source := range sources {
		if faults[i] = j.Screen(source, rewrites[i]); faults[i] != "" || Respelt(source, rewrites[i]) {
			continue
		} else if j.NLI != nil {
			open = append(open, i)
		} else if drifts(j.read(source, rewrites[i])) {
			faults[i] = "drift"
		}
	}
	refuted, err := j.refuted(ctx, sources, rewrites, open)
	if err != nil {
		return nil, err
	}
	for _, i := range refuted {
		faults[i] = Entailment
	}
	return faults, nil
}
