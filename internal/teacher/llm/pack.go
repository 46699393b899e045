package llm

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/idiolect/idiolect/schemas"
)

// ownDemonstrations is how many of each sentence's nearest are in its pack's prompt.
const ownDemonstrations = 2

func (q Question) nearest() []schemas.Demonstration {
	return q.shown[max(0, len(q.shown)-ownDemonstrations):]
}

// neighbours takes the sentence that has waited longest, and then each time the one of its style that needs the fewest more demonstrations.
func neighbours(waiting []*seat, size int) (members, rest []*seat) {
	shown := map[string]bool{}
	for len(members) < size {
		best, fewest := -1, ownDemonstrations+1
		for i, s := range waiting {
			more := 0
			for _, d := range s.nearest() {
				if !shown[d.SentenceID] {
					more++
				}
			}
			if len(members) == 0 && i == 0 || len(members) > 0 && s.Style == members[0].Style && more < fewest {
				best, fewest = i, more
			}
		}
		if best < 0 {
			break
		}
		for _, d := range waiting[best].nearest() {
			shown[d.SentenceID] = true
		}
		members = append(members, waiting[best])
		waiting = slices.Delete(waiting, best, best+1)
	}
	return members, waiting
}

// packed asks about a JSON object of sentences, after one that shows the demonstrations. Those are in the
// order of their ids, so that packs with the same ones start alike, which providers' caches reward.
func packed(members []*seat) (q Question, ids []string) {
	demonstrations := map[string]schemas.Demonstration{}
	var texts, stylized, neutral []string
	for _, s := range members {
		texts = append(texts, s.text)
		for _, d := range s.nearest() {
			demonstrations[d.SentenceID] = d
		}
	}
	ids = slices.Sorted(maps.Keys(demonstrations))
	for _, id := range ids {
		stylized, neutral = append(stylized, demonstrations[id].Stylized), append(neutral, demonstrations[id].Neutral)
	}
	first := members[0]
	return Question{
		ID: "pack/" + first.ID, Style: first.Style, Language: first.Language, text: object(texts), allow: first.allow, charge: first.charge, pack: true,
		instruction: first.instruction + " " + wordingOf(first.Language).packed,
		shown:       []schemas.Demonstration{{Stylized: object(stylized), Neutral: object(neutral)}},
	}, ids
}

func key(i int) string { return strconv.Itoa(i + 1) }

func object(texts []string) string {
	fields := make([]string, len(texts))
	for i, text := range texts {
		var quoted strings.Builder
		encoder := json.NewEncoder(&quoted)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(text) // a string always can be
		fields[i] = `"` + key(i) + `":` + strings.TrimSpace(quoted.String())
	}
	return "{" + strings.Join(fields, ",") + "}"
}

// unpack gives each member its answer, by key, and its share of the bill. It returns how many have a good answer.
func unpack(reply schemas.Reply, shown []string, members []*seat) (answered int) {
	var answers map[string]any
	text := thinking.ReplaceAllString(reply.Text, "")
	if start := strings.IndexByte(text, '{'); start >= 0 && !thinkingTag.MatchString(text) {
		_ = json.NewDecoder(strings.NewReader(text[start:])).Decode(&answers) // what follows the object is not read
	}
	for i, s := range members {
		share := func(total int) int { return total*(i+1)/len(members) - total*i/len(members) }
		s.reply = schemas.Reply{
			SentenceID: s.ID, Style: s.Style, Revision: s.revision, Teacher: reply.Teacher, Demonstrations: shown, Estimated: reply.Estimated,
			PromptTokens: share(reply.PromptTokens), CachedTokens: share(reply.CachedTokens), CompletionTokens: share(reply.CompletionTokens),
			Cost: reply.Cost / float64(len(members)),
		}
		value, _ := answers[key(i)].(string)
		if sound(schemas.Reply{Text: value}, s.text) != "" {
			s.reply.Text = value
			answered++
		}
	}
	return answered
}
