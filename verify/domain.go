package verify

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/mailknock/mailknock/verify/address"
)

// DomainResult is the answer about one domain. It is the same through every interface.
type DomainResult struct {
	Domain      string `json:"domain" doc:"The domain that was checked, in lower case"`
	TakesMail   Fact   `json:"takes_mail,omitzero" doc:"Whether it can receive mail; absent if that is not known"`
	Provider    string `json:"provider,omitempty" doc:"Who hosts its mail"`
	MX          string `json:"mx,omitempty" doc:"Its mail host"`
	CatchAll    Fact   `json:"catch_all,omitzero" doc:"Whether it accepts made-up addresses; absent if that is not known"`
	Disposable  bool   `json:"disposable" doc:"Whether it belongs to a throwaway service"`
	Free        bool   `json:"free" doc:"Whether it is a public mailbox provider"`
	Suggestion  string `json:"suggestion,omitempty" doc:"A corrected domain, if this one looks mistyped"`
	Reason      string `json:"reason" doc:"What was found, in one sentence"`
	RetryAfterS int    `json:"retry_after_s,omitempty" doc:"Seconds to wait before asking again"`
	Source      string `json:"source" doc:"Who answered: local, live, mock or a hosted service"`
}

// CheckDomain says whether a domain takes mail, and who hosts it. It also takes a web
// or email address, for its domain. At DepthMailbox it asks about one made-up
// address, to learn whether the domain accepts them all. Its errors are those of [Verifier.Check].
func (v *Verifier) CheckDomain(ctx context.Context, text string, options Options) (DomainResult, error) {
	name := domainIn(text)
	offline := v.checkOffline("a@" + name)
	if offline.result.Code == BadSyntax || offline.address.Literal() {
		return notADomain(name, offline.result), nil
	}

	found := &chainResult{result: offline.result, usable: true}
	if options.Depth != DepthSyntax && len(v.backends) > 0 {
		madeUp, err := address.Parse(v.madeUp.localPart(offline.address.ASCIIDomain) + "@" + name)
		if err != nil || offline.traits.Disposable { // too long to probe, or not worth it
			madeUp, options.Depth = offline.address, DepthDomain
		}
		options.MadeUp = true
		found = v.ask(ctx, madeUp, options)
	}
	if err := v.applyOnFailure(ctx, found, options.Bulk); err != nil {
		return DomainResult{}, err
	}
	offline.complete(&found.result)
	return describeDomain(name, found.result), nil
}

// IsDomain reports whether text is a bare domain or a web address, and so no email address.
func IsDomain(text string) bool {
	parsed, err := address.Parse("a@" + domainIn(text))
	return err == nil && !parsed.Literal() && !strings.Contains(strings.TrimPrefix(strings.TrimSpace(text), "@"), "@")
}

// domainIn takes the domain out of what people give for one.
func domainIn(text string) string {
	text = address.Normalize(text)
	if site, err := url.Parse(text); err == nil && (site.Scheme == "http" || site.Scheme == "https") {
		return strings.TrimPrefix(strings.TrimSuffix(site.Hostname(), "."), "www.")
	}
	if strings.Count(text, "@") == 1 {
		_, text, _ = strings.Cut(text, "@")
	}
	text, _, _ = strings.Cut(text, "/")
	return strings.TrimSuffix(text, ".")
}

func notADomain(name string, syntax Result) DomainResult {
	reason := "this is not a domain name"
	if strings.HasPrefix(syntax.Reason, "the domain") || strings.HasPrefix(syntax.Reason, "a part of") {
		reason = syntax.Reason
	}
	return DomainResult{Domain: name, TakesMail: No, Suggestion: domainIn(syntax.Suggestion), Reason: reason, Source: SourceLocal}
}

// describeDomain reads the answer about a made-up address for what it says of the domain.
func describeDomain(name string, answer Result) DomainResult {
	d := DomainResult{
		Domain: name, TakesMail: takesMail(answer), Provider: answer.Provider, MX: answer.MX, CatchAll: acceptsAll(answer),
		Disposable: answer.Checks.Disposable == Yes, Free: answer.Checks.Free == Yes,
		Suggestion: domainIn(answer.Suggestion), RetryAfterS: answer.RetryAfterS, Source: answer.Source,
	}
	if bare, found := strings.CutPrefix(name, "www."); found && d.TakesMail != Yes && IsDomain(bare) {
		d.Suggestion = cmp.Or(d.Suggestion, bare)
	}
	d.Reason = d.explain(answer)
	if answer.Source == SourceMock {
		d.Reason = "Simulated: " + d.Reason
	}
	return d
}

func takesMail(answer Result) Fact {
	noServerSeen := answer.Code == NoMX || (answer.Code == Unreachable && answer.Obstacle == "")
	if noServerSeen {
		return Unchecked
	}
	return answer.Checks.Domain
}

func acceptsAll(answer Result) Fact {
	switch {
	case answer.Checks.Domain == No:
		return Unchecked
	case answer.Checks.Mailbox == No:
		return No
	case answer.Checks.Mailbox == Yes && answer.Source != SourceMock: // it took ours, and refused another
		return Unchecked
	}
	return answer.Checks.CatchAll
}

func (d DomainResult) explain(answer Result) string {
	reason := strings.TrimPrefix(answer.Reason, "Simulated: ")
	switch {
	case answer.Code == LikelyTypo, d.TakesMail == No:
		return reason
	case d.Disposable:
		return "the domain belongs to a throwaway mail service"
	case answer.Code == SyntaxOK:
		return "the domain is well formed, but was not looked up"
	case d.TakesMail == Unchecked:
		return reason
	case d.CatchAll == Yes:
		return "the domain takes mail, and accepts every address, so no mailbox there can be confirmed"
	case d.CatchAll == No:
		return "the domain takes mail, and refuses made-up addresses"
	case answer.Verdict == Unknown && answer.Code != MailboxNotChecked:
		return "the domain takes mail, but whether it accepts every address is not known: " + reason
	}
	return "the domain takes mail; whether it accepts every address was not established"
}
