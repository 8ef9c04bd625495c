package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mailknock/mailknock/internal/config"
	"github.com/mailknock/mailknock/internal/mailworld"
)

func TestAMemberIsToldOfABlockThatTheOwnerCanEnd(t *testing.T) {
	world := mailworld.Start(t, `domains: [{name: hotmail.com, servers: [{host: mx.protection.outlook.com., fault: {at: mail, reply: "550 5.7.1 Your IP is on our block list"}}]}]`)
	settings := config.Variables{}
	for _, setting := range append(world.Env(), "MAILKNOCK_BACKENDS=live", "MAILKNOCK_SMTP_RATE=50") {
		name, value, _ := strings.Cut(setting, "=")
		settings[name] = value
	}
	owner := signIn(t, settings)
	anna := owner.invite("Anna")
	var addresses strings.Builder
	for i := range 8 {
		fmt.Fprintf(&addresses, "user%d@hotmail.com\n", i)
	}
	list := anna.upload("a.txt", addresses.String()).url
	const blocked = "has blocked this server, and is not asked until"
	anna.await(list, blocked).want(200, "the server’s owner has resumed it").lacks("mailknock providers", "status#providers")
	owner.get(strings.Replace(list, anna.root, owner.root, 1)).want(200, blocked, "status#providers")

	provider := owner.get("status").want(200, "Refuses us").target("microsoft")
	owner.post("status/resume", "target", provider).want(200, "microsoft").lacks("Refuses us")
	anna.get(list).want(200, "Check the unknown rows again").lacks(blocked)
}
