//go:build trial

package e2e

import (
	"net/http/httputil"
	"net/url"
	"regexp"
	"testing"
)

// The scenarios of the MCP conformance suite that apply. The others need its
// fixture tools, or features that mailknock does not offer, such as prompts.
var conformanceScenarios = map[string][]string{
	"2025-11-25": {"server-initialize", "ping", "tools-list", "dns-rebinding-protection"},
	"2026-07-28": {"tools-list", "http-header-validation", "dns-rebinding-protection", "server-sse-multiple-streams"},
}

// withToken is a proxy that adds a token, which the suite cannot send, and keeps Host.
func withToken(t *testing.T, s server, token string) string {
	t.Helper()
	target, err := url.Parse(s.url)
	must(t, err)
	proxy := startProxy(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+token)
	}})
	t.Cleanup(proxy.Close)
	return proxy.URL
}

// conforms wants checks to have run, since the suite also exits with 0 when it skips.
func (p *process) conforms() {
	p.t.Helper()
	report := p.exits(0).stdout.String()
	if !regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed|[1-9]\d* passed, 0 failed`).MatchString(report) {
		p.t.Errorf("no check passed:\n%s", report)
	}
}

func TestTrialConformanceOfMCP(t *testing.T) {
	sh := newShell(t)
	mcpURL := withToken(t, sh.serve("--mock"), sh.newKey("conformance")) + "/mcp"
	for version, scenarios := range conformanceScenarios {
		for _, scenario := range scenarios {
			t.Run(version+" "+scenario, func(t *testing.T) {
				sh.in(t).startProgram("conformance", "server", "--url", mcpURL, "--spec-version", version, "--scenario", scenario).conforms()
			})
		}
	}
}

func TestTrialConformanceOfOAuth(t *testing.T) {
	sh, port := newShell(t), unusedPort(t)
	s := sh.serve("--mock")
	client := s.register("conformance", "http://127.0.0.1:"+port+"/callback")
	p := sh.startProgram("conformance", "authorization", "--url", s.url, "--client-id", client.ID, "--resource", s.url+"/mcp", "--port", port)
	p.await("Callback server started")
	approveAndReturn(t, p.await(`(http://\S+/authorize\?\S+)\s`), "")
	p.conforms()
	p.prints("authorization-server-metadata-endpoint", "authorization-code-grant")
}
