package lists

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/mailknock/mailknock/verify"
)

const (
	markEvery       = 30 * time.Second
	forecastTimeout = 3 * time.Second
)

// progress is the sum over a list's chunks. Its JSON is a stored format.
type progress struct {
	Summary    verify.Summary          `json:"summary"`
	Counts     *Counts                 `json:"counts,omitempty"` // of a job
	Greylisted int                     `json:"greylisted,omitempty"`
	AskAgain   int64                   `json:"ask_again,omitempty"` // when the last of those is due, in Unix milliseconds
	HeldRows   int                     `json:"held_rows,omitempty"`
	Held       map[verify.Obstacle]int `json:"held,omitempty"`    // addresses
	Backlog    map[string]int          `json:"backlog,omitempty"` // addresses left to probe at the biggest domains
	Marks      [2]mark                 `json:"marks,omitzero"`    // the older first
}

// mark is a moment to measure the pace from.
type mark struct {
	At   time.Time `json:"at"`
	Done int       `json:"done"`
}

func (p *progress) countWaiting(e *entry, sign int) {
	if e.Greylisted {
		p.Greylisted += sign
		p.AskAgain = max(p.AskAgain, e.Due)
	}
	if e.Held != "" {
		if p.Held == nil {
			p.Held = map[verify.Obstacle]int{}
		}
		p.Held[e.Held] += sign
		p.HeldRows += sign * len(e.Rows)
	}
}

func (p *progress) countAnswer(e *entry, answer *verify.Result) {
	p.Summary.AddMany(*answer, len(e.Rows))
	if p.Counts != nil {
		p.Counts.add(e, answer)
	}
	if len(p.Backlog) == 0 || e.Known {
		return
	}
	domain := domainOf(e.Address)
	p.Backlog[domain]--
	if p.Backlog[domain] <= 0 {
		delete(p.Backlog, domain)
	}
}

// answers counts the rows that a backend answered.
func (p *progress) answers() (simulated, genuine int) {
	sources := p.Summary.Sources
	simulated = sources[verify.SourceMock]
	return simulated, p.Summary.Total - simulated - sources[verify.SourceLocal] - sources[verify.SourceHistory]
}

// advance keeps the older mark between one and two intervals back.
func (p *progress) advance() {
	latest := mark{time.Now(), p.Summary.Total}
	switch age := time.Since(p.Marks[1].At); {
	case age > 4*markEvery: // it begins, or it was stopped
		p.Marks = [2]mark{latest, latest}
	case age > markEvery:
		p.Marks = [2]mark{p.Marks[1], latest}
	}
}

// Estimate is how the rest of a list will go.
type Estimate struct {
	TimeLeft       time.Duration // zero if it is not known
	OverDailyLimit []string      // the providers that have more addresses left than today's probes
}

// Warning says that the list needs more than a daily limit, or is empty.
func (e Estimate) Warning() string {
	if len(e.OverDailyLimit) == 0 {
		return ""
	}
	return fmt.Sprintf("The list has more addresses at %s than today's probes allow (MAILKNOCK_SMTP_DAILY_LIMIT). By probing alone, it will finish at about %s.",
		strings.Join(e.OverDailyLimit, ", "), time.Now().Add(e.TimeLeft).Format("15:04 MST on 2 January"))
}

// estimate takes the longest of three: the backlog at the providers' pace, the
// other rows at the recent pace, and the wait for greylisting.
func (e *Engine) estimate(ctx context.Context, p *progress, total int) Estimate {
	forecast := e.forecast(ctx, p.Backlog)
	left, rows := forecast.Takes, total-p.Summary.Total-p.HeldRows-p.Greylisted
	if forecast.Takes > 0 {
		for _, addresses := range p.Backlog {
			rows -= addresses
		}
	}
	done, elapsed := p.Summary.Total-p.Marks[0].Done, time.Since(p.Marks[0].At)
	if done > 0 && elapsed >= time.Second && elapsed < 4*markEvery {
		left = max(left, time.Duration(float64(elapsed)*float64(rows)/float64(done)))
	}
	if p.Greylisted > 0 {
		left = max(left, time.Until(time.UnixMilli(p.AskAgain)))
	}
	return Estimate{left, forecast.OverDailyLimit}
}

func (e *Engine) forecast(ctx context.Context, backlog map[string]int) verify.Forecast {
	if len(backlog) == 0 {
		return verify.Forecast{}
	}
	ctx, cancel := context.WithTimeout(ctx, forecastTimeout)
	defer cancel()
	return e.Verifier.Forecast(ctx, backlog)
}
