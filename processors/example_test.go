package processors_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/idiolect/idiolect/processors/filter"
	"github.com/idiolect/idiolect/schemas"
)

// exclaiming is a stand-in for a classifier, whose style is to end in an exclamation mark.
type exclaiming struct{}

func (exclaiming) Score(_ context.Context, _ string, texts []string) ([]float64, schemas.Checkpoint, error) {
	scores := make([]float64, len(texts))
	for i, text := range texts {
		if strings.HasSuffix(text, "!") {
			scores[i] = 1
		}
	}
	return scores, schemas.Checkpoint{ID: "exclaiming", Threshold: 0.5}, nil
}

// A processor is a struct of the parts that it needs, and runs without a broker.
func Example() {
	events, err := filter.Processor{Classifiers: exclaiming{}}.Process(context.Background(), []schemas.Embedded{
		{Sentence: schemas.Sentence{Style: "loud", Text: "Land ho!"}},
		{Sentence: schemas.Sentence{Style: "loud", Text: "There is land."}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, event := range events {
		switch event := event.(type) {
		case schemas.Accepted:
			fmt.Println("accepted:", event.Text)
		case schemas.Rejection:
			fmt.Println(event.Reason+":", event.Text)
		}
	}
	// Output:
	// accepted: Land ho!
	// off_style: There is land.
}
