package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/mailknock/mailknock/internal/doctor"
	"github.com/mailknock/mailknock/verify/live"
)

type statusView struct {
	frame
	Setup, Version, URL string
	Findings            []doctor.Finding
	Providers           []live.Provider
	Unlisted            int // further providers
}

const providersShown = 20

var statusPage = newConsolePage[statusView]("status.html")

// Status shows the set-up, and offers to examine it.
func (c *Console) Status(w http.ResponseWriter, r *http.Request) { c.showStatus(w, r, nil) }

// Examine shows what `mailknock doctor` would. It goes to the network, so it takes a POST.
func (c *Console) Examine(w http.ResponseWriter, r *http.Request) {
	c.showStatus(w, r, c.config.Examine(r.Context()))
}

// Resume ends a provider's pauses.
func (c *Console) Resume(w http.ResponseWriter, r *http.Request) {
	_, err := c.config.Resume(r.Context(), r.PostFormValue("target"))
	c.goTo(w, r, "status#providers", err)
}

// blocking returns the providers that refused rows of a list, and are still not being asked.
func (c *Console) blocking(ctx context.Context, list shownList) ([]live.Provider, error) {
	if !list.Finished() || len(list.Summary.Refused) == 0 {
		return nil, nil
	}
	providers, err := c.config.Providers(ctx)
	return slices.DeleteFunc(providers, func(p live.Provider) bool { return list.Summary.Refused[p.Name] == 0 || !p.Blocked() }), err
}

func (c *Console) showStatus(w http.ResponseWriter, r *http.Request, findings []doctor.Finding) {
	providers, err := c.config.Providers(r.Context())
	if err != nil {
		c.pages.fail(w, r, err)
		return
	}
	shown := min(len(providers), providersShown)
	statusPage.render(w, http.StatusOK, statusView{
		frame: c.frame(r, "Status"), Setup: c.config.Setup, Version: c.config.Version, URL: c.pages.auth.Site().URL(),
		Findings: findings, Providers: providers[:shown], Unlisted: len(providers) - shown,
	})
}

// mark is how a status looks and reads.
type mark struct{ Tone, Word string }

// Mark says how to show a finding.
func (statusView) Mark(f doctor.Finding) mark {
	return map[doctor.Status]mark{
		doctor.OK: {"good", "Fine"}, doctor.Warning: {"warn", "Warning"}, doctor.Failed: {"bad", "Failed"}, doctor.Skipped: {"", "Skipped"},
	}[f.Status]
}

// Troubles counts the findings that ask for something to be done.
func (v statusView) Troubles() (count int) {
	for _, f := range v.Findings {
		if f.Status == doctor.Warning || f.Status == doctor.Failed {
			count++
		}
	}
	return count
}
