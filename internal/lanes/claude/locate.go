package claude

import (
	"bufio"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/proc"
)

const transcriptSuffix = ".jsonl"

// status is the file in which a running claude says what it is doing.
type status struct {
	SessionID string `json:"sessionId"`
	Cwd       string `json:"cwd"`
	// Status is busy, waiting, idle, or shell: idle with a command in the background.
	Status     string `json:"status"`
	WaitingFor string `json:"waitingFor"`
	StartedAt  int64  `json:"startedAt"`
	UpdatedAt  int64  `json:"statusUpdatedAt"`
}

// asking tells an approval or a question from a menu that a person opened.
func (s status) asking() bool { return s.Status == "waiting" && s.WaitingFor != "dialog open" }

// store is claude's configuration folder.
type store string

func storeOf(pane *lanes.Pane) store { return store(pane.Folder(configDirKey, ".claude")) }

func storeFor(r lanes.Request) store { return store(r.Folder(configDirKey, ".claude")) }

// statusPrefix is how the path of every status file starts.
func (s store) statusPrefix() string { return filepath.Join(string(s), "sessions") + "/" }

func (s store) statusPath(pid int) string { return s.statusPrefix() + strconv.Itoa(pid) + ".json" }

func (s store) status(pid int) (st status, ok bool) {
	data, _ := os.ReadFile(s.statusPath(pid))
	err := json.Unmarshal(data, &st)
	return st, err == nil && isSessionID(st.SessionID)
}

// claudeIn returns the pid of the pane's claude: the topmost, since any below it
// is one that it ran, or of a broker's many the one most recently active.
func (s store) claudeIn(pane *lanes.Pane, many bool) (found int) {
	var latest int64
	for _, pid := range proc.Tree(pane.PID) {
		st, ok := s.status(pid)
		// A file outlives a claude that was killed, and its pid may be reused.
		if !ok || st.StartedAt != 0 && time.UnixMilli(st.StartedAt).Before(pane.CreatedAt) {
			continue
		}
		if !many {
			return pid
		}
		if st.UpdatedAt >= latest {
			found, latest = pid, st.UpdatedAt
		}
	}
	return found
}

func isSessionID(id string) bool { return len(id) == 36 && uuid.Validate(id) == nil }

// project returns the folder of the transcripts that are begun in cwd.
func (s store) project(cwd string) string {
	const longest = 200
	var name []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(cwd)) {
		hash = 31*hash + int32(unit)
		if 'a' <= unit && unit <= 'z' || 'A' <= unit && unit <= 'Z' || '0' <= unit && unit <= '9' {
			name = append(name, byte(unit))
		} else {
			name = append(name, '-')
		}
	}
	if len(name) > longest {
		name = strconv.AppendInt(append(name[:longest], '-'), max(int64(hash), -int64(hash)), 36)
	}
	return filepath.Join(string(s), "projects", string(name))
}

// transcript returns where a conversation is recorded, or will be at its first prompt.
func (s store) transcript(id, cwd string) string {
	expected := s.project(cwd)
	// One that was resumed may have begun elsewhere.
	for _, project := range append([]string{expected}, lanes.Below(filepath.Dir(expected))...) {
		path := filepath.Join(project, id+transcriptSuffix)
		if _, err := os.Stat(path); err == nil {
			return path
		}
	}
	return filepath.Join(expected, id+transcriptSuffix)
}

// onlyCandidate returns the id of the one conversation begun in the pane's
// directory since the session was created, or nothing if there are more.
func (s store) onlyCandidate(pane *lanes.Pane) string {
	cwd := pane.RealWorkdir()
	path := lanes.Sole(lanes.Below(s.project(cwd)), func(path string) bool {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(pane.CreatedAt.Add(-time.Second)) {
			return false
		}
		first := firstMessage(path)
		return first.Get("cwd").Str == cwd && !lanes.RecordTime(first.Get("timestamp"), time.Time{}).Before(pane.CreatedAt)
	})
	if id := strings.TrimSuffix(filepath.Base(path), transcriptSuffix); isSessionID(id) {
		return id
	}
	return ""
}

func firstMessage(path string) gjson.Result {
	const maxPreamble = 50
	f, err := os.Open(path)
	if err != nil {
		return gjson.Result{}
	}
	defer f.Close()
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, lanes.MaxRecord)
	for n := 0; n < maxPreamble && lines.Scan(); n++ {
		if record := gjson.Parse(lines.Text()); record.Get("cwd").Exists() {
			return record
		}
	}
	return gjson.Result{}
}
