package doctor

import (
	"cmp"
	"context"
	"slices"

	"github.com/mailknock/mailknock/verify/live"
)

// Providers fails when a mail provider has us blocked, and warns of one that is busy.
func Providers(list func(context.Context) ([]live.Provider, error)) Check {
	const check = subject("Providers")
	return func(ctx context.Context) (findings []Finding) {
		providers, err := list(ctx)
		if err != nil {
			return []Finding{check.is(Skipped, "their record cannot be read: %s", plain(err))}
		}
		for _, provider := range providers {
			if finding := examineProvider(provider); finding.Status != OK {
				findings = append(findings, finding)
			}
		}
		if len(findings) == 0 {
			return []Finding{check.is(OK, "none has us blocked or paused")}
		}
		return findings
	}
}

// examineProvider speaks of one pause, and of a block if there is one.
func examineProvider(provider live.Provider) Finding {
	check := subject("Provider " + provider.Name)
	if len(provider.Pauses) == 0 {
		return check.is(OK, "it is being asked")
	}
	pause := provider.Pauses[max(slices.IndexFunc(provider.Pauses, func(p live.Pause) bool { return p.Blocked }), 0)]
	who, until := cmp.Or(pause.Domain, "it"), pause.Until.Local().Format(timeLayout)
	if !pause.Blocked {
		return check.is(Warning, "%s is busy, and is not asked until %s: %.300s", who, until, pause.Reply).so("If that keeps happening, lower MAILKNOCK_SMTP_RATE.")
	}
	status, advice := Warning, "Once the block is lifted, run: mailknock providers resume "+provider.Name
	if provider.Blocked() {
		status = Failed
	}
	if pause.Delisting != "" {
		advice = "Ask for removal (" + pause.Delisting + "). " + advice
	}
	return check.is(status, "%s has us blocked, and is not asked until %s: %.300s", who, until, pause.Reply).so(advice)
}
