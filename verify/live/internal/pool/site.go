package pool

import (
	"hash/maphash"
	"time"
)

// site is one domain at one host. A domain's hosts need not behave alike, nor
// need a host's domains.
type site struct {
	host   *host
	domain string

	waiting, dealt int  // jobs
	midTurn        bool // more of its jobs are next in the provider's queue
	answered       bool
	slow           bool // its last reply was

	refusals int // of us, in a row
	failures int // connections in a row that failed at its recipients, as a gateway's do when its customer is down
	pause    pause
	deferred map[uint64]time.Time // when list rows got a 4xx, by a hash of the recipient

	siteEvidence
}

func (h *host) site(domain string) *site {
	if h.sites.InUse == nil {
		h.sites.InUse = func(s *site) bool { return s.waiting+s.dealt+s.heldAcceptances+s.heldRefusals > 0 }
	}
	return h.sites.Get(domain, func() *site { return &site{host: h, domain: domain} })
}

// resting reports whether no more replies about the site's rows are due soon.
func (s *site) resting() bool { return s.dealt == 0 && (s.waiting == 0 || !s.midTurn) }

// slowShare leaves two of a provider's five connections for sites that are not slow.
const slowShare = 3

// inTheWay reports whether the site is too slow for more than one job, with so many dealt at its provider.
func (s *site) inTheWay(dealt int) bool { return s.slow && (!s.answered || dealt > slowShare) }

const (
	maxDeferred = 1000
	// leastWait tells a row that has waited from one that was merely sent twice.
	leastWait = time.Second
)

var recipientSeed = maphash.MakeSeed()

// deferredAgain notes a 4xx, and reports whether the row has waited out one before.
func (s *site) deferredAgain(recipient string) bool {
	key := maphash.String(recipientSeed, recipient)
	if first, seen := s.deferred[key]; seen {
		return time.Since(first) >= leastWait
	}
	if s.deferred == nil {
		s.deferred = map[uint64]time.Time{}
	}
	if len(s.deferred) < maxDeferred {
		s.deferred[key] = time.Now()
	}
	return false
}
