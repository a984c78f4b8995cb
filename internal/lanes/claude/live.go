package claude

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"al.essio.dev/pkg/shellescape"
	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/proc"
)

const (
	// permissionEvent is the one hook that is needed. The status file and the
	// transcript tell the rest, and cost claude nothing.
	permissionEvent = "PermissionRequest"
	hookTimeout     = 7 * 24 * time.Hour
)

// Live is claude's plain terminal UI, with a hook through which the hub can
// answer for a person. The dialog shows all the while, and the first answer wins.
type Live struct{ base }

// Launch implements lanes.Agent.
func (Live) Launch(r lanes.Request) (lanes.Command, error) {
	flags := posture(r.Mode)
	if r.Mode == lanes.ModeDefault {
		flags = []string{"--permission-mode", r.Mode} // without it, claude is in auto mode
	}
	relay := shellescape.QuoteCommand([]string{r.Self, lanes.HookCommand, "claude", permissionEvent})
	hook := object{"type": "command", "command": relay, "timeout": hookTimeout / time.Second}
	hooks := object{"hooks": object{permissionEvent: []object{{"hooks": []object{hook}}}}}
	return command(r, slices.Concat([]string{"--name", r.Name}, settings(r, hooks), flags)), nil
}

// Read implements lanes.Agent.
func (Live) Read(pane *lanes.Pane) lanes.Reading { return readTUI(pane, false) }

// Check implements lanes.Checker.
func (Live) Check(r lanes.Request) error {
	path := filepath.Join(string(storeFor(r)), "settings.json")
	if data, _ := os.ReadFile(path); gjson.GetBytes(data, "disableAllHooks").Bool() {
		return fmt.Errorf("%s sets disableAllHooks, so approvals can be answered only in the terminal", path)
	}
	return nil
}

// MaxHook implements lanes.Hooked. A request holds the whole of a file to be written.
func (Live) MaxHook() int64 { return 8 << 20 }

// Holds implements lanes.HookHolder.
func (Live) Holds(hook lanes.Hook) bool {
	if !holdable(hook) {
		return false
	}
	// Claude does not tell a hook that the person has said yes.
	pid, err := strconv.Atoi(os.Getenv("CLAUDE_PID"))
	if err != nil {
		return os.Getppid() != 1
	}
	st, _ := storeFor(lanes.Request{Home: os.Getenv("HOME"), Getenv: os.Getenv}).status(pid)
	givenUp, known := st.movedOn(hook.At)
	return proc.Alive(pid) && (!known || time.Now().Before(givenUp))
}

// holdable leaves out a sub-agent's request, whose dialog does not show until
// the hook has returned.
func holdable(hook lanes.Hook) bool {
	return hook.Event == permissionEvent && !gjson.GetBytes(hook.Payload, "agent_id").Exists()
}

// passed reports whether claude has gone on to other things since it asked.
func (s status) passed(asked time.Time) bool {
	return s.Status != "" && s.Status != "waiting" && time.UnixMilli(s.UpdatedAt).After(asked)
}

// movedOn returns from when on an ask that was made at that time must have been
// answered, if claude is not waiting now.
func (s status) movedOn(asked time.Time) (at time.Time, known bool) {
	const (
		betweenDialogs = 200 * time.Millisecond
		beforeDialog   = 10 * time.Second
	)
	if s.Status == "" || s.Status == "waiting" {
		return at, false
	}
	if s.passed(asked) {
		return time.UnixMilli(s.UpdatedAt).Add(betweenDialogs), true
	}
	return asked.Add(beforeDialog), true
}
