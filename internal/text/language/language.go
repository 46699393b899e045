// Package language says which models and limits suit a style's language.
package language

import (
	"strings"
	"unicode"
)

// The languages that have defaults and prompts of their own. Any other gets the multilingual models.
const (
	English = "en"
	Chinese = "zh"
	// Other is the tag of text that is neither.
	Other = "und"
)

// Defaults are what a setting that is left empty means for a language.
type Defaults struct {
	Embedder   string
	Classifier string
	Entailment string // empty if no model has been measured
	Teacher    string // the local one, which is also the base of the default student
	Compact    string // the base of a distilled student
	MaskModel  string // it fills the contrastive loss's masked negatives

	MeaningJudge string // a second NLI model, for evaluation alone; empty if there is none

	// The encoder that BERTScore reads, and at which layer, as its authors chose.
	BERTScore      string
	BERTScoreLayer int

	MinSimilarity, MaxLengthRatio float64
}

const (
	multilingualEncoder = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
	multilingualBERT    = "google-bert/bert-base-multilingual-cased"
)

// Of takes a BCP 47 tag.
func Of(tag string) Defaults {
	if Primary(tag) == English {
		return Defaults{
			Embedder: "Xenova/all-MiniLM-L6-v2", Classifier: "sentence-transformers/all-MiniLM-L6-v2",
			Entailment: "cross-encoder/nli-deberta-v3-base", Teacher: "HuggingFaceTB/SmolLM2-1.7B-Instruct",
			BERTScore: "FacebookAI/roberta-base", BERTScoreLayer: 10, MinSimilarity: 0.25, MaxLengthRatio: 2,
			MaskModel: "distilbert/distilbert-base-uncased", MeaningJudge: "cross-encoder/nli-deberta-v3-xsmall", Compact: "google-t5/t5-small",
		}
	}
	defaults := Defaults{
		Embedder: multilingualEncoder, Classifier: multilingualEncoder, Teacher: "Qwen/Qwen2.5-1.5B-Instruct", Compact: "google/mt5-small",
		BERTScore: multilingualBERT, BERTScoreLayer: 9, MinSimilarity: 0.5, MaxLengthRatio: 2, MaskModel: multilingualBERT,
	}
	if Primary(tag) == Chinese { // modern Chinese takes up to 2.6 times the characters of classical
		defaults.MaxLengthRatio, defaults.Compact = 2.5, "fnlp/bart-base-chinese"
	}
	return defaults
}

// Primary drops a tag's script and region.
func Primary(tag string) string {
	primary, _, _ := strings.Cut(strings.ToLower(tag), "-")
	return primary
}

// Detect goes by script alone, so it takes any text in Latin letters for English.
func Detect(texts []string) string {
	var latin, han, kana, other int
	for _, text := range texts {
		for _, r := range text {
			switch {
			case unicode.Is(unicode.Latin, r):
				latin++
			case unicode.Is(unicode.Han, r):
				han += HanWeight
			case unicode.In(r, unicode.Hiragana, unicode.Katakana):
				kana += HanWeight
			case unicode.IsLetter(r):
				other++
			}
		}
	}
	switch {
	case latin >= han+kana+other:
		return English
	case han > 10*kana && han > other:
		return Chinese
	}
	return Other
}

// HanWeight is about how many Latin letters say as much as one Chinese character.
const HanWeight = 3
