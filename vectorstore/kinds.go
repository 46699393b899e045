package vectorstore

// The kinds of point that the stream stores. A point's ID is its sentence's.
const (
	KindSentence      = "sentence"
	KindDemonstration = "demonstration"
)
