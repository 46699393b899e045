package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/state/topics"
	"github.com/idiolect/idiolect/internal/testkit"
	"github.com/idiolect/idiolect/internal/text/prose"
	"github.com/idiolect/idiolect/schemas"
	"github.com/idiolect/idiolect/streams"
)

// The model knows the example pairs by heart, and makes nonsense of anything else.
func TestRewritesAreGuardedSteeredAndCorrected(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.startFromATaughtBase()
	u.run("import", "pairs", u.pairs("pairs.tsv", 0, 60), "--style", "pirate")
	u.fails(1, "no model yet", "correct", "--style", "pirate", "Hello.", "Ahoy!")
	u.run("train", "--style", "pirate")
	checkGuard(u)
	checkSteering(u)
	checkCorrections(u)
}

func (u *user) transferAll(lines []string, flags ...string) (results []schemas.TransferResult) {
	printed, log, _ := u.try(strings.Join(lines, "\n"), append([]string{"transfer", "--style", "pirate", "--scores"}, flags...)...)
	for line := range strings.Lines(printed) {
		results = append(results, schemas.TransferResult{})
		check(u.t, json.Unmarshal([]byte(line), &results[len(results)-1]))
	}
	if len(results) != len(lines) {
		u.t.Fatalf("%d results for %d lines: %s", len(results), len(lines), log)
	}
	return results
}

func checkGuard(u *user) {
	facts := []string{"We sail to Valparaiso.", "It costs 8,417 pesos."}
	for i, r := range u.transferAll(facts) {
		if r.Text != facts[i] || r.Replaced != 1 || r.Skipped != 1 {
			u.t.Errorf("%q became %+v", facts[i], r)
		}
	}
	lines := []string{"Hello, I am the new accountant.", "Glaciers carve valleys."}
	for _, flags := range [][]string{nil, {"--verify", "--set", "gate.nli_model=" + testkit.NLI}} {
		if got := u.transferAll(lines, flags...); got[0].Text == lines[0] || got[1].Text != lines[1] || got[1].Replaced != 1 || got[1].Skipped != 1 {
			u.t.Errorf("with %q: %+v", flags, got)
		}
	}
	u.fails(1, "gate.nli_model", "transfer", "--style", "pirate", "--verify", lines[0])
}

func checkSteering(u *user) {
	var lines []string
	var changes []float64
	for _, row := range u.rows[:20] {
		lines = append(lines, row.Neutral)
	}
	for _, strength := range []string{"0", "0.5", "1"} {
		var change float64
		for i, r := range u.transferAll(lines, "--strength", strength) {
			change += prose.Change(lines[i], r.Text)
		}
		changes = append(changes, change)
	}
	if !(changes[0] < changes[1] && changes[1] < changes[2]) {
		u.t.Errorf("the strengths change %v", changes)
	}
	u.fails(1, "between 0 and 1", "transfer", "--style", "pirate", "--strength", "NaN", lines[0])
	most := 0 // the check leaves some sentences fewer
	for i, r := range u.transferAll(lines, "--alternatives", "3") {
		several := prose.Each(r.Alternatives, prose.Letters)
		if most = max(most, len(several)); len(slices.Compact(slices.Sorted(slices.Values(several)))) != len(several) {
			u.t.Errorf("the alternatives are %q", several)
		}
		if i == 0 && u.run("transfer", "--style", "pirate", "--alternatives", "3", lines[0]) != strings.Join(r.Alternatives, "\n")+"\n" {
			u.t.Errorf("an argument has other alternatives than %q", r.Alternatives)
		}
	}
	if most != 3 {
		u.t.Errorf("the most alternatives are %d", most)
	}
}

func checkCorrections(u *user) {
	t, input := u.t, u.rows[0].Neutral
	edited := func() (outputs []string) {
		for _, pair := range events[schemas.Pair](u, "export", "pairs", "--style", "pirate") {
			if pair.Origin == schemas.OriginEdited {
				outputs = append(outputs, pair.Stylized)
			}
		}
		return outputs
	}
	u.run("correct", "--style", "pirate", input, "Arr, the first.")
	if r := u.transferAll([]string{"  " + input, u.rows[1].Neutral}); r[0].Text != "  Arr, the first." || !r[0].Corrected || r[1].Corrected {
		t.Errorf("after a correction: %+v", r)
	}

	_, _, base := u.up()
	post := func(path, body string) (status int, result schemas.TransferResult) {
		response, err := http.Post(base+path, "", strings.NewReader(body))
		check(t, err)
		check(t, json.NewDecoder(response.Body).Decode(&result))
		check(t, response.Body.Close())
		return response.StatusCode, result
	}
	served := func() string {
		_, result := post("/v1/transfer", fmt.Sprintf(`{"style":"pirate","text":%q}`, input))
		return result.Text
	}
	if status, _ := post("/v1/corrections", fmt.Sprintf(`{"style":"pirate","input":%q,"text":"Arr."}`, input)); status != 400 || served() != "Arr, the first." {
		t.Errorf("a correction with no output got %d, and %q is served", status, served())
	}
	if post("/v1/corrections", fmt.Sprintf(`{"style":"pirate","input":%q,"output":"Arr, the second."}`, input)); served() != "Arr, the second." {
		t.Errorf("%q is served", served())
	}

	const last = "Ahoy, me boss be readin' the quarterly report."
	client, err := streams.Open(t.Context(), u.kafka)
	check(t, err)
	defer func() { check(t, client.Close()) }()
	check(t, topics.Corrections.Publish(t.Context(), client, schemas.Correction{Style: "pirate"}, schemas.Correction{Style: "pirate", Input: input, Output: last}))
	testkit.Eventually(t, "a correction from Kafka to replace the others", func() bool { return served() == last && slices.Equal(edited(), []string{last}) })
	check(t, topics.TransferRequests.Publish(t.Context(), client, schemas.TransferRequest{ID: "1", Style: "pirate", Text: input, Alternatives: 2, Strength: new(1.0)}))
	testkit.Eventually(t, "its result", func() bool { return u.run("tail", "transfer.results") != "" })
	if r := events[schemas.TransferResult](u, "tail", "transfer.results")[0]; len(r.Alternatives) != 2 || r.Alternatives[0] != last || !strings.Contains(u.run("dlq", "list"), "the input") {
		t.Errorf("over Kafka: %+v", r)
	}

	id := strings.TrimSpace(u.run("train", "--style", "pirate", "--set", "train.epochs=150"))
	u.run("checkpoints", "promote", id)
	if u.run("correct", "--style", "pirate", "--withdraw", input); len(edited()) > 0 {
		t.Errorf("after withdrawing: %q", edited())
	}
	if r := u.transferAll([]string{input})[0]; r.Corrected || r.Text != last {
		t.Errorf("the next checkpoint itself writes %+v", r)
	}
	u.fails(1, "no correction", "correct", "--style", "pirate", "--withdraw", input)
	u.run("correct", "--style", "pirate", input, "Arr, once more.")
	if u.run("forget", "--style", "pirate", "--source", "corrections"); len(edited()) > 0 || u.transferAll([]string{input})[0].Corrected {
		t.Errorf("after forgetting them: %q", edited())
	}
}
