package api

import (
	"context"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"github.com/skirmish/skirmish/internal/httpd"
	"github.com/skirmish/skirmish/internal/protocol"
)

// door is a set of routes with one audience.
type door struct {
	server  *server
	api     huma.API
	tag     string
	scheme  string
	guard   func(huma.Context, func(huma.Context))
	maxBody int64
}

// route describes one operation. Refusals adds to the errors that any route can give.
type route struct {
	method, path, id, summary string
	refusals                  map[int]string
}

type output[T any] struct{ Body T }

func (d door) operation(r route) huma.Operation {
	problem := map[string]*huma.MediaType{
		httpd.ProblemType: {Schema: d.api.OpenAPI().Components.Schemas.Schema(reflect.TypeFor[protocol.Problem](), true, "")},
	}
	op := huma.Operation{
		Method: r.method, Path: r.path, OperationID: r.id, Summary: r.summary, Tags: []string{d.tag},
		MaxBodyBytes: d.maxBody, BodyReadTimeout: httpd.ReadTimeout, Middlewares: huma.Middlewares{d.guard},
		Responses: map[string]*huma.Response{"default": {
			Description: "401 unauthenticated, 408 timeout, 413 too_large, 422 invalid_request, 503 unavailable", Content: problem,
		}},
	}
	for status, codes := range r.refusals {
		op.Responses[strconv.Itoa(status)] = &huma.Response{Description: codes, Content: problem}
	}
	if d.scheme != "" {
		op.Security = []map[string][]string{{d.scheme: {}}}
	}
	return op
}

func register[In, Out any](d door, r route, handle func(context.Context, *In) (Out, error)) {
	registerOperation(d, d.operation(r), handle)
}

func registerOperation[In, Out any](d door, op huma.Operation, handle func(context.Context, *In) (Out, error)) {
	huma.Register(d.api, op, func(ctx context.Context, in *In) (*output[Out], error) {
		out, err := handle(ctx, in)
		if err != nil {
			return nil, d.server.explain(ctx, err)
		}
		return &output[Out]{out}, nil
	})
}
