package app

import (
	"context"
	"slices"
	"strings"

	"github.com/mailknock/mailknock/auth"
	"github.com/mailknock/mailknock/internal/config"
	"github.com/mailknock/mailknock/internal/doctor"
	"github.com/mailknock/mailknock/internal/redis"
	"github.com/mailknock/mailknock/verify"
	"github.com/mailknock/mailknock/verify/live"
	"github.com/mailknock/mailknock/verify/remote"
)

// Examine looks for what would make checks fail. It uses the network, and takes some seconds.
func (a *App) Examine(ctx context.Context) []doctor.Finding {
	checks := a.BackendChecks("")
	if a.liveBackend() != nil && a.SMTPHelo != "" {
		checks = append(checks, doctor.Providers(a.Providers))
	}
	for _, backend := range a.UnusedKeys() {
		checks = append(checks, doctor.UnusedKey(backend))
	}
	checks = append(checks,
		doctor.DisposableLists(a.feeds.Statuses()),
		doctor.ClientDocuments(a.lastDocumentFailure),
		doctor.DataFolder(a.DataFolder),
		doctor.Reachable("Database", a.pingDatabase, "Fix what the message names. If the database is damaged, restore it from a backup."))
	if a.RedisURL != "" {
		checks = append(checks, doctor.Reachable("Redis", a.pingRedis, "Start it, or fix MAILKNOCK_REDIS_URL. Until then each node has its own caches and limits."))
	}
	return doctor.Examine(ctx, checks...)
}

// BackendChecks examines each backend. A domain of the user's own, if one is known, is somewhere to try them.
func (a *App) BackendChecks(ownDomain string) (checks []doctor.Check) {
	others := slices.DeleteFunc(slices.Clone(a.Backends), func(name string) bool { return name == config.Live })
	for _, backend := range a.backends {
		prober, isProber := backend.(*remote.Backend)
		if isProber && a.Depth == verify.DepthMailbox {
			checks = append(checks, doctor.Prober(prober, ownDomain))
			continue
		}
		switch backend := backend.(type) {
		case *live.Backend:
			checks = append(checks, doctor.Network(a.ProbeConfig(), a.Depth, strings.Join(others, ", ")))
		case doctor.Pinger:
			setting := config.Prefix + strings.ToUpper(backend.Profile().Name)
			secret := setting + "_KEY"
			if isProber {
				secret = setting + "_TOKEN"
			}
			checks = append(checks, doctor.Backend(backend, setting+"_URL", secret))
		}
	}
	return checks
}

func (a *App) pingDatabase(ctx context.Context) error {
	db, err := a.Database.Open(ctx)
	if err != nil {
		return err
	}
	return db.Ping(ctx)
}

func (a *App) lastDocumentFailure(ctx context.Context) (*auth.DocumentFailure, error) {
	db, err := a.Database.Open(ctx)
	if err != nil {
		return nil, err
	}
	return auth.LastDocumentFailure(ctx, db)
}

func (a *App) pingRedis(ctx context.Context) error {
	client, err := redis.Open(a.RedisURL, a.Log)
	if err != nil {
		return err
	}
	defer client.Close()
	return client.Ping(ctx)
}
