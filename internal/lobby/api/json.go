package api

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode"

	"github.com/danielgtaylor/huma/v2"

	"github.com/skirmish/skirmish/internal/protocol"
)

var jsonFormat = huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: unmarshal}

// unmarshal is called twice for a body: into an any to validate it, then into
// its struct. Both see the same tidied value, in which 1.0 is also the integer 1.
func unmarshal(data []byte, into any) error {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if bulk, ok := into.(*protocol.Checkpoints); ok { // checked after it is decoded, and too large to tidy
		return json.Unmarshal(data, bulk)
	}
	var value any
	if err := json.Unmarshal(data, &value); err != nil {
		return err
	}
	dropForeignNames(value)
	if generic, ok := into.(*any); ok {
		*generic = value
		return nil
	}
	if fields, ok := value.(map[string]any); ok {
		keepOpaque(fields, data)
	}
	var tidied bytes.Buffer
	encoder := json.NewEncoder(&tidied)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	return json.Unmarshal(tidied.Bytes(), into)
}

// keepOpaque undoes the tidying of the fields that hold a studio's own JSON, in which every name and digit counts.
func keepOpaque(fields map[string]any, body []byte) {
	for _, name := range []string{"data", "profile"} {
		if fields[name] != nil {
			var asSent map[string]json.RawMessage
			_ = json.Unmarshal(bytes.ToValidUTF8(body, []byte("\ufffd")), &asSent) // it has been parsed once
			fields[name] = asSent[name]
		}
	}
}

// boundedJSON returns a studio's JSON as it is stored and sent on, and nothing for null.
func boundedJSON(field string, raw json.RawMessage, limit int) (json.RawMessage, error) {
	if len(raw) > limit {
		return nil, fmt.Errorf("%w: %s has %d bytes of JSON, and the limit is %d", errInvalid, field, len(raw), limit)
	}
	if string(raw) == "null" {
		return nil, nil
	}
	return raw, nil
}

// dropForeignNames removes the names that are not in lower case, which ours all
// are. encoding/json would let "HERO_ID" overwrite a "hero_id" that has passed validation.
func dropForeignNames(value any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			dropForeignNames(item)
		}
	case map[string]any:
		for name, field := range v {
			if strings.ContainsFunc(name, func(r rune) bool { return unicode.IsUpper(r) || r > unicode.MaxASCII }) {
				delete(v, name)
			}
			if name != "pings" { // whose names are regions
				dropForeignNames(field)
			}
		}
	}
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
