package e2e

import (
	"bytes"
	"io"
	"net/http/httputil"
	"net/url"
	"testing"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/internal/wire"
	"github.com/mailknock/mailknock/verify"
)

func TestADomainIsTheSameThroughEveryInterface(t *testing.T) {
	t.Parallel()
	world := mailworld.Start(t, "domains: [{name: harbor.com, servers: [{}], mailboxes: [anna, postmaster]}]")
	sh := newShell(t, world.Env()...)
	s, key := sh.serve(), sh.newKey("test")
	overStdio, _ := sh.stdio()
	arguments := struct {
		Domain string `json:"domain"`
	}{"Harbor.com"}
	for name, text := range map[string]string{
		"the command": sh.run("domain", "--json", "Harbor.com").exits(0).stdout.String(),
		"REST":        s.get(key, "/v1/domain?name=Harbor.com").body,
		"HTTP":        s.connect(key).call("verify_domain", arguments).text,
		"stdio":       overStdio.call("verify_domain", arguments).text,
	} {
		equal(t, name, decode[verify.DomainResult](t, text), verify.DomainResult{
			Domain: "harbor.com", TakesMail: verify.Yes, Provider: "harbor.com", MX: "mx1.harbor.com", CatchAll: verify.No,
			Reason: "the domain takes mail, and refuses made-up addresses", Source: verify.SourceLive,
		})
	}
	sh.run("domain", "no-such-harbor.com").exits(1).prints("the domain does not exist", "takes mail    no")
}

func TestAProberDoesNotRememberAMadeUpAddress(t *testing.T) {
	t.Parallel()
	world := mailworld.Start(t, "domains: [{name: harbor.com, servers: [{}], mailboxes: [anna, postmaster]}]")
	probing := newShell(t, world.Env()...)
	prober, key := probing.serve(), probing.newKey("front")
	bodies := make(chan string, 1)
	wiretap := startProxy(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		body, _ := io.ReadAll(r.In.Body)
		bodies <- string(body)
		r.Out.Body = io.NopCloser(bytes.NewReader(body))
		r.SetURL(&url.URL{Scheme: "http", Host: prober.address()})
	}})
	defer wiretap.Close()
	front := newShell(t, "MAILKNOCK_BACKENDS=remote", "MAILKNOCK_REMOTE_URL="+wiretap.URL, "MAILKNOCK_REMOTE_TOKEN="+key)
	front.run("domain", "harbor.com").exits(0).prints("refuses made-up addresses")

	again := prober.verify(key, decode[wire.Request](t, <-bodies).Address)
	equal(t, "its code", again.Code, verify.NoMailbox)
	equal(t, "it was remembered", again.Cached, false)
}
