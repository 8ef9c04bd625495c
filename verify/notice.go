package verify

import "strings"

// Hints is a program's advice to its users, in terms of its own settings, which
// this package does not know. Any part may be left out.
type Hints struct {
	// Depth ends a [Verifier.Notice] that the depth asked for stops short of the mailbox.
	Depth string
	// Backend ends a notice that no backend can check mailboxes.
	Backend string
	// Feed says how to overrule a feed that lists a domain as disposable.
	Feed string
	// Reason gives advice to add to a result's reason, or "".
	Reason func(Result) string
}

func (h *Hints) advise(result *Result) {
	if h.Reason != nil {
		result.Reason = withAdvice(result.Reason, h.Reason(*result))
	}
}

// withAdvice adds advice to a reason, unless a prober has added the same.
func withAdvice(reason, advice string) string {
	if strings.Contains(reason, advice) {
		return reason
	}
	return reason + " (" + advice + ")"
}

// NoticeSimulated is the [Verifier.Notice] of the mock backend.
const NoticeSimulated = "Answers are simulated by the mock backend, and say nothing about real addresses."

// Notice is the sentence to show before checking at a depth, when the answers
// will be made up or will stop short of the mailbox. Otherwise it is empty.
func (v *Verifier) Notice(depth Depth) string {
	var simulated, probes bool
	for _, guarded := range v.backends {
		profile := guarded.profile()
		simulated = simulated || profile.Simulated
		probes = probes || profile.Depth == DepthMailbox
	}
	const onlyDomains = "Mailboxes are not being checked, only domains. "
	var notice string
	switch {
	case depth == DepthSyntax || len(v.backends) == 0:
		notice = "Domains and mailboxes are not being checked, only syntax. " + v.config.Hints.Depth
	case simulated:
		notice = NoticeSimulated
	case depth == DepthDomain:
		notice = onlyDomains + v.config.Hints.Depth
	case !probes:
		notice = onlyDomains + v.config.Hints.Backend
	}
	return strings.TrimSpace(notice)
}
