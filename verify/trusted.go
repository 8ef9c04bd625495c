package verify

import "strings"

// trusted is a backend's answer about a domain that the operator trusts. Another
// verifier's suspicion of the domain is dropped, and what it found of the mailbox stays.
func (r Result) trusted() Result {
	r.Checks.Disposable, r.Suggestion = No, ""
	if r.Code != Disposable && r.Code != LikelyTypo {
		return r
	}
	var code Code
	switch {
	case r.Checks.CatchAll == Yes:
		code = CatchAll
	case r.Checks.Mailbox == Yes && r.Checks.CatchAll == No:
		code = MailboxExists
	default:
		suspicion := strings.TrimPrefix(r.Reason, "Simulated: ")
		return r.withCode(UnclearReply, "the domain is trusted, and the backend said only that "+suspicion)
	}
	r.Depth = DepthMailbox
	return r.withCode(code, code.Result().Reason)
}
