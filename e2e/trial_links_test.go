//go:build trial

package e2e

import (
	"testing"

	"github.com/chromedp/chromedp"
)

func TestTrialAPersonSendsAFileToAnAgent(t *testing.T) {
	sh := newShell(t)
	s, b := sh.serve("--mock"), openBrowser(t)
	agent := s.connect(sh.newKey("Claude Code"))
	sh.write("guests.csv", guestList)
	b.open(s.signInLink()) // the link's page must not send a signed-in owner to the console

	link := agent.uploadLink()
	b.open(link)
	b.shows("Send a list to", "Claude Code", "Drop a spreadsheet")
	b.screenshot("upload-link")
	b.dropFile(sh.path("guests.csv"))
	b.shows("Which column should be checked?")
	b.screenshot("upload-link-question")
	b.do(chromedp.Click(chromedp.CSS("[name=column]")))
	b.press("Check this column")
	b.shows("Go back to your agent")
	b.screenshot("upload-link-sent")
	contains(t, agent.call("get_list", struct{}{}).text, "guests.csv")

	b.open(link)
	b.shows("has been used")

	b.open(agent.uploadLink())
	sh.run("token", "revoke", "Claude Code").exits(0)
	b.chooseFile(sh.path("guests.csv"))
	b.shows("Ask your agent for a new one")
}

func TestTrialTheConsoleChecksADomainAndShowsEachClient(t *testing.T) {
	s, b := newShell(t).serve("--mock"), openBrowser(t)
	b.open(s.signInLink())
	b.fill("address", "gmial.com")
	b.press("Check address")
	b.shows("Takes mail", "Did you mean gmail.com?")
	b.screenshot("domain")

	b.press("Connect")
	b.do(chromedp.Click(`//summary[.="Claude Desktop"]`))
	b.shows("Codex", "Gemini CLI", "ChatGPT", `"--mock"`, "MAILKNOCK_DATA_DIR")
	b.screenshot("connect")
}
