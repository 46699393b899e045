package serve

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/idiolect/idiolect/schemas"
)

// shouter is a stand-in for the models.
type shouter struct{}

func (shouter) Restyle(_ context.Context, asked Options, texts []string) (Restyled, error) {
	switch asked.Style {
	case "loud":
		var restyled Restyled
		for _, text := range texts {
			restyled = append(restyled, Result{TransferResult: schemas.TransferResult{Checkpoint: "c", Text: strings.ToUpper(text)}})
		}
		return restyled, nil
	case "broken":
		return Restyled{}, errors.New("damaged")
	}
	return Restyled{}, nil
}

func TestEveryRequestGetsItsOwnResult(t *testing.T) {
	results, err := Processor{Generators: shouter{}}.Process(t.Context(), []schemas.TransferRequest{
		{ID: "1", Style: "loud", Text: "a"}, {ID: "2", Style: "new"}, {ID: "3", Style: "loud", Text: "b"}, {ID: "4", Style: "broken"},
		{ID: "5", Style: "../x"}, {ID: "6", Style: "loud", Beams: 99}, {ID: "7", Style: "loud", Text: strings.Repeat("a", maxTextBytes+1)},
	})
	var got []string
	for _, r := range results {
		got = append(got, r.ID+r.Text+r.Checkpoint+r.Error)
	}
	if want := "[1Ac 2no_model 3Bc 4failed 5invalid_request 6invalid_request 7invalid_request]"; err != nil || fmt.Sprint(got) != want {
		t.Errorf("got %v, %v", got, err)
	}
}

// meeting is a stand-in whose calls wait for each other, and then panic for one style.
type meeting struct{ *sync.WaitGroup }

func (m meeting) Restyle(_ context.Context, asked Options, _ []string) (Restyled, error) {
	m.Done()
	if m.Wait(); asked.Style == "fatal" {
		panic("at this")
	}
	return nil, nil
}

func TestStylesAreAskedAtOnceAndAPanicReachesTheCaller(t *testing.T) {
	m := meeting{new(sync.WaitGroup)}
	m.Add(2)
	defer func() {
		if cause := recover(); !strings.Contains(fmt.Sprint(cause), "at this") {
			t.Errorf("got %v", cause)
		}
	}()
	_, _ = Processor{Generators: m}.Process(t.Context(), []schemas.TransferRequest{{Style: "loud"}, {Style: "fatal"}})
}
