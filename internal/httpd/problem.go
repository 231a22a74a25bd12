// Package httpd is the HTTP edge that the lobby and the node share: listeners
// with limits, bearer tokens and problem documents. It knows no route.
package httpd

import (
	"encoding/json"
	"fmt"
	"net/http"

	"github.com/skirmish/skirmish/internal/protocol"
)

// ProblemType is the content type of an error.
const ProblemType = "application/problem+json"

// Problemf builds a problem document.
func Problemf(status int, code protocol.Code, format string, args ...any) *protocol.Problem {
	return &protocol.Problem{Status: status, Title: http.StatusText(status), Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Refuse answers with a problem document.
func Refuse(w http.ResponseWriter, status int, code protocol.Code, format string, args ...any) {
	w.Header().Set("Content-Type", ProblemType)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(Problemf(status, code, format, args...)) // fails only if the caller has gone
}
