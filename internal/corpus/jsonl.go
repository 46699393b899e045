package corpus

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// jsonRow reads one line of JSON Lines, as export writes them.
func jsonRow(place Place, line string, need needs) Row {
	var fields struct{ Neutral, Stylized, Status string }
	if !utf8.ValidString(line) { // which the decoder would quietly replace
		return Row{Place: place, Problem: errors.New("the text is not valid UTF-8: convert it to UTF-8")}
	}
	if err := json.Unmarshal([]byte(line), &fields); err != nil {
		return Row{Place: place, Problem: fmt.Errorf("it is not a JSON object on one line (%w)", err)}
	}
	return need.row(place, Cell(fields.Neutral), Cell(fields.Stylized), fields.Status)
}

var oneCell = strings.NewReplacer("\t", " ", "\r", " ", "\n", " ")

// Cell is a text as it comes back from a table: on one line, without space at its ends.
func Cell(text string) string { return strings.TrimSpace(oneCell.Replace(text)) }
