package reply

import (
	"regexp"
	"strings"
	"sync"
)

// delistingPages is by block list, and then by provider.
var delistingPages = []struct{ name, link string }{
	{"spamhaus", "https://check.spamhaus.org/"},
	{"spamcop", "https://www.spamcop.net/bl.shtml"},
	{"barracuda", "https://www.barracudacentral.org/rbl/removal-request"},
	{"proofpoint", "https://ipcheck.proofpoint.com/"},
	{"microsoft", "https://sender.office.com/"},
	{"google", "https://support.google.com/mail/contact/gmail_bulk_sender_escalation"},
	{"yahoo", "https://senders.yahooinc.com/contact/"},
	{"gmx", "https://postmaster.gmx.net/en/contact"},
}

var aLink = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`https?://[^\s<>"\[\]()]*[\w/=]`) })

// DelistingLink is where to ask a provider or a block list to lift a block, or "".
// A page or a list that its refusal names comes first.
func DelistingLink(blocker, refusal string) string {
	if link := aLink().FindString(refusal); link != "" {
		return link
	}
	for _, page := range delistingPages {
		if strings.EqualFold(page.name, blocker) || strings.Contains(strings.ToLower(refusal), page.name) {
			return page.link
		}
	}
	return ""
}
