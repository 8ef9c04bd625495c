package live

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mailknock/mailknock/internal/mx"
	"github.com/mailknock/mailknock/verify"
)

const (
	// forecastLookups bounds the wait for DNS, and leaves the caller time for the Store.
	// A domain that is slower counts for nothing.
	forecastLookups = 2 * time.Second
	controlShare    = 0.03 // of a domain's rows, besides the one at its end
)

// Forecast goes by the provider that will take longest, as all are asked side by side.
func (b *Backend) Forecast(ctx context.Context, addresses map[string]int) (forecast verify.Forecast) {
	if !b.paced || b.depth != verify.DepthMailbox {
		return forecast
	}
	probes := b.probesByProvider(ctx, addresses)
	for _, report := range b.pool.ReportsOf(ctx, slices.Sorted(maps.Keys(probes))) {
		needed, today := probes[report.Name], max(report.ListLimit-report.Probes, 0)
		takes := time.Duration(needed*max(report.Lists, 1)) * report.Interval
		if needed > today {
			days, last := (needed-today-1)/report.ListLimit+1, (needed-today-1)%report.ListLimit+1
			takes = max(takes, time.Duration(days)*24*time.Hour+time.Duration(last)*report.Interval)
			forecast.OverDailyLimit = append(forecast.OverDailyLimit, report.Name)
		}
		forecast.Takes = max(forecast.Takes, takes)
	}
	return forecast
}

func (b *Backend) probesByProvider(ctx context.Context, addresses map[string]int) map[string]int {
	ctx, cancel := context.WithTimeout(ctx, forecastLookups)
	defer cancel()
	probes := map[string]int{}
	var mu sync.Mutex
	var lookups sync.WaitGroup
	for domain, count := range addresses {
		lookups.Go(func() {
			facts, err := b.resolver.LookupInTurn(ctx, domain)
			if err != nil || facts.Status != mx.HasHosts {
				return
			}
			mu.Lock()
			defer mu.Unlock()
			probes[mx.Provider(facts.Hosts[0].Name)] += count + int(float64(count)*controlShare) + 1
		})
	}
	lookups.Wait()
	return probes
}
