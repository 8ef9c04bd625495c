// Package lists checks whole lists: a file for `bulk` or an agent ([Engine.Open],
// [Folder]), or a job that the server keeps in its database ([Jobs]).
//
// Both take the same path:
//
//  1. plan.go finds the distinct addresses, each an entry of a chunk (chunk.go).
//  2. runner.go puts a window of them (window.go) to [verify.Verifier.Check].
//  3. policy.go makes of each reply an answer, or a time to ask again.
//  4. progress.go counts them, and tells the time left.
//
// A file is one chunk in memory (file.go). It resumes because the Verifier
// remembers answers. A job is many chunks in the database (start.go), which River
// hands to the nodes (queue.go, worker.go).
package lists

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mailknock/mailknock/internal/store"
	"github.com/mailknock/mailknock/verify"
)

// Engine holds what all lists share.
type Engine struct {
	Verifier *verify.Verifier
	Database *store.Lazy
	// DataDir, if set, finds the folder in which an earlier release kept unfinished runs.
	DataDir func() (string, error)
	Setup   Setup
	Timeout time.Duration // of one address at one backend
	MaxAge  time.Duration // of a remembered answer, at a list's first start
	// GreylistWait is the pause before a TryLater address is asked again. Zero never asks again.
	GreylistWait time.Duration
	// OutageWait is how long a list waits out a fault before it is held. The default is 15 s.
	OutageWait time.Duration
	// The most paid calls of one list, and of all but the owner's lists in 24 hours.
	PaidLimit, PaidDailyLimit int
}

// Setup is the backends and the depth. A job runs only under the one it began with.
type Setup struct {
	// Backends holds names, or [Mock], [LiveDNS] or "remote/HOST".
	Backends []string     `json:"backends"`
	Depth    verify.Depth `json:"depth,omitempty"`
}

// The backends that cannot learn anything about a mailbox.
const (
	Mock    = "mock"
	LiveDNS = "live/dns"
)

func (s Setup) String() string {
	return fmt.Sprintf("backends %s and depth %s", strings.Join(s.Backends, ", "), s.Depth)
}

// remembers reports whether a list may get answers that are kept, or paid for.
func (s Setup) remembers() bool {
	return s.Depth != verify.DepthSyntax && slices.ContainsFunc(s.Backends, func(name string) bool {
		if name == verify.SourceLive {
			return s.Depth != verify.DepthDomain
		}
		return name != Mock && name != LiveDNS
	})
}
