package mcp

import (
	"context"

	"github.com/mark3labs/mcp-go/server"

	"github.com/mailknock/mailknock/internal/service"
	"github.com/mailknock/mailknock/verify"
)

type verifyDomainInput struct {
	Domain string `json:"domain" maxLength:"1000" doc:"A domain, such as example.com. A company's name is not one: ask the user for its domain"`
}

const verifyDomainDescription = `Check whether a domain can receive mail, who hosts it, and whether it accepts every address (catch-all). No mail is sent. Use it when you have a company's domain and no address: never make one up for verify_email.

If takes_mail or catch_all is absent, it is not known: say so, and give the reason. A domain that takes mail says nothing about any one mailbox. If there is a suggestion, offer it to the user. If source is "mock", the answer is simulated: say so.`

func verifyDomain(s *service.Service) server.ServerTool {
	return tool[verifyDomainInput, verify.DomainResult]{
		name:        "verify_domain",
		title:       "Check a domain",
		description: verifyDomainDescription,
		readOnly:    true,
		idempotent:  true,
		openWorld:   true,
		run: func(ctx context.Context, in verifyDomainInput, _ *progress) (verify.DomainResult, error) {
			result, err := s.CheckDomain(ctx, in.Domain, verify.Options{})
			clipEach(maxAddress, &result.Domain, &result.Provider, &result.MX, &result.Suggestion, &result.Reason, &result.Source)
			return result, err
		},
	}.serve(s)
}
