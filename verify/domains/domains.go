// Package domains holds what we know of names offline.
//
// [Lists.Lookup] asks the operator's [Config] first, then the built-in lists,
// then the feeds given to [Lists.SetFeeds]. A domain that none of them vouches
// for is compared with the big providers' names, to find a typo.
package domains

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/net/idna"
)

// Config is the operator's additions to the built-in lists. Subdomains match too.
// The entry nearest to a domain decides, and Trusted wins a tie. Entries may be
// in any letter case or in Unicode, with spaces around or "@", "." or "*." before.
type Config struct {
	Disposable []string // added to the disposable rule
	Trusted    []string // exempt from the disposable and typo rules
}

// Validate names the first entry that is no domain name, which New would pass over.
func (c Config) Validate() error {
	for _, entry := range slices.Concat(c.Disposable, c.Trusted) {
		if _, ok := Canonical(entry); !ok {
			return fmt.Errorf("%q is not a domain name", entry)
		}
	}
	return nil
}

// Lists answers questions about domains, given in lower-case ASCII. It is safe
// for concurrent use.
type Lists struct {
	configured table
	feeds      atomic.Pointer[[]feedTable]
}

// New is cheap: the built-in lists are shared, and load on first use.
func New(config Config) *Lists {
	lists := &Lists{configured: table{}}
	for name := range canonicalNames(config.Disposable) {
		lists.configured[name] = disposable
	}
	for name := range canonicalNames(config.Trusted) {
		lists.configured[name] = trusted
	}
	return lists
}

// Traits is what the lists say of a domain.
type Traits struct {
	Disposable, Free, Relay bool
	// Trusted marks a domain that the operator has exempted from the disposable and typo rules.
	Trusted bool
	// Feed names the feed on whose word alone the domain is Disposable.
	Feed string
	// Suggestion is the domain that was probably meant, if any.
	Suggestion string
	// OneTypo marks a Suggestion so close that a squatter's mail host does not dispel it.
	OneTypo bool
	// Unmistakable marks a Suggestion that can only be a typo of a major provider's name.
	Unmistakable bool
}

// Lookup describes a domain.
func (l *Lists) Lookup(domain string) Traits {
	listed, exact := builtIn().nearest(domain)
	traits := Traits{Free: listed == free && exact, Relay: listed == relay}
	switch configured, _ := l.configured.nearest(domain); {
	case configured == trusted:
		traits.Trusted = true
		return traits
	case configured == disposable, listed == disposable:
		traits.Disposable = true
	case listed == unlisted:
		traits.Feed = l.feedListing(domain)
		traits.Disposable = traits.Feed != ""
	}
	if exact || listed == relay || listed == disposable {
		return traits
	}
	// Feeds list typo traps such as gmial.com, whose victims still need the correction.
	found := suggest(domain)
	if found.sure || found.oneTypo || !traits.Disposable {
		traits.Suggestion, traits.Unmistakable, traits.OneTypo = found.domain, found.sure, found.oneTypo
	}
	if fixed := fixEnding(domain); found.domain == "" && fixed != "" {
		traits.Suggestion, traits.OneTypo = cmp.Or(l.Lookup(fixed).Suggestion, fixed), true
	}
	return traits
}

// DisposableMX reports whether a throwaway service owns the domain's mail host.
// Config.Disposable and the feed say nothing of hosts: to list outlook.com is
// not to accuse every company whose mail it hosts.
func (l *Lists) DisposableMX(domain, host string) bool {
	owner, _ := disposableHosts().nearest(strings.ToLower(strings.TrimSuffix(host, ".")))
	return owner == disposable && !l.vouchesFor(domain)
}

// vouchesFor reports whether the domain, or one above it, is trusted or known to be real.
func (l *Lists) vouchesFor(domain string) bool {
	configured, _ := l.configured.nearest(domain)
	listed, _ := builtIn().nearest(domain)
	return configured == trusted || (listed != unlisted && listed != disposable)
}

var international = idna.New(idna.MapForLookup(), idna.Transitional(false), idna.CheckHyphens(false))

// Canonical gives a domain, as people type it, in the form that Lookup
// is asked, or reports that it is no domain name.
func Canonical(entry string) (name string, ok bool) {
	name, err := international.ToASCII(strings.TrimSpace(strings.TrimLeft(strings.TrimSpace(entry), "*@.")))
	name = strings.Trim(name, ".")
	return name, err == nil && name != ""
}

func canonicalNames(entries []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, entry := range entries {
			if name, ok := Canonical(entry); ok && !yield(name) {
				return
			}
		}
	}
}
