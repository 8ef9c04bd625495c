package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/mailknock/mailknock/verify/live"
)

// Providers tells how mail providers have answered every process with this SMTP identity.
func (a *App) Providers(ctx context.Context) ([]live.Provider, error) {
	backend := a.liveBackend()
	if backend == nil {
		return []live.Provider{}, nil
	}
	return backend.Providers(ctx)
}

// ResumeProvider ends the pauses of the provider that has this name, or is paused
// at this domain. It returns the provider as it was.
func (a *App) ResumeProvider(ctx context.Context, name string) (live.Provider, error) {
	providers, err := a.Providers(ctx)
	if err != nil {
		return live.Provider{}, err
	}
	at := slices.IndexFunc(providers, func(p live.Provider) bool {
		return p.Name == name || slices.ContainsFunc(p.Pauses, func(pause live.Pause) bool { return pause.Domain != "" && pause.Domain == name })
	})
	if at < 0 {
		return live.Provider{}, fmt.Errorf("no provider named %q has been asked lately: mailknock providers lists the names", name)
	}
	return providers[at], a.liveBackend().Resume(ctx, providers[at].Name)
}

func (a *App) liveBackend() *live.Backend {
	for _, backend := range a.backends {
		if found, ok := backend.(*live.Backend); ok {
			return found
		}
	}
	return nil
}
