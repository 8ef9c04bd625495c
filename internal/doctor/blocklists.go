package doctor

import (
	"context"
	"net/netip"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/internal/reply"
)

// blockList is a DNS block list (RFC 5782).
type blockList struct{ name, zone string }

var blockLists = []blockList{
	{"Spamhaus", "zen.spamhaus.org"},
	{"SpamCop", "bl.spamcop.net"},
	{"Barracuda", "b.barracudacentral.org"},
}

// alwaysListed is every list's test entry (RFC 5782 §5).
var alwaysListed = netip.MustParseAddr("127.0.0.2")

// isListing tells a list's reason from an error. Spamhaus answers 127.255.255.254 to public
// resolvers and .255 to busy ones; a resolver that filters or sells unknown names answers anything.
func isListing(code netip.Addr) bool {
	return netip.MustParsePrefix("127.0.0.0/24").Contains(code) && code.As4()[3] > 1 && code.As4()[3] < 255
}

// isPolicy is Spamhaus's PBL: ranges, such as home lines, that are not meant to send mail.
func isPolicy(code netip.Addr) bool { return code.As4()[3] == 10 || code.As4()[3] == 11 }

func (l blockList) check(ctx context.Context, resolver *mx.Resolver, addr netip.Addr) Finding {
	check := subject("Block list " + l.name)
	page := reply.DelistingLink(l.name, "")
	byHand := "Look the address up at " + page
	if !addr.Is4() {
		return check.is(Skipped, "the IPv4 address that probes leave from is not known").so(byHand)
	}
	codes, err := l.lookUp(ctx, resolver, addr)
	listed := len(codes) > 0 && !slices.ContainsFunc(codes, func(code netip.Addr) bool { return !isListing(code) })
	switch {
	case err != nil:
		return check.is(Skipped, "it did not answer through this resolver").so(byHand)
	case listed && slices.ContainsFunc(codes, isPolicy):
		return check.is(Failed, "%s is in a range that is not meant to send mail, such as home lines", addr).
			so("Probe from a server, which `mailknock setup` offers. If this is one, ask for removal at " + page)
	case listed:
		return check.is(Failed, "%s is listed, so servers that use this list refuse it", addr).so("Stop checking lists, and ask for removal at " + page)
	}
	// A list may also deny every name to a resolver that it does not serve.
	control, _ := l.lookUp(ctx, resolver, alwaysListed)
	if len(codes) > 0 || !slices.ContainsFunc(control, isListing) {
		return check.is(Skipped, "your resolver may not ask this list, so nothing is known of %s", addr).
			so(byHand + ", or name a resolver of your own in MAILKNOCK_DNS_SERVERS.")
	}
	return check.is(OK, "%s is not listed", addr)
}

func (l blockList) lookUp(ctx context.Context, resolver *mx.Resolver, addr netip.Addr) ([]netip.Addr, error) {
	reversed, _ := dns.ReverseAddr(addr.String())
	return resolver.Addrs(ctx, strings.TrimSuffix(reversed, "in-addr.arpa.")+l.zone)
}
