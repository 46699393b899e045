package schemas

// Sentence is one sentence of an author's. It is keyed by its id, as are the events that extend it.
type Sentence struct {
	ID        string `json:"id"`        // the hash of style and text; a producer may leave it empty
	Style     string `json:"style"`     // the style that it belongs to
	Text      string `json:"text"`      // the sentence as the author wrote it
	Source    string `json:"source"`    // where it came from, such as a file and line
	Revision  int    `json:"revision"`  // a higher revision supersedes the outcomes of lower ones
	Synthetic bool   `json:"synthetic"` // whether an LLM wrote it in the author's manner
	Retracted bool   `json:"retracted"` // whether this revision takes the sentence out of its style
}

// Embedded is a sentence that is in the vector store.
type Embedded struct {
	Sentence
	Embedder string    `json:"embedder"` // the model that made the vector
	Vector   []float32 `json:"vector"`   // a unit vector, stored as little-endian 32-bit floats
}

// Accepted is a sentence that passed the style filter.
type Accepted struct {
	Embedded
	StyleScore *float64 `json:"style_score"` // the classifier's probability of the style; null until there is a classifier
	Classifier string   `json:"classifier"`  // the checkpoint that gave the score
	Objection  string   `json:"objection"`   // why the gate refused its first rewrite; empty until then
}

// Parked is an accepted sentence that waits on its style. It is keyed by style.
type Parked struct {
	Accepted
	Reason string `json:"reason"` // what it waits for: no_pool or budget
	At     int64  `json:"at"`     // when it was parked, in Unix milliseconds
}

// Reply is a teacher's paid answer for one revision of a sentence. It is keyed by sentence id.
type Reply struct {
	SentenceID       string   `json:"sentence_id"`       // the sentence that was asked about, or the name of another question
	Style            string   `json:"style"`             // its style
	Revision         int      `json:"revision"`          // its revision
	Attempt          int      `json:"attempt"`           // 0, or 1 after the gate refused the first rewrite
	Text             string   `json:"text"`              // the answer as it arrived
	FinishReason     string   `json:"finish_reason"`     // why the teacher stopped; empty if it did not say
	Teacher          string   `json:"teacher"`           // the model that answered
	Demonstrations   []string `json:"demonstrations"`    // the ids of the demonstrations shown, nearest last
	PromptTokens     int      `json:"prompt_tokens"`     // tokens paid for in the request
	CompletionTokens int      `json:"completion_tokens"` // tokens paid for in the answer
	Estimated        bool     `json:"estimated"`         // whether the tokens are an estimate, because the endpoint gave no count
	Cost             float64  `json:"cost"`              // what they cost, at the prices that the worker was given
	CachedTokens     int      `json:"cached_tokens"`     // those of the prompt's tokens that the endpoint read from its cache
}

// Candidate is a sentence with a neutral rewrite that the gate has yet to judge.
type Candidate struct {
	Sentence
	Neutral        string   `json:"neutral"`        // the rewrite
	Flaw           string   `json:"flaw"`           // why the reply holds no rewrite: cut_off, refused or rambling; empty if it does
	Origin         string   `json:"origin"`         // what its pair's origin will be
	Attempt        int      `json:"attempt"`        // 0, or 1 after the gate refused the first rewrite
	Teacher        string   `json:"teacher"`        // the model that wrote it
	Demonstrations []string `json:"demonstrations"` // the ids of the demonstrations shown, nearest last
	StyleScore     *float64 `json:"style_score"`    // the filter's score, if there was a classifier
}
