//go:build trial

package e2e

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mailknock/mailknock/verify"
)

const (
	markup     = `<img src=x onerror=alert(1)>`
	twoColumns = "Home,\"Work\n(100%)\"\nanna@pier.com,anna@harbor.com\nben@pier.com,ben@mailinator.com\ncy@pier.com," + markup + "\n"
)

// shows waits until a person can read every part, on this page or the next.
func (b browser) shows(parts ...string) {
	b.t.Helper()
	for _, part := range parts {
		eventually(b.t, fmt.Sprintf("%q on the page", part), func() bool {
			text, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`document.readyState == "complete" ? document.body.innerText : ""`))
			return strings.Contains(text, part) // it fails while the page changes
		})
	}
}

func (b browser) chooseFile(path string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.CSS("[type=file]"), []string{path}))
}

func (b browser) dropFile(path string) {
	b.t.Helper()
	for _, step := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver, input.DispatchDragEventTypeDrop} {
		b.do(chromedp.Func(func(ctx context.Context, tab *chromedp.Target) error {
			data := &input.DragData{Items: []*input.DragDataItem{}, Files: []string{path}, DragOperationsMask: 1}
			_, err := cdp.Call(ctx, tab, input.DispatchDragEvent, input.DispatchDragEventParams{Type: step, X: 600, Y: 300, Data: data})
			return err
		}))
	}
}

// download presses a link, and returns the file that it saves under this name.
func (b browser) download(label, name string) string {
	b.t.Helper()
	folder := b.t.TempDir()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetDownloadBehavior,
		cdpbrowser.SetDownloadBehaviorParams{Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder})
	must(b.t, err)
	b.do(chromedp.Click(fmt.Sprintf(`//a[normalize-space()=%q]`, label)))
	var saved []byte
	eventually(b.t, name, func() bool {
		saved, _ = os.ReadFile(folder + "/" + name)
		return len(saved) > 0
	})
	return string(saved)
}

// confirm presses the button with this accessible name, and then agrees.
func (b browser) confirm(label string) {
	b.t.Helper()
	b.do(chromedp.Click(fmt.Sprintf(`//button[@aria-label=%q]`, label)))
	b.load(chromedp.Click(chromedp.CSS(":popover-open .primary")))
}

func TestTrialConsole(t *testing.T) {
	backend, answers := startBackend(t), make(chan struct{})
	answer := sync.OnceFunc(func() { close(answers) })
	defer answer()
	sh := newShell(t, backend.settings...)
	b, s := openBrowser(t), sh.serve()
	b.open(s.signInLink())
	b.open(s.url)
	b.shows("Sign out") // the home page leads the owner on

	refusal := verify.NoMailbox.Result()
	refusal.Address, refusal.Source, refusal.SMTPReply = "gone@harbor.com", verify.SourceLive, "550 "+markup
	backend.breakAfter(0, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, encode(t, refusal)) })
	b.fill("address", refusal.Address)
	b.load(chromedp.KeyEvent(kb.Enter))
	b.shows("No such mailbox", "550 "+markup)
	lacks(t, b.location(), "gone")
	b.screenshot("check")

	confirmed := verify.MailboxExists.Result()
	confirmed.Address, confirmed.Source = "anna@harbor.com", verify.SourceLive
	backend.breakAfter(0, func(w http.ResponseWriter, _ *http.Request) {
		<-answers
		fmt.Fprint(w, encode(t, confirmed))
	})
	b.press("Lists")
	sh.write(markup+".csv", twoColumns)
	b.dropFile(sh.path(markup + ".csv"))
	b.shows("Which column", markup+".csv")
	b.do(chromedp.KeyEvent(kb.ArrowRight)) // from Home to Work
	b.screenshot("column")
	b.load(chromedp.KeyEvent(kb.Enter))

	b.shows("of 3 rows checked", markup+".csv")
	b.screenshot("running")
	const invalid = `.chips [href^="?verdict=invalid"]`
	b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector('` + invalid + `').focus(); scrollTo(0, 20); window.stayed = scrollY`))
	answer()
	b.shows("Your list is ready", "anna@harbor.com")
	equal(t, "the focus and the scroll were kept", read(b, chromedp.Evaluate[bool](`document.activeElement.matches('`+invalid+`') && scrollY === window.stayed`)), true)
	b.screenshot("list")

	b.load(chromedp.KeyEvent(kb.Enter))
	b.shows("<img src=x onerror=alert(1)")
	lacks(t, b.text(), "anna@harbor.com")
	const saved = "_img src=x onerror=alert(1)_" // as Chromium spells it
	kept := b.download("Ready to send", saved+".ready.csv")
	contains(t, kept, "anna@pier.com,anna@harbor.com,valid")
	lacks(t, kept, "cy@pier.com", "ben@mailinator.com")
	contains(t, b.download("All rows", saved+".checked.csv"), "cy@pier.com")
	b.confirm("Delete " + markup + ".csv")
	lacks(t, b.text(), markup)

	b.press("Sign out")
	b.shows("Sign in")
}

func TestTrialConsoleExplainsAProxysSizeLimit(t *testing.T) {
	sh := newShell(t)
	b, s := openBrowser(t), sh.serve("--mock")
	b.open(s.signInLink())
	b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector("#upload").action = "/register"`)) // a bare 413, as from a proxy
	sh.write("big.txt", strings.Repeat("anna@harbor.com\n", 3000))
	b.chooseFile(sh.path("big.txt"))
	b.shows("client_max_body_size")
}

func TestTrialConsoleGoesBack(t *testing.T) {
	b, s := openBrowser(t), newShell(t).serve("--mock")
	b.open(s.signInLink())
	for _, address := range []string{"risky@harbor.com", "anna@gmial.com"} {
		b.do(chromedp.Evaluate[chromedp.Void](`document.querySelector("[name=address]").value = ""`))
		b.fill("address", address)
		b.press("Check address")
		b.screenshot(address)
	}
	b.do(chromedp.Evaluate[chromedp.Void](`history.back()`))
	b.shows("risky@harbor.com", "What to do")
}

func TestTrialConsoleRevokes(t *testing.T) {
	b, s := openBrowser(t), newShell(t).serve("--mock")
	a := s.register(markup, "http://127.0.0.1/callback")
	token := s.redeem(a, approve(t, s.consentURL(a), "").Query().Get("code")).Access
	b.open(s.signInLink())
	b.press("Connect")
	b.fill("name", "newsletter")
	b.press("Create key")
	b.shows("simulated by the mock", markup)
	key := read(b, chromedp.Text(chromedp.CSS("#new-key code")))
	b.do(chromedp.Click(chromedp.CSS("#new-key button")))
	b.shows("Copied")
	b.screenshot("connect")

	for name, secret := range map[string]string{"newsletter": key, markup: token} {
		equal(t, "the status before", s.ask(secret, "alice@example.com").status, http.StatusOK)
		b.confirm("Revoke " + name)
		equal(t, "the status after", s.ask(secret, "alice@example.com").status, http.StatusUnauthorized)
		lacks(t, b.text(), name, key)
	}
}

func TestTrialConsoleWithoutScripts(t *testing.T) {
	sh := newShell(t, "MAILKNOCK_PASSPHRASE="+trialPassphrase)
	b, s := openBrowser(t, chromedp.Flag("blink-settings", "scriptEnabled=false")), sh.serve("--mock")
	b.open(s.url)
	b.press("Sign in")
	b.fill("passphrase", trialPassphrase)
	b.press("Sign in")

	sh.write("two.csv", twoColumns)
	b.chooseFile(sh.path("two.csv"))
	b.press("Check this list")
	b.chooseFile(sh.path("two.csv"))
	b.do(chromedp.Click(chromedp.CSS("[value=Home]")))
	b.screenshot("column")
	b.press("Check this column")
	b.shows("Your list is ready", "cy@pier.com")
	b.confirm("Delete two.csv")
	lacks(t, b.text(), "two.csv")
}
