package web

import "github.com/mailknock/mailknock/verify"

// Mistyped reports whether a valid address is probably not the one meant. Its mailbox is then a stranger's.
func (v checkView) Mistyped() bool {
	return v.Result.Verdict == verify.Valid && v.Result.Suggestion != ""
}

// Advice says what to do about a risky or unknown answer.
func (v checkView) Advice() string { return advice[v.Result.Code] }

const sendIfGiven = "Send to it if its owner gave it to you, and watch for a bounce."

var advice = map[verify.Code]string{
	verify.Disposable:    "Ask for a lasting address, as this one may be gone within hours.",
	verify.CatchAll:      sendIfGiven,
	verify.MailboxFull:   "Keep the address, and check it again in a few days.",
	verify.LikelyTypo:    "Ask its owner which address they meant before you send anything.",
	verify.UnusualSyntax: "Ask its owner to confirm it, or for a plainer address.",
	verify.Flagged:       "Leave it out of mailings unless its owner has confirmed it.",
	verify.NoMX:          "Check the domain’s spelling, and ask for another address if you can.",
	verify.Suppressed:    "Send no mailings to it unless its owner signs up again.",

	verify.MailboxNotChecked:  "Nothing speaks against it. " + sendIfGiven,
	verify.DNSFailure:         "Check it again in a few minutes, and do not drop it meanwhile.",
	verify.Unreachable:        "Check it again tomorrow, and do not drop it meanwhile.",
	verify.ProbeBlocked:       "Asking again will not help until it lifts the block. " + sendIfGiven,
	verify.TryLater:           "Check it again later, and do not drop it meanwhile.",
	verify.Timeout:            "Check it again, and do not drop it meanwhile.",
	verify.UnclearReply:       sendIfGiven,
	verify.BackendUnavailable: "Check it again in a few minutes, and do not drop it meanwhile.",
	verify.Unreadable:         "Put one address in the cell, and check it again.",
}
