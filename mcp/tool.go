package mcp

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/danielgtaylor/huma/v2"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mailknock/mailknock/internal/schema"
	"github.com/mailknock/mailknock/internal/service"
	"github.com/mailknock/mailknock/verify"
)

// tool is a function from In to Out, whose struct tags make its schemas. Out
// must hold no nil slice, which would go out as null, and must be small enough (fit.go).
type tool[In, Out any] struct {
	name, title, description string
	// All four hints are always sent: a client takes silence to mean destructive.
	readOnly, destructive, idempotent, openWorld bool

	run func(context.Context, In, *progress) (Out, error)
}

// refusal is an error that the model can act on, such as a file that is missing.
type refusal struct{ error }

// serve makes t a tool of mcp-go. Its handler returns no error and lets no panic
// out, because mcp-go would send the text of either to the client.
func (t tool[In, Out]) serve(s *service.Service) server.ServerTool {
	input, output := schema.Flat[In](), schema.Flat[Out]()
	output.Properties["note"] = &huma.Schema{Type: huma.TypeString, Description: "Names the arguments that were ignored, if any"}
	return server.ServerTool{
		Tool: mcp.Tool{
			Name:            t.name,
			Title:           t.title,
			Description:     t.description,
			RawInputSchema:  encodeSchema(input),
			RawOutputSchema: encodeSchema(output),
			Annotations: mcp.ToolAnnotation{
				Title:           t.title,
				ReadOnlyHint:    &t.readOnly,
				DestructiveHint: &t.destructive,
				IdempotentHint:  &t.idempotent,
				OpenWorldHint:   &t.openWorld,
			},
		},
		Handler: func(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			result, err := t.call(ctx, s, input, request)
			if err != nil {
				// One text block and nothing structured: clients show only the first
				// block, and hold structured content to the output schema.
				return mcp.NewToolResultError(clip(explain(ctx, s, err), maxError)), nil
			}
			return result, nil
		},
	}
}

func (t tool[In, Out]) call(ctx context.Context, s *service.Service, input *huma.Schema, request mcp.CallToolRequest) (_ *mcp.CallToolResult, err error) {
	defer s.Recover(ctx, &err)
	var in In
	note, err := decodeArguments(input, request.Params.Arguments, &in)
	if err != nil {
		return nil, err
	}
	out, err := t.run(ctx, in, progressOf(request))
	if err != nil {
		return nil, err
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false) // a model copies links from the text, where \u0026 is no &
	if err := encoder.Encode(out); err != nil {
		return nil, err
	}
	text := bytes.TrimSpace(encoded.Bytes())
	if note != "" { // inside the result, as some clients show only that
		quoted, _ := json.Marshal(note)
		text = fmt.Appendf(nil, `{"note":%s,%s`, quoted, text[len("{"):])
	}
	return mcp.NewToolResultStructured(json.RawMessage(text), string(text)), nil // the text is for clients that read no structured content
}

func encodeSchema(s *huma.Schema) json.RawMessage {
	text, err := json.Marshal(s)
	if err != nil {
		panic(err) // only a mistake in a struct's tags
	}
	return text
}

// explain words an error for a model. One that is not known to be the caller's
// business is logged and concealed.
func explain(ctx context.Context, s *service.Service, err error) string {
	if busy, ok := errors.AsType[*verify.BusyError](err); ok {
		return fmt.Sprintf("Rate limit reached, so nothing was checked. Wait %.0f s, then make the same call again.", busy.RetryAfter.Seconds())
	}
	if refused, ok := errors.AsType[refusal](err); ok {
		return refused.Error()
	}
	if !errors.Is(err, service.ErrInternal) {
		_ = s.PublicError(ctx, err)
	}
	return service.ErrInternal.Error()
}
