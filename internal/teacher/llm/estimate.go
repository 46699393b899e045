package llm

import (
	"github.com/idiolect/idiolect/schemas"
)

// estimate errs high for English, where a token is about four bytes, and is about right for Chinese.
func estimate(text string) int { return (len(text) + 2) / 3 }

// turnTokens frame each message.
const turnTokens = 4

func (q Question) promptTokens() (tokens int) {
	messages, _ := q.messages()
	for _, message := range messages {
		tokens += turnTokens + estimate(message.Content)
	}
	return tokens
}

// Forecast estimates the tokens of rewriting sentences of so many bytes in all, once each, with demonstrations of their mean length.
// A pack is taken to show half a demonstration more for each of its sentences.
func Forecast(language string, sentences, bytes int64, demonstrations, pack int) (prompt, completion int64) {
	if sentences == 0 {
		return 0, 0
	}
	text := string(make([]byte, bytes/sentences))
	shown := make([]schemas.Demonstration, demonstrations+pack/2)
	for i := range shown {
		shown[i] = schemas.Demonstration{Stylized: text, Neutral: text}
	}
	each := int64(estimate(text))
	if pack > 1 {
		each += turnTokens // for its key
	}
	requests := (sentences + int64(pack) - 1) / int64(pack)
	return requests*int64(rewriting(language, schemas.Sentence{}, "", shown).promptTokens()) + sentences*each, sentences * each
}
