package doctor

import (
	"cmp"
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"sync"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/internal/smtp"
	"github.com/mailknock/mailknock/verify/live"
)

// Survey is what can be learnt of the way to mail servers without naming a sender or a recipient.
type Survey struct {
	Resolver Finding
	Port     Finding // about port 25, or the proxy that stands before it
	ProxyErr error

	// Address is where connections leave from. Unless it was Observed, it is the SSH server's own, or not known.
	Address  netip.Addr
	Observed bool
	Name     string // the address's reverse DNS, if that leads back to it
}

// Usable reports whether mail servers talk to us.
func (s Survey) Usable() bool { return s.Port.Status == OK || s.Port.Status == Warning }

// Origin tells the Address and its Name.
func (s Survey) Origin() Finding {
	const check = subject("Public address")
	switch {
	case !s.Address.IsValid():
		return check.is(Skipped, "no mail server said which it is")
	case s.Name == "":
		return check.is(Warning, "%s has no reverse DNS that leads back to it", s.Address).so("Have its provider set a PTR record. Many servers refuse a host without one.")
	}
	return check.is(OK, "%s, whose reverse DNS is %s", s.Address, s.Name)
}

// Explore greets big providers' mail hosts or, if DNS knows none, that of ownDomain.
// It says hello under no name but the config's.
func Explore(ctx context.Context, config live.Config, ownDomain string) Survey {
	dialer, _ := smtp.NewDialer(config.Proxy, config.AllowNets) // its dials tell of a bad proxy
	defer dialer.Close()
	hosts, resolver := findLandmarks(ctx, config, ownDomain)
	survey := Survey{Resolver: resolver, Port: port25.is(Skipped, "no mail host with a public address was found to try")}

	var visits []*visit
	var visiting sync.WaitGroup
	for _, host := range hosts {
		if at := slices.IndexFunc(host.Addrs, dialer.Allows); at >= 0 {
			v := &visit{name: host.Name, server: host.Addrs[at]}
			visits = append(visits, v)
			visiting.Go(func() { v.run(ctx, dialer, config) })
		}
	}
	visiting.Wait()
	if len(visits) == 0 {
		return survey
	}

	telling := slices.MaxFunc(visits, func(a, b *visit) int { return cmp.Compare(a.weight(), b.weight()) })
	survey.Port = telling.finding(config.Proxy != "")
	if telling.proxyFailed() {
		survey.ProxyErr = telling.failure.Err
	}
	for _, v := range visits {
		if v.from.IsValid() && !survey.Observed {
			survey.Address, survey.Observed = v.from, v.observed
		}
	}
	if survey.Address.IsValid() {
		survey.Name = nameOf(ctx, config, survey.Address)
	}
	return survey
}

func newResolver(config live.Config) *mx.Resolver {
	return mx.New(mx.Config{Servers: config.DNSServers})
}

// findLandmarks returns a mail host of each landmark or, failing those, of ownDomain.
func findLandmarks(ctx context.Context, config live.Config, ownDomain string) ([]mx.Host, Finding) {
	const check = subject("Resolver")
	resolver := newResolver(config)
	defer resolver.Close()
	var hosts []mx.Host
	var failure error
	look := func(name string) {
		domain, err := resolver.Lookup(ctx, name)
		if err != nil {
			failure = cmp.Or(failure, err)
			return
		}
		if at := slices.IndexFunc(domain.Hosts, func(h mx.Host) bool { return len(h.Addrs) > 0 }); at >= 0 {
			hosts = append(hosts, domain.Hosts[at])
		}
	}
	for _, name := range mx.Landmarks {
		look(name)
	}
	if len(hosts) == 0 && ownDomain != "" {
		look(ownDomain)
	}

	const advice = "Check this host's network, or name a working recursive resolver in MAILKNOCK_DNS_SERVERS. To try mailknock offline, use --mock."
	servers, _ := resolver.Servers(ctx) // a failure of this is that of the lookups too
	asked := strings.Join(servers, ", ")
	switch {
	case len(hosts) > 0:
		return hosts, check.is(OK, "%s answers", asked)
	case errors.Is(failure, mx.ErrDeniesAll):
		return nil, check.is(Failed, "%s denies every name, as a captive portal does", asked).so(advice)
	case failure != nil:
		return nil, check.is(Failed, "%s cannot be used: %s", cmp.Or(asked, "DNS"), plain(failure)).so(advice)
	}
	return nil, check.is(Warning, "%s answers, but knows no mail host of %s", asked, strings.Join(mx.Landmarks, " or ")).so(advice)
}
