package schemas

// Who wrote the neutral side of a pair or demonstration.
const (
	OriginTeacher  = "teacher"
	OriginImported = "imported"
)

// Pair is a training example, identified by sentence id and origin. It is keyed by the model that learns from it.
type Pair struct {
	SentenceID     string             `json:"sentence_id"`    // the id of the stylized side
	Style          string             `json:"style"`          // its style
	Origin         string             `json:"origin"`         // who wrote the neutral side: teacher or imported
	Revision       int                `json:"revision"`       // a higher revision supersedes a lower; of equal ones the first stands
	Neutral        string             `json:"neutral"`        // the model's input
	Stylized       string             `json:"stylized"`       // the model's target
	Source         string             `json:"source"`         // where the sentence came from
	Teacher        string             `json:"teacher"`        // the model that wrote the neutral side, if one did
	Demonstrations []string           `json:"demonstrations"` // the ids of the demonstrations that it was shown
	Scores         map[string]float64 `json:"scores"`         // what filter and gate measured: style, similarity, length_ratio
}

// Rejection is a verdict that a sentence makes no pair. It is keyed by sentence id.
type Rejection struct {
	Sentence
	Stage   string             `json:"stage"`   // the stage that decided: filter or gate
	Reason  string             `json:"reason"`  // off_style, empty, cut_off, refused, rambling, too_short, too_long or meaning_changed
	Neutral string             `json:"neutral"` // the rewrite that was judged, if there was one
	Model   string             `json:"model"`   // the classifier that scored the sentence, or the teacher that rewrote it
	Scores  map[string]float64 `json:"scores"`  // what was measured
}

// Demonstration is a worked example for the teacher.
type Demonstration struct {
	SentenceID string `json:"sentence_id"` // the id of the stylized side
	Stylized   string `json:"stylized"`    // the question
	Neutral    string `json:"neutral"`     // the answer
	Teacher    string `json:"teacher"`     // the model that drafted the answer; empty if it was imported
}

// Pool adds demonstrations to a style. An imported one overrides a draft of the same sentence. It is keyed by style.
type Pool struct {
	Style          string          `json:"style"`          // the style that they belong to
	Origin         string          `json:"origin"`         // teacher for model-written drafts, or imported
	Demonstrations []Demonstration `json:"demonstrations"` // the demonstrations
}
