package soak

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"shed-ext-rc/e2e/fakeagent"
	"shed-ext-rc/e2e/rig"
)

type prompt struct {
	slug, text string
	result     rig.Result
}

// newPrompt makes a text in which no part could stand in for another.
func (w world) newPrompt(slug string, id int) *prompt {
	var text strings.Builder
	for i := range []int{1, 10, 100, 3000}[w.random.IntN(4)] {
		fmt.Fprintf(&text, "p%dw%dé%c", id, i, "   \n"[w.random.IntN(4)])
	}
	return &prompt{slug: slug, text: text.String() + "end;"}
}

// checkArrivals holds what the agents got to what their callers were told.
func (w world) checkArrivals(prompts []*prompt) (failed int) {
	w.t.Helper()
	arrived := map[string]map[string]int{}
	for _, p := range prompts {
		if arrived[p.slug] == nil {
			arrived[p.slug] = map[string]int{}
			for _, text := range fakeagent.Recorded(w.Home, p.slug, fakeagent.Prompts) {
				arrived[p.slug][text]++
			}
		}
		// Exit code 2 promises that nothing was typed.
		if times, code := arrived[p.slug][p.text], p.result.Code; times > 1 || code == 0 && times == 0 || code == 2 && times == 1 {
			w.t.Errorf("%.30q reached %s %d times, and its caller got %+v", p.text, p.slug, times, p.result)
		}
		if delete(arrived[p.slug], p.text); p.result.Code != 0 {
			failed++
		}
	}
	for slug, texts := range arrived {
		for text := range texts {
			w.t.Errorf("%s got %d bytes that nobody sent it: %.200q", slug, len(text), text)
		}
	}
	return failed
}

func TestPrompts(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	sessions := sized(3, 20)
	for i := range sessions {
		w.Create("codex", fmt.Sprint("s", i))
	}
	prompts, queue := make([]*prompt, sized(24, 1000)), make(chan *prompt)
	var senders sync.WaitGroup
	began := time.Now()
	for i := range 8 {
		command := []string{"prompt", "send"}[i%2] // by itself, and through the hub
		senders.Go(func() {
			for p := range queue {
				p.result = w.try(p.text, command, p.slug)
			}
		})
	}
	for i := range prompts {
		prompts[i] = w.newPrompt(fmt.Sprint("s", w.random.IntN(sessions)), i)
		queue <- prompts[i]
	}
	close(queue)
	senders.Wait()
	failed := w.checkArrivals(prompts)
	t.Logf("%d prompts in %v, of which %d got an error", len(prompts), time.Since(began).Round(time.Millisecond), failed)
	w.require(failed < len(prompts)/2, "too few arrived to prove anything")
	for i := range sessions {
		w.converse(fmt.Sprint("s", i), "still there")
	}
}
