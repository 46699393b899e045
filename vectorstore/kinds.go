package vectorstore

// The kinds of point that the stream stores. The ID of a sentence or a demonstration is the sentence's.
const (
	KindSentence      = "sentence"
	KindSynthetic     = "synthetic" // a sentence that an LLM wrote
	KindDemonstration = "demonstration"
	KindMarker        = "marker" // shows, by being there, that the store has not been wiped
)
