package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mailknock/mailknock/internal/mailworld"
	"github.com/mailknock/mailknock/verify/live"
)

func TestExplainShowsTheDialogue(t *testing.T) {
	t.Parallel()
	world := mailworld.Start(t, "domains: [{name: harbor.com, servers: [{}], mailboxes: [anna]}]")
	newShell(t, world.Env()...).run("check", "--explain", "anna@harbor.com", "ben@harbor.com").exits(1).
		prints("anna@harbor.com: valid (mailbox_exists)", "ben@harbor.com: invalid (no_mailbox)").
		says("MX 10 mx1.harbor.com", "> RCPT TO:<ben@harbor.com>", "< 550 5.1.1")
}

func TestAClosedPortStopsAListUntilItIsOpened(t *testing.T) {
	t.Parallel()
	var domains, addresses []string
	for i := range 8 {
		domains = append(domains, fmt.Sprintf("{name: harbor%d.com, servers: [{}], mailboxes: [anna]}", i))
		addresses = append(addresses, fmt.Sprintf("anna@harbor%d.com", i))
	}
	world := mailworld.Start(t, "domains: ["+strings.Join(domains, ",")+"]")
	sh := newShell(t, world.Env()...)
	sh.write("list.txt", strings.Join(addresses, "\n"))

	world.PortClosed.Store(true)
	lacks(t, sh.run("bulk", "list.txt").exits(1).says("port 25 seems closed", "resumes", "--depth domain").stdout.String(), "invalid")
	world.PortClosed.Store(false)
	sh.run("bulk", "list.txt").exits(0).says("8 mailboxes confirmed")
}

func TestTheOwnerIsToldOfABlock(t *testing.T) {
	t.Parallel()
	const ban = "550 5.7.1 Your IP is blocked using a blocklist, see https://delist.harbor.com/"
	domains := []string{`{name: harbor.com, servers: [{fault: {at: rcpt, reply: "` + ban + `"}}]}`}
	var addresses []string
	for i := range 8 {
		domains = append(domains, fmt.Sprintf("{name: tenant%d.com, records: ['@ MX 10 mx1.harbor.com.'], served_by: [mx1.harbor.com.]}", i))
		addresses = append(addresses, fmt.Sprintf("anna@tenant%d.com", i))
	}
	world := mailworld.Start(t, "domains: ["+strings.Join(domains, ",")+"]")
	sh := newShell(t, world.Env()...).with("MAILKNOCK_SMTP_RATE=50", "MAILKNOCK_METRICS_LISTEN="+freePort)
	sh.write("list.txt", strings.Join(addresses, "\n"))

	sh.run("bulk", "list.txt").exits(0).says("harbor.com 8")
	sh.run("providers").exits(0).prints("of 10000", "blocks us", ban, "Delisting:    https://delist.harbor.com/")
	sh.run("providers", "--json").exits(0).prints(`"blocked":true`)
	contains(t, sh.serve().metrics().get("", "/metrics").body, "mailknock_smtp_paused_providers 1")

	sh.run("providers", "resume", "nobody.com").exits(2).says("no provider named")
	sh.run("providers", "resume", "harbor.com").exits(0).says("Resumed")
	lacks(t, sh.run("providers").exits(0).stdout.String(), "blocks us")
}

func TestABlockAtAPublicDomainIsTheProvidersOwn(t *testing.T) {
	t.Parallel()
	world := mailworld.Start(t, `domains: [{name: hotmail.com, servers: [{host: mx.protection.outlook.com., fault: {at: mail, reply: "550 5.7.1 Your IP is on our block list"}}]}]`)
	sh := newShell(t, world.Env()...).with("MAILKNOCK_SMTP_RATE=50")
	for _, name := range []string{"anna", "ben"} {
		sh.write("list.txt", strings.ReplaceAll("N1@hotmail.com\nN2@hotmail.com\nN3@hotmail.com\nN4@hotmail.com\nN5@hotmail.com\nN6@hotmail.com", "N", name))
		sh.run("bulk", "list.txt").exits(0).says("microsoft 6", "mailknock providers")
	}
	sh.run("providers").exits(0).prints("blocks us", "hotmail.com, at microsoft")
	providers := decode[[]live.Provider](t, sh.run("providers", "--json").exits(0).stdout.String())
	if asked := providers[0].Addresses; asked > 6 {
		t.Errorf("%d addresses count as asked, though the second list came during the pause", asked)
	}
	sh.run("providers", "resume", "Hotmail.com").exits(0).says("Resumed microsoft")
}
