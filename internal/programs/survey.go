package programs

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"shed-ext-rc/internal/proc"
	"shed-ext-rc/internal/text"
	"shed-ext-rc/internal/userfile"
	"shed-ext-rc/internal/wire"
)

const (
	// ProbeCommand is the hidden command that calls Probe.
	ProbeCommand = "probe-agents"

	// patience is how long a survey waits for answers that it does not have.
	// Callers of list allow it two seconds in all.
	patience = 700 * time.Millisecond
	// An answer is renewed even if its files look the same, since a launcher
	// script hides an upgrade. An empty one may have been bad luck.
	answerLife = time.Hour
	emptyLife  = time.Minute
	forgetAt   = 30 * 24 * time.Hour
)

// answer is the result of a slow probe.
type answer struct {
	Value string `json:"value"`
	// Stamp describes the files that the value came from.
	Stamp string    `json:"stamp"`
	At    time.Time `json:"at"`
}

func (a answer) expired() bool {
	age := time.Since(a.At)
	return age > answerLife || a.Value == "" && age > emptyLife
}

// question names an answer, and the stamp that it must have to count.
type question struct{ key, stamp string }

// cache is disposable: a file that cannot be read is an empty one.
type cache map[string]answer

func (f *Finder) load() cache {
	var c cache
	data, _ := os.ReadFile(f.Cache)
	if json.Unmarshal(data, &c) != nil || c == nil {
		return cache{}
	}
	return c
}

func (c cache) get(q question) (answer, bool) {
	a, found := c[q.key]
	return a, found && a.Stamp == q.stamp
}

func stamp(paths ...string) string {
	var b strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			fmt.Fprintf(&b, "%d@%d", info.Size(), info.ModTime().UnixNano())
		}
		b.WriteByte(' ')
	}
	return b.String()
}

func (f *Finder) loginQuestion() question {
	files := []string{"/etc/profile", "/etc/profile.d"}
	for _, name := range []string{".bash_profile", ".bash_login", ".profile", ".bashrc"} {
		files = append(files, filepath.Join(f.Home, name))
	}
	return question{key: "login PATH from " + f.Path, stamp: stamp(files...)}
}

func versionQuestion(program string) question {
	target, _ := filepath.EvalSymlinks(program)
	return question{key: "version of " + program, stamp: stamp(program) + target}
}

// Survey says which of the programs are installed, and their versions. It
// usually costs a few stat calls. Probes run in a process of their own, so that
// one too slow for this survey is still there for the next.
func (f *Finder) Survey(names []string) map[string]wire.Agent {
	known := f.load()
	agents, missing, expired := f.consult(known, names)
	if !missing && !expired {
		return agents
	}
	answers, err := f.startProbe(names)
	if err != nil {
		return agents
	}
	defer answers.Close()
	if missing {
		_ = answers.SetReadDeadline(time.Now().Add(patience))
		for decoder := json.NewDecoder(answers); missing && decoder.Decode(&known) == nil; {
			agents, missing, _ = f.consult(known, names)
		}
	}
	return agents
}

func (f *Finder) consult(known cache, names []string) (agents map[string]wire.Agent, missing, expired bool) {
	ask := func(q question) string {
		a, found := known.get(q)
		if !found {
			missing = true
			return ""
		}
		expired = expired || a.expired()
		return a.Value
	}
	loginPath := ask(f.loginQuestion())
	agents = make(map[string]wire.Agent, len(names))
	for _, name := range names {
		var agent wire.Agent
		if program, _ := locate(name, f.Path, loginPath); program != "" {
			agent = wire.Agent{Installed: true, Version: ask(versionQuestion(program))}
		}
		agents[name] = agent
	}
	return agents, missing, expired
}

func (f *Finder) startProbe(names []string) (*os.File, error) {
	cmd, err := proc.Detached(f.Environ, append([]string{ProbeCommand}, names...)...)
	if err != nil {
		return nil, err
	}
	answers, w, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer w.Close()
	cmd.Stdout = w
	if err := cmd.Start(); err != nil {
		_ = answers.Close()
		return nil, err
	}
	go func() { _ = cmd.Wait() }() // a caller that lives on collects no zombies
	return answers, nil
}

// Probe renews what a survey needs. After each answer it saves the cache and
// writes it to progress, where nobody may be listening any more.
func (f *Finder) Probe(ctx context.Context, names []string, progress io.Writer) {
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if unlock, err := userfile.Lock(waiting, f.Cache+".lock"); err == nil {
		defer unlock()
	} else if waiting.Err() != nil {
		return // another probe is at it
	}
	known := f.load()
	maps.DeleteFunc(known, func(_ string, a answer) bool { return time.Since(a.At) > forgetAt })
	_ = text.WriteJSON(progress, known)

	var mu sync.Mutex
	renew := func(q question, probe func() string) string {
		mu.Lock()
		a, found := known.get(q)
		mu.Unlock()
		if found && !a.expired() {
			return a.Value
		}
		a = answer{Value: probe(), Stamp: q.stamp, At: time.Now()}
		mu.Lock()
		defer mu.Unlock()
		known[q.key] = a
		data, _ := json.Marshal(known)
		_ = userfile.Write(f.Cache, data, 0o600) // without it, the next survey probes again
		_, _ = progress.Write(data)
		return a.Value
	}
	loginPath := renew(f.loginQuestion(), func() string { return f.loginEnv(ctx)["PATH"] })
	var probes sync.WaitGroup
	for _, name := range names {
		if program, path := locate(name, f.Path, loginPath); program != "" {
			probes.Go(func() {
				renew(versionQuestion(program), func() string {
					out, _ := f.output(ctx, path, program, "--version")
					return parseVersion(out)
				})
			})
		}
	}
	probes.Wait()
}

// parseVersion reads the last line, since a launcher may print notices first.
func parseVersion(output string) string {
	output = strings.TrimSpace(output)
	return regexp.MustCompile(`\d+\.\d+[\w.+-]*`).FindString(output[strings.LastIndexByte(output, '\n')+1:])
}
