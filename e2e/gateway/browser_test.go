package gateway

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"shed-ext-rc/internal/proc"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"shed-ext-rc/e2e/rig"
)

// A tab is headless Chromium at the size of a phone. The test fails if the page
// throws, or breaks its content security policy.
type tab struct {
	*rod.Page
	t *testing.T
}

func (s *site) browse(url string) tab {
	t := s.t
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatal("chromium is not installed: run make setup")
	}
	chromium := launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).Env(s.near.Env()...).
		UserDataDir(s.near.Dir("browser")).Set("disable-component-update").Set("disable-gpu")
	control, err := chromium.Launch()
	check(t, err)
	browser := rod.New().ControlURL(control).NoDefaultDevice().WithPanic(func(failure any) { t.Helper(); t.Fatal(failure) }).MustConnect()
	page := tab{browser.MustPage().MustSetViewport(390, 844, 1, true), t}
	var mu sync.Mutex
	var faults []string
	fault := func(text string) { mu.Lock(); defer mu.Unlock(); faults = append(faults, text) }
	go page.EachEvent(
		func(e *proto.RuntimeExceptionThrown) { fault(e.ExceptionDetails.Exception.Description) },
		func(e *proto.LogEntryAdded) {
			if strings.Contains(e.Entry.Text, "Content Security Policy") {
				fault(e.Entry.Text)
			}
		})()
	t.Cleanup(func() {
		proc.Hold(chromium.PID()).End(0) // it overwrites the environment by which the rig would know it
		mu.Lock()
		defer mu.Unlock()
		if len(faults) > 0 {
			t.Errorf("the page's faults: %q", faults)
		}
	})
	page.MustNavigate(url).MustWaitLoad()
	return page
}

func (b tab) js(function string, args ...any) string {
	b.t.Helper()
	return b.MustEval(function, args...).String()
}

func (b tab) sees(text string) {
	b.t.Helper()
	rig.Eventually(b.t, fmt.Sprintf("the page to show %q", text), func() error {
		if shown := b.js(`() => document.title + "\n" + document.body.innerText`); !strings.Contains(shown, text) {
			return fmt.Errorf("it shows %q", shown)
		}
		return nil
	})
}

// control waits for a usable control whose label starts with the name.
func (b tab) control(name string) *rod.Element {
	b.t.Helper()
	element, err := b.Timeout(rig.Patience).ElementByJS(rod.Eval(`(name) => {
		const labelOf = (e) => e.ariaLabel ?? (e.labels?.[0] ?? e).innerText.trim();
		const all = (document.querySelector("dialog[open]") ?? document).querySelectorAll("a, button, input, select, textarea, summary");
		return [...all].find((e) => e.checkVisibility() && !e.disabled && labelOf(e).startsWith(name)) ?? null;
	}`, name))
	if err != nil {
		b.t.Fatalf("no control %q (%v) in %q", name, err, b.js(`() => document.body.innerText`))
	}
	return element
}

func (b tab) tap(name string) {
	b.t.Helper()
	b.control(name).MustClick()
}

func (b tab) fill(name, text string) {
	b.t.Helper()
	b.control(name).MustInput(text)
}

func (b tab) send(text string) {
	b.t.Helper()
	b.fill("Message", text)
	b.tap("Send")
	await(b.t, "the composer to empty", func() bool { return b.value("Message") == "" })
}

func (b tab) value(name string) string {
	b.t.Helper()
	return b.control(name).MustProperty("value").Str()
}
