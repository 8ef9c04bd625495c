package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const typeScriptFolder = "bench/yardsticks/typescript"

func measureTypeScript() []row {
	stateless, session := startTypeScript("stateless"), startTypeScript("session")
	defer stateless.stop()
	defer session.stop()
	hello := session.send(http.MethodPost, "/mcp", jsonType, strings.NewReader(initialize))
	defer hello.Body.Close()
	session.header.Set("Mcp-Session-Id", hello.Header.Get("Mcp-Session-Id"))

	library := listening(command(nil, built("mcpgo")))
	defer library.stop()

	world := openHarbor()
	defer world.Close()
	ours := serveCached(built("mailknock"), world.Env())
	defer ours.stop()

	trivial := load{endpoint: legacyMCP, callers: callers, want: []string{valid}}
	race(1, trivial.on(stateless, 4*time.Second), trivial.on(session, 4*time.Second)) // for Node's compiler to settle
	got := race(callRounds, cachedCalls(legacyMCP).on(ours, callRound),
		trivial.on(stateless, callRound), trivial.on(session, callRound), trivial.on(library, callRound))
	const what = "`verify_email` over HTTP, JWT, cached: CPU per call"
	return []row{
		{what: what, ours: span(got[0].cpu), yardstick: "TypeScript SDK, stateless", theirs: span(got[1].cpu)},
		{what: what, ours: span(got[0].cpu), yardstick: "TypeScript SDK, one long-lived transport", theirs: span(got[2].cpu)},
		{what: what, ours: span(got[0].cpu), yardstick: "mcp-go alone, stateless", theirs: span(got[3].cpu)},
	}
}

func startTypeScript(setUp string) *server {
	folder, err := filepath.Abs(typeScriptFolder)
	must(err)
	if _, err := os.Stat(filepath.Join(folder, "node_modules")); err != nil {
		failf("the part typescript needs Node 22.18 or newer, and first: npm ci --prefix %s", typeScriptFolder)
	}
	// The flag is on by default. An older Node names it, where it would stumble over a type.
	return listening(command([]string{"NODE_ENV=production"}, "node", "--experimental-strip-types", filepath.Join(folder, "server.ts"), setUp))
}
