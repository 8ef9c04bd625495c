package pool

import (
	"net/netip"
	"slices"
	"time"
)

const maxSharedSites = 16

// siteRecord is what one process has learned of a site, so that a loop of single
// checks, each in a process of its own, need not learn it again.
type siteRecord struct {
	Domain string     `json:"domain"`
	Host   netip.Addr `json:"host"`
	At     time.Time  `json:"at"`

	TestedAt      time.Time `json:"tested_at,omitzero"`
	Strict        bool      `json:"strict,omitempty"`
	DeniedAt      time.Time `json:"denied_at,omitzero"`
	DeniedAtProbe int       `json:"denied_at_probe,omitempty"` // by the record's Total
	RandomLocal   string    `json:"random_local,omitempty"`
	Greylists     bool      `json:"greylists,omitempty"`
	HasPostmaster bool      `json:"has_postmaster,omitempty"`
	HasUsers      bool      `json:"has_users,omitempty"`
	RefusalRun    int       `json:"refusal_run,omitempty"`

	Connections int  `json:"connections"`
	Recipients  int  `json:"recipients"`
	Errors      int  `json:"errors"`
	Patient     bool `json:"patient,omitempty"`
}

func (r *record) indexOf(s *site) int {
	return slices.IndexFunc(r.Sites, func(shared siteRecord) bool { return shared.Domain == s.domain && shared.Host == s.host.Addr })
}

// share puts a site that has just answered in its provider's record.
func (p *Pool) share(s *site) {
	h, v := s.host, s.host.provider
	shared := siteRecord{
		Domain: s.domain, Host: h.Addr, At: time.Now(),
		TestedAt: s.testedAt, Strict: s.strict, DeniedAt: s.deniedTime,
		DeniedAtProbe: v.record.Total + v.unsaved.Probes - int(h.clock-s.deniedAt),
		RandomLocal:   s.randomLocal, Greylists: s.greylists, HasPostmaster: s.hasPostmaster,
		HasUsers: s.accepted != "" || s.acceptedElsewhere, RefusalRun: h.refusalRun,
		Connections: h.limits.connections, Recipients: h.limits.recipients, Errors: h.limits.errors, Patient: h.limits.patient,
	}
	domain, addr := s.domain, h.Addr
	p.change(v, func(r *record) {
		r.Sites = slices.DeleteFunc(r.Sites, func(old siteRecord) bool { return old.Domain == domain && old.Host == addr })
		r.Sites = append(r.Sites[max(0, len(r.Sites)+1-maxSharedSites):], shared)
	})
}

// adopt starts a site that this process has not asked from what another has shared.
func (s *site) adopt(r *record) {
	if s.answered || s.dealt > 1 {
		return
	}
	at := r.indexOf(s)
	if at < 0 || time.Since(r.Sites[at].At) > testTTL {
		return
	}
	h, shared := s.host, &r.Sites[at]
	s.testedAt, s.strict, s.deniedTime = shared.TestedAt, shared.Strict, shared.DeniedAt
	s.deniedAt = h.clock - tick(max(r.Total-shared.DeniedAtProbe, 0))
	s.randomLocal, s.greylists, s.hasPostmaster = shared.RandomLocal, shared.Greylists, shared.HasPostmaster
	s.acceptedElsewhere = shared.HasUsers
	if !h.answeredAt.IsZero() {
		return
	}
	h.answeredAt, h.refusalRun, h.controlledRun = shared.At, shared.RefusalRun, shared.RefusalRun
	h.limits.connections, h.limits.recipients, h.limits.errors = max(shared.Connections, 1), max(shared.Recipients, 1), max(shared.Errors, 1)
	h.limits.patient, h.limits.learned = shared.Patient, shared.At
}
