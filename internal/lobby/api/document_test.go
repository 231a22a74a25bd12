package api

import (
	"strings"
	"testing"
)

func TestTheDocumentGivesEveryIdAsAString(t *testing.T) {
	s := newSite(t)
	document := decode[struct {
		Components struct {
			Schemas map[string]struct{ Properties map[string]struct{ Type any } }
		}
	}](s, s.call(s.players, "GET /openapi.json", "", ""))
	ids := 0
	for name, schema := range document.Components.Schemas {
		for field, property := range schema.Properties {
			if strings.HasSuffix(field, "_id") && field != "hero_id" {
				if ids++; property.Type != "string" {
					t.Errorf("%s.%s is of type %v", name, field, property.Type)
				}
			}
		}
	}
	if ids == 0 {
		t.Error("the document has no ids")
	}
}
