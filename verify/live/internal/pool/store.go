package pool

import (
	"context"
	"time"
)

// Store is that of package live, which says what it must do.
type Store interface {
	Update(ctx context.Context, names []string, change func(name string, record []byte) []byte) error
	Records(ctx context.Context, names ...string) (map[string][]byte, error)
}

const (
	maxRecordAge = 2 * time.Second // how late we may learn of another process's pause
	saveEvery    = time.Second
	syncTimeout  = 5 * time.Second
	retryStoreIn = 30 * time.Second
	leasesPerSec = 4 // short, so that another process's single check is never far behind
)

// syncer is the state of the one goroutine that talks to the Store. It does so for
// all providers at once, as a list may have thousands.
type syncer struct {
	urgent   []*provider
	lazy     map[*provider]bool
	running  bool
	wake     chan struct{}
	failedAt time.Time
}

// change applies f to our copy of a record now, and to the stored one soon.
func (p *Pool) change(v *provider, f func(*record)) {
	f(&v.record)
	v.changes = append(v.changes, f)
	p.syncLater(v)
}

func (p *Pool) countRow(v *provider, decided bool) {
	v.unsaved.Rows++
	if decided {
		v.unsaved.Decided++
	}
	p.syncLater(v)
}

// countProbe charges a recipient that is being sent to the day, and to the pace if it had no slot.
func (p *Pool) countProbe(v *provider, leased bool) {
	p.recipients.Add(1)
	if !leased {
		v.unsaved.Probes++
		v.unsaved.unpaced++
		p.syncLater(v)
	}
}

func (p *Pool) syncLater(v *provider) {
	s := &p.syncer
	if s.lazy == nil {
		s.lazy, s.wake = map[*provider]bool{}, make(chan struct{}, 1)
	}
	s.lazy[v] = true
	if !s.running && p.life.Err() == nil {
		s.running = true
		p.workers.Go(p.keepSyncing)
	}
}

// syncNow brings the record up to date, leases slots if jobs need them, and then deals.
func (p *Pool) syncNow(v *provider) {
	if v.inSync {
		return
	}
	v.inSync = true
	p.syncLater(v)
	p.syncer.urgent = append(p.syncer.urgent, v)
	select {
	case p.syncer.wake <- struct{}{}:
	default:
	}
}

func (p *Pool) keepSyncing() {
	s, ticker := &p.syncer, time.NewTicker(saveEvery)
	defer ticker.Stop()
	for running := true; running; {
		select {
		case <-s.wake:
			p.mu.Lock()
			urgent := s.urgent
			s.urgent = nil
			p.sync(urgent)
		case <-ticker.C:
			p.syncAll()
		case <-p.life.Done():
			return
		}
		p.mu.Lock()
		running = len(s.lazy)+len(s.urgent) > 0
		s.running = running
		p.mu.Unlock()
	}
}

func (p *Pool) syncAll() {
	p.mu.Lock()
	all := make([]*provider, 0, len(p.syncer.lazy))
	for v := range p.syncer.lazy {
		all = append(all, v)
	}
	p.syncer.urgent = nil
	p.sync(all)
}
