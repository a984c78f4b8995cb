package bench

import (
	"strings"
	"testing"
	"time"

	"shed-ext-rc/internal/wire"
)

const commandRuns = 11

// command times a run of the product, from its start to its exit.
func (d desk) command(want, stdin string, args ...string) time.Duration {
	d.b.Helper()
	var out string
	took := timed(func() { out = d.pipe(stdin, args...) })
	d.expect(strings.Contains(out, want), "%q printed %.500q, want %q", args, out, want)
	return took
}

func benchCommands(b *testing.B) {
	d := newDesk(b)
	for _, c := range []struct{ name, line, want string }{
		{"status", "status", hooked},
		{"probe", "probe " + short, `"state":"ready"`},
		{"wait, already over", "wait " + short, string(wire.NeedsInput)},
		{"logs, short feed", "logs " + short, "reply 000"},
		{"logs, full feed", "logs " + full, "reply 249"},
		{"doctor", "doctor", "tmux"},
		{"doctor, of a session", "doctor " + short, "rollout-"},
	} {
		d.measure(c.name, commandRuns, func() time.Duration { return d.command(c.want, "", strings.Fields(c.line)...) })
	}
	for _, size := range sizes {
		d.measure("send, "+size.name, commandRuns, func() time.Duration {
			defer d.took(typed, size.prompt)
			return d.command("", size.prompt, "send", typed)
		})
		d.measure("send --wait, "+size.name, commandRuns, func() time.Duration {
			defer d.took(typed, size.prompt)
			return d.command(replyTo(size.prompt), size.prompt, "send", typed, "--wait")
		})
	}
	for _, c := range []struct{ line, ask, want string }{
		{"approve " + live, cueAsk, `"allow"`},
		{"deny " + live, cueAsk, `"deny"`},
		{"answer " + live + " 2", cueQuestion, `"Blue"`},
	} {
		args := strings.Fields(c.line)
		d.measure(args[0], commandRuns, func() time.Duration {
			d.ask(c.ask)
			defer d.settled(c.want)
			return d.command(askedCommand, "", args...)
		})
	}
	d.measure("interrupt, claude-live", 5, func() time.Duration {
		return d.interrupting(func() time.Duration { return d.command("", "", "interrupt", live) })
	})
	d.lifecycle()
}

func (d desk) lifecycle() {
	const slug = "new"
	create := func(want, stdin string, flags ...string) time.Duration {
		took := d.command(want, stdin, append([]string{"create", "--kind", "codex", "--slug", slug}, flags...)...)
		delete(d.links, slug) // that of the last session by this name
		d.link(slug)
		return took
	}
	kill := func() time.Duration {
		took := d.command("", "", "kill", slug)
		d.expect(d.Get("/v1/sessions/"+slug).Code == wire.UnknownSlug, "the session outlived kill")
		return took
	}
	d.measure("create", commandRuns, func() time.Duration {
		defer kill()
		return create(`"slug":"new"`, "")
	})
	d.measure("create --wait", commandRuns, func() time.Duration {
		defer kill()
		return create(`"state":"ready"`, "", "--wait")
	})
	for _, size := range sizes {
		d.measure("create with a prompt, "+size.name, 5, func() time.Duration {
			defer kill()
			defer d.took(slug, size.prompt)
			return create(`"kickoff":"delivered"`, size.prompt, "--prompt-stdin")
		})
	}
	d.measure("kill", commandRuns, func() time.Duration {
		create(`"state":"ready"`, "", "--wait")
		return kill()
	})
}
