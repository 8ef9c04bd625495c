package mcp

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/mailknock/mailknock/internal/schema"
)

const (
	faultsNamed = 10
	maxNote     = 400
)

// decodeArguments fills into from a call's arguments. The schemas that we publish are
// strict, but real clients and models do not keep to them, so a value is first
// converted wherever its meaning is plain. The note names the arguments that were ignored.
func decodeArguments(input *huma.Schema, sent, into any) (note string, err error) {
	if text, ok := sent.(string); ok { // some clients encode the whole object twice
		sent = parseJSON("", text)
	}
	given, ok := sent.(map[string]any)
	if !ok && sent != nil {
		return "", refusal{fmt.Errorf("the arguments must be an object, with %s", namesIn(input))}
	}

	arguments := map[string]any{}
	var ignored []string
	for name, value := range given {
		property, known := input.Properties[name]
		switch {
		case !known:
			ignored = append(ignored, name)
		case value == nil, value == "" && !slices.Contains(input.Required, name): // an option that is not set
		default:
			arguments[name] = convert(input, name, property, value)
		}
	}
	if len(ignored) > 0 {
		slices.Sort(ignored)
		note = fmt.Sprintf("This tool takes %s, so these arguments were ignored: %s", namesIn(input), clip(strings.Join(ignored, ", "), maxNote))
	}

	if faults := validate(input, arguments); faults != "" {
		return "", refusal{errors.New(strings.TrimSpace("invalid arguments: " + faults + ". " + note))}
	}
	text, err := json.Marshal(arguments)
	if err != nil {
		return "", err
	}
	return note, json.Unmarshal(text, into)
}

// convert gives a value the type of its property, or leaves it for the validator to refuse.
func convert(input *huma.Schema, name string, property *huma.Schema, value any) any {
	switch value := value.(type) {
	case float64: // such as a column's number
		if property.Type == huma.TypeString && !slices.Contains(input.Required, name) {
			return strconv.FormatFloat(value, 'f', -1, 64)
		}
	case string:
		switch {
		case property.Type == huma.TypeString:
		case property.Type != huma.TypeArray, strings.HasPrefix(strings.TrimSpace(value), "["):
			return parseJSON(name, value)
		case value != "" && !strings.ContainsAny(value, ",; \t\n"): // one item, and surely not several
			return []any{value}
		}
	}
	return value
}

// parseJSON returns the value that an argument's text encodes, or else the text.
func parseJSON(name, text string) any {
	var value any
	if schema.CheckSize(fmt.Appendf(nil, "%q:%s", name, text)) != nil || json.Unmarshal([]byte(text), &value) != nil {
		return text
	}
	return value
}

// validate words the first few faults. It quotes no value, which may be long.
func validate(input *huma.Schema, arguments map[string]any) string {
	var result huma.ValidateResult
	huma.Validate(nil, input, huma.NewPathBuffer(nil, 0), huma.ModeWriteToServer, arguments, &result)
	var faults []string
	for _, fault := range first(result.Errors, faultsNamed) {
		detail := fault.(huma.ErrorDetailer).ErrorDetail()
		faults = append(faults, strings.TrimPrefix(detail.Location+": "+detail.Message, ": "))
	}
	return strings.Join(faults, "; ")
}

func namesIn(input *huma.Schema) string {
	return strings.Join(slices.Sorted(maps.Keys(input.Properties)), ", ")
}
