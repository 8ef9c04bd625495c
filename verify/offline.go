package verify

import (
	"strings"
	"time"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/verify/address"
	"github.com/mailknock/mailknock/verify/domains"
)

// offlineCheck is all that can be said of an address without the network.
type offlineCheck struct {
	text    string
	address address.Address
	traits  domains.Traits
	result  Result // SyntaxOK if nothing is wrong so far
	hints   *Hints
}

var syntaxOK = localResult(SyntaxOK)

func (v *Verifier) checkOffline(text string) (s offlineCheck) {
	s = offlineCheck{text: address.Normalize(text), hints: &v.config.Hints}
	var err error
	if s.address, err = address.Parse(s.text); err != nil {
		s.result = localResult(BadSyntax)
		s.result.Reason, s.result.Suggestion = err.Error(), v.suggestFix(s.text)
		return s
	}
	s.traits = v.config.Lists.Lookup(s.address.ASCIIDomain)
	switch {
	case s.traits.Feed != "":
		s.result = localResult(Disposable)
		s.result.Reason = withAdvice("the feed "+s.traits.Feed+" lists the domain as a throwaway mail service", s.hints.Feed)
	case s.traits.Disposable:
		s.result = localResult(Disposable)
	case s.address.Literal():
		s.result = localResult(UnusualSyntax)
		s.result.Reason = "an IP address in place of a domain is legal, but many mail systems refuse it"
	case s.address.Quoted():
		s.result = localResult(UnusualSyntax)
		s.result.Reason = "quotes before the @ are legal, but many mail systems refuse them"
		s.result.Suggestion = withoutQuotes(s.address)
	case strings.HasSuffix(s.address.Local, "."), strings.Contains(s.address.Local, ".."):
		s.result = localResult(UnusualSyntax)
		s.result.Reason = "this mobile carrier gave out addresses with such dots, but many mail systems refuse them"
	default:
		s.result = syntaxOK
	}
	s.result.Checks = Checks{
		Syntax:     Yes,
		Disposable: FactOf(s.traits.Disposable),
		Role:       FactOf(domains.IsRole(s.address.Local)),
		Free:       FactOf(s.traits.Free),
		Relay:      FactOf(s.traits.Relay),
	}
	return s
}

func localResult(code Code) Result {
	result := code.Result()
	result.Source = SourceLocal
	return result
}

// complete adds what the offline check found to an answer.
func (s *offlineCheck) complete(result *Result) {
	if s.traits.Trusted {
		*result = result.trusted()
	}
	if result.CheckedAt.IsZero() {
		result.CheckedAt = time.Now()
	}
	result.Address, result.CheckedAt = s.text, time.Unix(result.CheckedAt.Unix(), 0).UTC()
	result.Checks = result.Checks.with(s.result.Checks)
	if result.MX != "" {
		result.Provider = mx.Provider(result.MX)
	}

	takesMail := result.Checks.Domain == Yes && result.Code != Unreachable
	maybeSquatted := s.traits.OneTypo && result.Checks.Mailbox != Yes
	switch {
	case result.Source == SourceLocal && result.Suggestion != "":
	case s.traits.Unmistakable, maybeSquatted, s.traits.Suggestion != "" && !takesMail:
		result.Suggestion = s.address.Local + "@" + s.traits.Suggestion
	case s.traits.Free, s.traits.Relay, takesMail && result.Code != LikelyTypo:
		result.Suggestion = "" // a backend's guess, at a domain that is real
	}

	if s.traits.Unmistakable && result.leavesTypoOpen() {
		*result = result.withCode(LikelyTypo, "the domain looks like a typo of "+s.traits.Suggestion+", so mail would reach a stranger or nobody")
	}
	s.hints.advise(result)
}

// leavesTypoOpen reports whether an answer falls short of showing what became of a mistyped address.
func (r *Result) leavesTypoOpen() bool {
	return r.shallow() || r.Code.Result().Verdict == Unknown || r.Code == CatchAll || r.Code == Delivered
}

// withCode changes the verdict of a result and keeps its evidence.
func (r Result) withCode(code Code, reason string) Result {
	proved := code.Result()
	r.Verdict, r.Code, r.Reason = proved.Verdict, code, reason
	r.Checks = r.Checks.with(proved.Checks)
	r.RetryAfterS, r.Obstacle = 0, ""
	if r.Source == SourceMock {
		r.Reason = "Simulated: " + reason
	}
	return r
}
