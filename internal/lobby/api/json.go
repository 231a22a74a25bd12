package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/danielgtaylor/huma/v2"
)

var jsonFormat = huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: unmarshal}

// unmarshal refuses names that are not in lower case. encoding/json would let
// "HERO_ID" overwrite a "hero_id" that has passed validation.
func unmarshal(data []byte, into any) error {
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), into); err != nil {
		return err
	}
	if generic, ok := into.(*any); ok {
		object, _ := (*generic).(map[string]any)
		for name := range object {
			if strings.ContainsFunc(name, func(r rune) bool { return unicode.IsUpper(r) || r > unicode.MaxASCII }) {
				return fmt.Errorf("property %.64q: names are written in lower case, such as hero_id", name)
			}
		}
	}
	return nil
}

type humaContext = huma.Context

// jsonContext reads every body as JSON, whatever curl or an engine labelled it,
// and answers an invalid one with 422.
type jsonContext struct{ humaContext }

func (c jsonContext) Header(name string) string {
	if name == "Content-Type" || name == "Accept" {
		return "application/json"
	}
	return c.humaContext.Header(name)
}

func (c jsonContext) SetStatus(status int) { c.humaContext.SetStatus(contractStatus(status)) }

// Unwrap lets huma's adapter reach the request.
func (c jsonContext) Unwrap() huma.Context { return c.humaContext }
