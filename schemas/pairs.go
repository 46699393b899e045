package schemas

// Where a pair or a pool event comes from.
const (
	OriginTeacher    = "teacher"   // the author's sentence, with a teacher's rewrite
	OriginSynthetic  = "synthetic" // a teacher's sentence and rewrite
	OriginImported   = "imported"
	OriginMatched    = "matched"    // a sentence of the stream, with its match in the style's reference corpus
	OriginMined      = "mined"      // the author's sentence, with its match in a neutral corpus
	OriginRefined    = "refined"    // a mined pair's neutral side, with the student's rewrite
	OriginRoundTrip  = "round_trip" // the author's sentence, with its translation there and back
	OriginTranslated = "translated" // a neutral sentence, with its translation there and back as the stylized side
	OriginCorrection = "correction" // an imported sentence with its grammar corrected
	OriginDistilled  = "distilled"  // a plain sentence, with an adapter's rewrite, for a compact student
	OriginForward    = "forward"    // a plain sentence, with a teacher's rewrite in the voice
	OriginEdited     = "edited"     // a request's text, with a user's Correction of its result
)

// Why a pair was retracted.
const (
	RetractedForgotten  = "forgotten"
	RetractedRedone     = "redone"
	RetractedStruck     = "struck"     // a person has turned it down
	RetractedSuperseded = "superseded" // refinement has found a better stylized side
)

// What a person has made of a demonstration.
const (
	ReviewDraft    = "model-written" // nothing yet
	ReviewApproved = "approved"
	ReviewRejected = "rejected"
)

// Pair is a training example, identified by sentence id and origin. It is keyed by style.
type Pair struct {
	SentenceID     string             `json:"sentence_id"`    // the id of the stylized side; of an edited or forward pair, the neutral
	Style          string             `json:"style"`          // its style
	Origin         string             `json:"origin"`         // teacher, synthetic, imported, matched, mined, refined, round_trip, translated, correction, forward or edited
	Revision       int                `json:"revision"`       // a higher revision supersedes a lower; of equal ones the first stands
	Retracted      string             `json:"retracted"`      // forgotten, redone or superseded if this revision only withdraws the pair, and has no text
	Neutral        string             `json:"neutral"`        // the model's input
	Stylized       string             `json:"stylized"`       // the model's target
	Source         string             `json:"source"`         // where the sentence came from
	Teacher        string             `json:"teacher"`        // the model that wrote either side, if one did
	Demonstrations []string           `json:"demonstrations"` // the ids of the demonstrations that it was shown
	Scores         map[string]float64 `json:"scores"`         // what filter and gate measured: style, similarity, length_ratio, entailment, entailment_back, contradiction, neutrality; and for a mined pair, match or round
}

// Rejection is a verdict that a sentence makes no pair. It is keyed by sentence id.
type Rejection struct {
	Sentence
	Stage   string             `json:"stage"`   // the stage that decided: filter or gate
	Reason  string             `json:"reason"`  // off_style, unscored, no_match, empty, cut_off, refused, rambling, too_short, too_long, meaning_changed, number_changed, name_changed, contradicted, not_entailed or still_stylized
	Neutral string             `json:"neutral"` // the rewrite that was judged, if there was one
	Model   string             `json:"model"`   // the classifier that scored the sentence, or the teacher that rewrote it
	Scores  map[string]float64 `json:"scores"`  // what was measured
}

// Reference is part of a neutral corpus that a style's sentences are matched against. It is keyed by style.
type Reference struct {
	Style     string   `json:"style"`     // the style
	Corpus    string   `json:"corpus"`    // the hash of the whole corpus
	Sentences []string `json:"sentences"` // some of its sentences
}

// Demonstration is a worked example for the teacher.
type Demonstration struct {
	SentenceID string `json:"sentence_id"` // the id of the stylized side
	Stylized   string `json:"stylized"`    // the question
	Neutral    string `json:"neutral"`     // the answer
	Teacher    string `json:"teacher"`     // the model that drafted the answer; empty if a person's file gave it
	Status     string `json:"status"`      // model-written, approved or rejected
}

// Pool changes a style's demonstrations. A teacher's replace all earlier drafts, and never what a person has reviewed. It is keyed by style.
type Pool struct {
	Style          string             `json:"style"`          // the style that they belong to
	Origin         string             `json:"origin"`         // teacher for model-written drafts, or imported
	Demonstrations []Demonstration    `json:"demonstrations"` // the demonstrations
	Removed        []string           `json:"removed"`        // the ids of demonstrations to take out, whatever their status
	Sentences      int                `json:"sentences"`      // the style's sentences when these were drafted
	Clusters       int                `json:"clusters"`       // the number of clusters that was chosen
	Silhouettes    map[string]float64 `json:"silhouettes"`    // the silhouette coefficient for each number that was tried

	Generation int `json:"generation"` // the pool's generation that its writer saw. A removal begins the next, and drafts of an earlier one are dropped; 0 is of any
}
