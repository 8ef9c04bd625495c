package pool

import (
	"context"
	"encoding/json"
	"time"
)

// exchange is one provider's part in a sync.
type exchange struct {
	record       record
	usage        usage
	changes      []func(*record)
	missedProbes int
	// The slots wanted and the day's limit for them, and then the lease.
	wanted, limit, leased int
	firstSlot             time.Time
}

// maxMissedChanges bounds what is kept for a Store that is down.
const maxMissedChanges = 256

// sync is called with the mutex held, and releases it.
func (p *Pool) sync(providers []*provider) {
	exchanges, names := make(map[string]*exchange, len(providers)), make([]string, len(providers))
	for i, v := range providers {
		names[i], exchanges[v.name] = v.name, p.beginExchange(v)
	}
	p.mu.Unlock()
	stored := len(names) > 0 && p.updateStore(names, exchanges)

	p.mu.Lock()
	defer p.unlock()
	for _, v := range providers {
		e := exchanges[v.name]
		if stored {
			for _, change := range v.changes { // made meanwhile
				change(&e.record)
			}
		} else {
			p.goOnAlone(v, e)
		}
		v.record, v.syncedAt, v.inSync = e.record, time.Now(), false
		if e.leased > 0 {
			v.tokens, v.nextToken = v.tokens+e.leased, e.firstSlot
		}
		p.deal(v)
	}
}

func (p *Pool) beginExchange(v *provider) *exchange {
	e := &exchange{usage: v.unsaved, changes: v.changes, missedProbes: v.missedProbes}
	v.unsaved, v.changes, v.missedProbes, v.inSync = usage{}, nil, 0, true
	delete(p.syncer.lazy, v)
	if job := p.nextToDeal(v); job != nil && p.paced() && v.tokens == 0 && p.standingAnswer(job) == nil {
		e.wanted, e.limit = min(v.queueFor(job).size, max(p.perSecond()/leasesPerSec, 1)), p.dailyLimit(job.Bulk)
	}
	return e
}

// goOnAlone leases from our own copy of the record, which has had the changes, and
// keeps what the Store must be told once it is back.
func (p *Pool) goOnAlone(v *provider, e *exchange) {
	e.record = v.record
	p.countAndLease(e)
	if p.config.Store == nil {
		v.changes = nil
		return
	}
	v.missedProbes = e.missedProbes + e.usage.Probes + max(e.leased, 0)
	v.changes = append(e.changes[max(len(e.changes)-maxMissedChanges, 0):], v.changes...)
}

func (p *Pool) countAndLease(e *exchange) {
	r, now := &e.record, time.Now()
	r.count(e.usage, p.interval(r), now)
	if e.leased = min(e.wanted, e.limit-r.usage(now).Probes); e.leased > 0 {
		e.firstSlot = r.takeSlots(e.leased, p.interval(r), now)
		r.count(usage{Probes: e.leased}, 0, now)
	}
}

// updateStore reports whether it worked. While the Store is down each process paces
// itself, so that a full disk or a database's restart stops no check.
func (p *Pool) updateStore(names []string, exchanges map[string]*exchange) bool {
	if p.config.Store == nil || (time.Since(p.syncer.failedAt) < retryStoreIn && p.life.Err() == nil) {
		return false
	}
	ctx, cancel := context.WithTimeout(context.Background(), syncTimeout)
	defer cancel()
	err := p.config.Store.Update(ctx, names, func(name string, stored []byte) []byte {
		e := exchanges[name]
		e.record = decodeRecord(stored)
		for _, change := range e.changes {
			change(&e.record)
		}
		e.record.count(usage{Probes: e.missedProbes}, 0, time.Now())
		p.countAndLease(e)
		if len(e.changes)+e.missedProbes == 0 && e.usage == (usage{}) && e.leased <= 0 {
			return nil
		}
		return e.record.encode()
	})
	if err != nil {
		p.syncer.failedAt = time.Now()
		p.config.Log.Warn("the pace cannot be shared with other processes for now", "error", err)
	}
	return err == nil
}

// decodeRecord starts afresh from one that is missing or cannot be read.
func decodeRecord(stored []byte) (r record) {
	if stored == nil || json.Unmarshal(stored, &r) != nil {
		return record{}
	}
	return r
}

func (r *record) encode() []byte {
	encoded, _ := json.Marshal(r) // it has no value that can fail
	return encoded
}
