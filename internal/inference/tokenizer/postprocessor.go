package tokenizer

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// A frame holds the special tokens that the post-processor puts around a text.
type frame struct {
	before, after []int64
	between       []int64 // the two texts of a pair
	secondType    int64   // the type id of a pair's second text, and of what follows it
}

func newFrame(c component) (frame, error) {
	switch kind(c) {
	case absent, "ByteLevel": // ByteLevel only adjusts offsets
		return frame{}, nil
	case "BertProcessing", "RobertaProcessing":
		return newFixedFrame(c)
	case "TemplateProcessing":
		return newTemplateFrame(c)
	case "Sequence":
		switch steps := slices.DeleteFunc(c.Get("processors").Array(), func(step component) bool { return kind(step) == "ByteLevel" }); len(steps) {
		case 0:
			return frame{}, nil
		case 1:
			return newFrame(steps[0])
		}
		return frame{}, unsupported("a Sequence that adds special tokens twice")
	}
	return frame{}, unsupportedKind(c)
}

func newFixedFrame(c component) (frame, error) {
	start, noStart := strconv.ParseInt(c.Get("cls.1").Raw, 10, 64)
	end, noEnd := strconv.ParseInt(c.Get("sep.1").Raw, 10, 64)
	if err := errors.Join(noStart, noEnd); err != nil {
		return frame{}, fmt.Errorf("cls and sep each need a token and an id: %w", err)
	}
	if kind(c) == "RobertaProcessing" {
		return frame{[]int64{start}, []int64{end}, []int64{end, end}, 0}, nil
	}
	return frame{[]int64{start}, []int64{end}, []int64{end}, 1}, nil
}

func newTemplateFrame(c component) (f frame, _ error) {
	tokens := c.Get("special_tokens").Map()
	appendToken := func(ids []int64, name component) []int64 {
		for _, id := range tokens[name.Str].Get("ids").Array() {
			ids = append(ids, id.Int())
		}
		return ids
	}
	side, texts := &f.before, 0
	for _, item := range c.Get("single").Array() {
		if name := item.Get("SpecialToken.id"); !name.Exists() {
			side, texts = &f.after, texts+1
		} else if tokens[name.Str].Exists() {
			*side = appendToken(*side, name)
		} else {
			return frame{}, fmt.Errorf("the template's token %q has no id", name.Str)
		}
	}
	if texts != 1 {
		return frame{}, unsupported(fmt.Sprintf("a template that holds the text %d times", texts))
	}
	texts = 0
	for _, item := range c.Get("pair").Array() {
		if text := item.Get("Sequence"); text.Exists() {
			texts, f.secondType = texts+1, text.Get("type_id").Int()
		} else if texts == 1 {
			f.between = appendToken(f.between, item.Get("SpecialToken.id"))
		}
	}
	return f, nil
}
