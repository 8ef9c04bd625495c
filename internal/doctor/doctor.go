// Package doctor finds out why checks fail on this host, and says what to do.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

// waitLimit is a backstop. Each step has a shorter wait of its own, so that
// one that hangs does not make the next look broken.
const waitLimit = time.Minute

const timeLayout = "2006-01-02 15:04 MST"

// Status is how a check went.
type Status string

// The statuses.
const (
	OK      Status = "ok"
	Warning Status = "warning" // works, but less well than it could
	Failed  Status = "failed"
	Skipped Status = "skipped"
)

// Finding is the outcome of one check.
type Finding struct {
	Check  string
	Status Status
	Detail string // what was seen; it may quote a stranger's server, in printing characters
	Advice string // what to do, unless all is well
}

// String is the finding as a terminal shows it, with any advice on a second line.
func (f Finding) String() string {
	text := fmt.Sprintf("%-8s %s: %s", strings.ToUpper(string(f.Status)), f.Check, f.Detail)
	if f.Advice != "" {
		text += fmt.Sprintf("\n%-8s %s", "", f.Advice)
	}
	return text
}

// Check looks at one part of the set-up.
type Check func(context.Context) []Finding

// Examine runs the checks side by side, and gives their findings in order.
func Examine(ctx context.Context, checks ...Check) []Finding {
	ctx, cancel := context.WithTimeout(ctx, waitLimit)
	defer cancel()
	findings := make([][]Finding, len(checks))
	var running sync.WaitGroup
	for i, check := range checks {
		running.Go(func() { findings[i] = check(ctx) })
	}
	running.Wait()
	return slices.Concat(findings...)
}

// subject makes the findings about one thing.
type subject string

func (s subject) is(status Status, format string, values ...any) Finding {
	words := strings.FieldsFunc(fmt.Sprintf(format, values...), func(r rune) bool { return !unicode.IsPrint(r) })
	return Finding{Check: string(s), Status: status, Detail: strings.ToValidUTF8(strings.Join(words, " "), "?")}
}

func (f Finding) so(advice string) Finding {
	f.Advice = advice
	return f
}
