// Package metrics serves Prometheus metrics. Each label has a small, fixed set
// of values, so none can hold an address or a domain.
package metrics

import (
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/mailknock/mailknock/verify"
)

const namespace = "mailknock"

// Metrics is one registry. Checks are counted as they finish; everything else
// is read from its owner at each scrape.
type Metrics struct {
	registry *prometheus.Registry
	add      promauto.Factory
	sources  []string
	checks   *prometheus.CounterVec
	latency  *prometheus.HistogramVec
}

// New takes the names of the backends that may answer. Any other source, which
// a remote server is free to make up, is counted as "other".
func New(backends []string) *Metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add := promauto.With(registry)
	return &Metrics{
		registry: registry, add: add,
		sources: append([]string{verify.SourceLocal, verify.SourceMock, verify.SourceHistory}, backends...),
		checks: add.NewCounterVec(prometheus.CounterOpts{
			Namespace: namespace, Name: "checks_total", Help: "Addresses checked.",
		}, []string{"verdict", "code", "source"}),
		latency: add.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: namespace, Name: "check_duration_seconds", Help: "The time of a check. A list row's includes waiting its turn.",
			Buckets: []float64{.001, .01, .05, .1, .25, .5, 1, 2.5, 5, 10, 30, 120},
		}, []string{"source", "work"}),
	}
}

// Observe counts one result. It fits [verify.Config.Observe].
func (m *Metrics) Observe(result verify.Result, bulk bool) {
	source, work := "other", "single"
	if slices.Contains(m.sources, result.Source) {
		source = result.Source
	}
	if bulk {
		work = "list"
	}
	m.checks.WithLabelValues(string(result.Verdict), string(result.Code), source).Inc()
	m.latency.WithLabelValues(source, work).Observe(float64(result.LatencyMS) / 1000)
}

// Handler serves /metrics.
func (m *Metrics) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	return mux
}

// options takes its labels as pairs of a name and a value.
func options(name, help string, labels []string) prometheus.Opts {
	constant := prometheus.Labels{}
	for pair := range slices.Chunk(labels, 2) {
		constant[pair[0]] = pair[1]
	}
	return prometheus.Opts{Namespace: namespace, Name: name, Help: help, ConstLabels: constant}
}

func (m *Metrics) counter(name, help string, read func() int64, labels ...string) {
	m.add.NewCounterFunc(prometheus.CounterOpts(options(name, help, labels)), func() float64 { return float64(read()) })
}

func (m *Metrics) gauge(name, help string, read func() int64, labels ...string) {
	m.add.NewGaugeFunc(prometheus.GaugeOpts(options(name, help, labels)), func() float64 { return float64(read()) })
}
