package mcp

import (
	"context"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mailknock/mailknock/internal/service"
	"github.com/mailknock/mailknock/internal/sheet/grid"
)

type startListInput struct {
	Addresses []string `json:"addresses" minItems:"1" maxItems:"25000" doc:"Up to 25,000 email addresses, exactly as they were given"`
	Name      string   `json:"name,omitempty" maxLength:"200" doc:"A label to know the list by later"`
}

const startListDescription = `Start checking a list of email addresses in the background. No mail is sent. Use it where verify_emails will not do: for more than 1,000 addresses, or to wait out servers that say to try later.

Returns at once, with the list's id. Call get_list with that id for progress and results. The list outlives this conversation and restarts of the server, so start it only once. For a file, use upload_list, which costs no tokens.`

const notAddresses = "None of these is an email address. If you gave a file's name, it was not read: call upload_list."

func startList(s *service.Service) server.ServerTool {
	return tool[startListInput, service.List]{
		name:        "start_list",
		title:       "Start verifying a list",
		description: startListDescription,
		openWorld:   true,
		run: func(ctx context.Context, in startListInput, _ *progress) (service.List, error) {
			list, err := s.StartAddresses(ctx, in.Addresses, in.Name, "")
			if !slices.ContainsFunc(in.Addresses, grid.HasAt) {
				list.Message = strings.TrimSpace(notAddresses + " " + list.Message)
			}
			return list, aboutList(err)
		},
	}.serve(s)
}
