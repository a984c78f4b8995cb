package rc

import (
	"cmp"
	"context"
	"runtime"

	"shed-ext-rc/internal/hubclient"
	"shed-ext-rc/internal/programs"
)

// perTerminal are the variables that tmux or a shell sets afresh for each pane.
var perTerminal = []string{"TERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "_"}

// agentEnv returns the environment of a new session, in which the kind's program
// can be found. Left to itself, tmux would give it that of whoever started the server.
func (m *Machine) agentEnv(ctx context.Context, kind *Kind, interactive bool) (map[string]string, error) {
	env := programs.ParseEnv(m.environ)
	if program := kind.Agent.Program(); kind.isAgent() {
		var path string
		path, env = m.Programs.Find(ctx, program.Executable)
		if path == "" && (!interactive || !m.Programs.KnownToInteractiveShell(ctx, program.Executable)) {
			return nil, Errorf(ErrInvalid, "%s is on neither your PATH nor your login shell's; install it (%s), or pass --interactive-shell if only ~/.bashrc knows it",
				program.Executable, program.Install)
		}
	}
	for _, key := range perTerminal {
		delete(env, key)
	}
	// With no locale, a shell would mangle all text that is not ASCII.
	if cmp.Or(env["LC_ALL"], env["LC_CTYPE"], env["LANG"]) == "" {
		env["LANG"] = "C.UTF-8"
		if runtime.GOOS == "darwin" {
			env["LANG"] = "en_US.UTF-8"
		}
	}
	env[hubclient.AddrKey] = m.Hub.Addr
	return env, nil
}
