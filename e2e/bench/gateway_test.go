package bench

import (
	"bufio"
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"shed-ext-rc/e2e/rig"
	"shed-ext-rc/internal/wire"
)

func benchGateway(b *testing.B) {
	b.Run("hosts=1", func(b *testing.B) {
		r := newRemote(b)
		b.Run("requests", r.requests)
		b.Run("events", r.events)
		b.Run("distant", r.distant)
	})
	b.Run(fmt.Sprint("hosts=", manyHosts), benchManyHosts)
}

// A remote is a desk that a gateway reaches through sshd.
type remote struct {
	desk
	ssh          *rig.SSH
	near         *rig.World
	api, proxied server
}

func newRemote(b *testing.B) remote {
	r := remote{desk: newDesk(b), near: rig.New(b)}
	r.ssh = r.SSH(b)
	r.ssh.Introduce(r.near, "far")
	g := r.near.StartGateway("--host", "far")
	r.api, r.proxied = server{r.world, g.URL + "/api", g.Token}, server{r.world, g.URL + "/api/sheds/far/rc", g.Token}
	r.api.awaitHosts()
	return r
}

// awaitHosts returns once a gateway has every host within reach.
func (s server) awaitHosts() {
	rig.Eventually(s.w.b, "every host to be running", func() error {
		overview, _ := s.call("GET /overview", nil)
		if other := overview.Get(`sheds.#(status!="running")`); other.Exists() {
			return fmt.Errorf("one is %s", other.Raw)
		}
		return nil
	})
}

// bareSSH returns a timer of the network alone: a line up, and that many bytes down.
func (r remote) bareSSH(b *testing.B, size int) func() time.Duration {
	cmd := r.near.Command("ssh", "far", fmt.Sprintf(`exec perl -e '$reply = "x" x %d; syswrite STDOUT, $reply while <STDIN>'`, size))
	in, out := got(cmd.StdinPipe()), bufio.NewReader(got(cmd.StdoutPipe()))
	must(cmd.Start())
	b.Cleanup(func() { _, _ = in.Close(), cmd.Wait() })
	reply := make([]byte, size)
	return func() time.Duration {
		return timed(func() {
			got(io.WriteString(in, "\n"))
			got(io.ReadFull(out, reply))
		})
	}
}

func (r remote) requests(b *testing.B) {
	for _, c := range []struct{ name, path string }{
		{"a session", sessionsPath + short},
		{"a short feed", sessionsPath + short + "/messages"},
		{"200 rows of a full feed", sessionsPath + full + "/messages?limit=200&since=300"},
	} {
		want, _ := r.call("GET "+c.path, nil)
		network := r.bareSSH(b, len(want.Raw))
		var direct, proxied, bare series
		// Turn by turn, so that all meet the same noise.
		for range 3 * quickRuns {
			want, took := r.call("GET "+c.path, nil)
			direct.add(took)
			reply, took := r.proxied.call("GET "+c.path, nil)
			proxied.add(took)
			r.expect(reply.Get("slug").Str == want.Get("slug").Str && reply.Get("messages").Raw == want.Get("messages").Raw, "the gateway answered %.500q", reply.Raw)
			bare.add(network())
		}
		name := fmt.Sprintf("gateway: GET %s (%.1fKiB)", c.name, float64(len(want.Raw))/1024)
		added := proxied.median() - direct.median()
		report(b,
			row{measure: name + ", added with ssh", unit: "ms", ours: added},
			row{measure: name + ", added beyond ssh", unit: "ms", ours: added - bare.median(), limit: 1})
	}
}

// events compares the arrivals of one event at a client of the hub and one of the
// gateway. ssh's share is left in.
func (r remote) events(b *testing.B) {
	direct, proxied := r.subscribe(), r.api.subscribe("/rc/events")
	defer direct.Close()
	defer proxied.Close()
	select {
	case e := <-proxied.events:
		r.expect(e.name == wire.EventHubAvailable, "the first event is %s", e.name)
	case <-time.After(rig.Patience):
		b.Fatal("the gateway did not subscribe to the hub")
	}
	// An event carries at most 200 characters of a reply.
	for _, c := range []struct{ name, reply string }{{"small", "ok"}, {"largest", strings.Repeat("😀", 200)}} {
		added := sample(41, func(int) time.Duration {
			lag := func(cause time.Time, activity wire.Activity) time.Duration {
				return proxied.delay(cause, short, wire.EventActivity, string(activity)) - direct.delay(cause, short, wire.EventActivity, string(activity))
			}
			lag(r.cue(short, cueBegin, shortPrompt), wire.Working)
			return lag(r.cue(short, cueEnd, c.reply), wire.NeedsInput)
		})
		report(b, row{measure: "gateway: " + c.name + " event, added with ssh", unit: "ms", ours: added.median(), limit: 2})
	}
}

// distant counts the round trips that a request waits for, as the time that a
// slow network adds to it.
func (r remote) distant(b *testing.B) {
	const roundTrip = 40 * time.Millisecond
	defer r.ssh.SetRoundTrip(0)
	measure := func(name string, take func() time.Duration) {
		// Not turn by turn: a packet that is still under way would hold up a near request.
		at := func(delay time.Duration) series {
			r.ssh.SetRoundTrip(delay)
			return sample(7, func(int) time.Duration { return take() })
		}
		near, far := at(0), at(roundTrip)
		name = fmt.Sprintf("gateway at %v: %s", roundTrip, name)
		report(b,
			row{measure: name, unit: "ms", ours: far.median()},
			// Under one and a half, it cannot have been two.
			row{measure: name + ", waits", unit: "trips", ours: (far.median() - near.median()) / ms(roundTrip), limit: 1.5})
	}
	get := func(s server, path, want string) func() time.Duration {
		return func() time.Duration {
			reply, took := s.call("GET "+path, nil)
			r.expect(strings.Contains(reply.Raw, want), "%s answered %.500q", path, reply.Raw)
			return took
		}
	}
	measure("GET a session", get(r.proxied, sessionsPath+short, `"state":"ready"`))
	measure("GET 200 rows of a full feed", get(r.proxied, sessionsPath+full+"/messages?limit=200&since=300", "reply 249"))
	measure("GET /overview", get(r.api, "/overview", hooked))
	for _, size := range sizes {
		body := encode(wire.TextRequest{Text: size.prompt})
		measure("POST /send, "+size.name, func() time.Duration {
			defer r.took(typed, size.prompt)
			_, took := r.proxied.call("POST "+sessionsPath+typed+"/send", body)
			return took
		})
	}
}
