package schemas

// The errors that a TransferResult can carry.
const (
	ErrorNoModel = "no_model"        // the style has no checkpoint yet
	ErrorInvalid = "invalid_request" // sending it again will not help
	ErrorFailed  = "failed"          // the model could not be loaded or run
)

// TransferRequest asks for text in a style.
type TransferRequest struct {
	ID         string `json:"id"`         // the caller's id, echoed as the result's key
	Style      string `json:"style"`      // the style to write in
	Text       string `json:"text"`       // the text to restyle
	Beams      int    `json:"beams"`      // 1 is greedy, up to 16; 0 takes the checkpoint's setting
	Candidates int    `json:"candidates"` // the rewrites to rerank by style and meaning, up to 16; 1 is no reranking, and 0 takes the checkpoint's setting
	Scores     bool   `json:"scores"`     // whether the result is to have its scores
}

// TransferResult answers one request, with text or an error. It is keyed by the request's id.
type TransferResult struct {
	ID         string             `json:"id"`         // the request's id
	Style      string             `json:"style"`      // the request's style
	Text       string             `json:"text"`       // the restyled text
	Skipped    int                `json:"skipped"`    // how many of its sentences are as they came, because the model had no usable rewrite
	Checkpoint string             `json:"checkpoint"` // the checkpoint that wrote it
	Scores     map[string]float64 `json:"scores"`     // if asked for: similarity to the request's text, and style if there is a classifier
	Error      string             `json:"error"`      // empty, or no_model, invalid_request or failed
	Message    string             `json:"message"`    // the error's cause and remedy
}
