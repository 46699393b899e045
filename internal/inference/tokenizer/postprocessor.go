package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
)

// A frame holds the special tokens that the post-processor puts around a text.
type frame struct {
	before, after []int64
	between       []int64 // the two texts of a pair
	secondType    int64   // the type id of a pair's second text, and of what follows it
}

func newFrame(c *component) (frame, error) {
	switch {
	case c == nil, c.is("ByteLevel"): // ByteLevel only adjusts offsets
		return frame{}, nil
	case c.is("BertProcessing"), c.is("RobertaProcessing"):
		return newFixedFrame(c)
	case c.is("TemplateProcessing"):
		return newTemplateFrame(c)
	case c.is("Sequence"):
		return newSequenceFrame(c)
	}
	return frame{}, c.unsupported()
}

func newSequenceFrame(c *component) (frame, error) {
	var settings struct {
		Steps []*component `json:"processors"`
	}
	if err := c.into(&settings); err != nil {
		return frame{}, err
	}
	switch steps := slices.DeleteFunc(settings.Steps, func(step *component) bool { return step.is("ByteLevel") }); len(steps) {
	case 0:
		return frame{}, nil
	case 1:
		return newFrame(steps[0])
	}
	return frame{}, unsupported("a Sequence that adds special tokens twice")
}

func newFixedFrame(c *component) (frame, error) {
	var settings struct {
		Start [2]json.RawMessage `json:"cls"` // the token and its id
		End   [2]json.RawMessage `json:"sep"`
	}
	if err := c.into(&settings); err != nil {
		return frame{}, err
	}
	var start, end int64
	if err := errors.Join(json.Unmarshal(settings.Start[1], &start), json.Unmarshal(settings.End[1], &end)); err != nil {
		return frame{}, fmt.Errorf("cls and sep each need a token and an id: %w", err)
	}
	if c.is("RobertaProcessing") {
		return frame{[]int64{start}, []int64{end}, []int64{end, end}, 0}, nil
	}
	return frame{[]int64{start}, []int64{end}, []int64{end}, 1}, nil
}

func newTemplateFrame(c *component) (frame, error) {
	var settings struct {
		Single []struct {
			SpecialToken *struct{ ID string }
		} `json:"single"`
		Pair []struct {
			SpecialToken *struct{ ID string }
			Sequence     *struct {
				TypeID int64 `json:"type_id"`
			}
		} `json:"pair"`
		SpecialTokens map[string]struct{ IDs []int64 } `json:"special_tokens"`
	}
	if err := c.into(&settings); err != nil {
		return frame{}, err
	}
	var f frame
	side, texts := &f.before, 0
	for _, item := range settings.Single {
		if item.SpecialToken == nil {
			side = &f.after
			texts++
			continue
		}
		token, ok := settings.SpecialTokens[item.SpecialToken.ID]
		if !ok {
			return frame{}, fmt.Errorf("the template's token %q has no id", item.SpecialToken.ID)
		}
		*side = append(*side, token.IDs...)
	}
	if texts != 1 {
		return frame{}, unsupported(fmt.Sprintf("a template that holds the text %d times", texts))
	}
	texts = 0
	for _, item := range settings.Pair {
		if item.Sequence != nil {
			texts, f.secondType = texts+1, item.Sequence.TypeID
		} else if texts == 1 && item.SpecialToken != nil {
			f.between = append(f.between, settings.SpecialTokens[item.SpecialToken.ID].IDs...)
		}
	}
	return f, nil
}
