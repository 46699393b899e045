package worddiff

import (
	"fmt"
	"testing"
)

func TestOf(t *testing.T) {
	for pair, want := range map[[2]string]string{
		{"You are late , sir .", "Thou art late, sir!"}: "[{ You are true false} { Thou art false true} { late, sir false false} {. true false} {! false true}]",
		{"他很高兴", "他甚高兴"}:                                "[{ 他 false false} {很 true false} {甚 false true} {高兴 false false}]",
		{"Go.", ""}:                                     "[{ Go. true false}]",
	} {
		if got := fmt.Sprint(Of(pair[0], pair[1])); got != want {
			t.Errorf("%q: %s", pair, got)
		}
	}
}
