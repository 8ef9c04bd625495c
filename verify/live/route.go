package live

import (
	"context"
	"hash/crc32"
	"net/netip"
	"slices"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/verify/address"
	"github.com/mailknock/mailknock/verify/live/internal/pool"
)

const (
	maxPerGroup = 4 // so that one long list of addresses leaves time for the next
	maxRoute    = 12
	// spreadAfter is how many of a domain's addresses go to one host before its
	// equals get their share. Each host that is used costs controls and connections,
	// so when paced, the first keeps them all.
	spreadAfter = 64
)

// target is a mail host's address that may be dialled.
type target struct {
	pool.Target
	preference uint16
	backup     bool // the domain has a host that it prefers
}

// domain is what the checks of one domain share. The Backend's mutex guards it.
type domain struct {
	facts  *mx.Domain
	groups [][]target // by preference, then IPv4 before IPv6
	checks int
}

// route returns the hosts to try, in order (RFC 5321 §5.1).
func (b *Backend) route(to *address.Address, facts *mx.Domain) []target {
	b.mu.Lock()
	defer b.mu.Unlock()
	d := b.domains.Get(to.ASCIIDomain, func() *domain { return new(domain) })
	if d.facts != facts {
		d.facts, d.groups = facts, b.group(facts)
	}
	// By a hash, so that a greylisted address returns to the host that has seen it.
	key := to.ASCIIDomain
	d.checks++
	if d.checks > spreadAfter && !b.paced {
		key = to.Local
	}
	first := int(crc32.ChecksumIEEE([]byte(key)) >> 8)
	var route []target
	for _, group := range d.groups {
		for i := range min(len(group), maxPerGroup, maxRoute-len(route)) {
			route = append(route, group[(first+i)%len(group)])
		}
	}
	return route
}

func (b *Backend) group(facts *mx.Domain) (groups [][]target) {
	best := facts.Hosts[slices.IndexFunc(facts.Hosts, func(h mx.Host) bool { return len(h.Addrs) > 0 || h.Failed })].Preference
	var targets []target
	for _, host := range facts.Hosts {
		for _, addr := range host.Addrs {
			if b.dialer.Allows(addr) && !slices.ContainsFunc(targets, func(t target) bool { return t.Addr == addr }) {
				targets = append(targets, target{pool.Target{Name: host.Name, Addr: addr}, host.Preference, host.Preference > best})
			}
		}
	}
	rank := func(t target) int { return int(t.preference)<<8 + t.Addr.BitLen() }
	slices.SortStableFunc(targets, func(a, b target) int { return rank(a) - rank(b) })
	for i, t := range targets {
		if i == 0 || rank(t) != rank(targets[i-1]) {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
	}
	return groups
}

// landmarks gives the first host of each of [mx.Landmarks].
func (b *Backend) landmarks(ctx context.Context) (hosts []netip.Addr) {
	for _, name := range mx.Landmarks {
		facts, err := b.resolver.Lookup(ctx, name)
		if err != nil || facts.Status != mx.HasHosts {
			continue
		}
		if groups := b.group(facts); len(groups) > 0 {
			hosts = append(hosts, groups[0][0].Addr)
		}
	}
	return hosts
}
