package schemas

// SynthesisRequest asks for a round of synthesis, if one is due. It is keyed by style.
type SynthesisRequest struct {
	Style string `json:"style"` // the style to write in
	Round int    `json:"round"` // the round that is asked for, unless it is done; 0 asks for the next
}

// Synthesis is one round of sentences that an LLM wrote in a style. Of two with one number the first stands. It is keyed by style.
type Synthesis struct {
	Style     string             `json:"style"`     // the style
	Round     int                `json:"round"`     // counts the style's rounds from 1
	Sentences []string           `json:"sentences"` // the new sentences
	Dropped   map[string]float64 `json:"dropped"`   // how many answers were not kept: unusable, denied, duplicate
	Written   int                `json:"written"`   // the sentences of this round and all before it, less those forgotten
	Barren    int                `json:"barren"`    // the requests since the last round that gave enough new sentences
	Target    int                `json:"target"`    // the style's target at the time
	Collected int                `json:"collected"` // the author's sentences at the time
}
