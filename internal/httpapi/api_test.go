package httpapi

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/idiolect/idiolect/internal/testkit"
)

func TestOpenAPIDescribesEveryRoute(t *testing.T) {
	var document struct{ Paths map[string]map[string]any }
	testkit.Check(t, json.Unmarshal(openAPI, &document))
	var described []string
	for path, methods := range document.Paths {
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	routes := slices.AppendSeq([]string{"GET " + healthPath}, maps.Keys(api{}.public()))
	slices.Sort(routes)
	if slices.Sort(described); !slices.Equal(described, routes) {
		t.Errorf("described: %v\nserved: %v", described, routes)
	}
}
