package auth

import (
	"sync"
	"time"
)

const maxVerified = 10_000

// verified is what is known of a token that the database has confirmed.
type verified struct {
	caller      Caller
	until       time.Time
	revocations uint64 // the store's count at the time
}

// tokenCache holds verified tokens. Entries are good for seconds, so
// a full cache simply starts again.
type tokenCache struct {
	mu      sync.RWMutex
	entries map[string]verified
}

func (c *tokenCache) get(token string) (verified, bool) {
	c.mu.RLock()
	defer c.mu.RUnlock()
	v, ok := c.entries[token]
	return v, ok
}

func (c *tokenCache) put(token string, v verified) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.entries == nil || len(c.entries) >= maxVerified {
		c.entries = make(map[string]verified)
	}
	c.entries[token] = v
}
