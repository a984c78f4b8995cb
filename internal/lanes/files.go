package lanes

import (
	"errors"
	"io/fs"
	"log"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"
)

// filePoll is the pace of a watch that the kernel refused.
const filePoll = 500 * time.Millisecond

// Notifier shares one kernel watcher among all sessions, since a user may have
// only a few.
type Notifier struct {
	kernel *fsnotify.Watcher // nil if none could be had

	mu   sync.Mutex
	dirs map[string]map[*FileWatch][]string // the name prefixes that each watch wants
}

// NewNotifier starts a notifier. Close ends it.
func NewNotifier() *Notifier {
	n := &Notifier{dirs: map[string]map[*FileWatch][]string{}}
	kernel, err := fsnotify.NewWatcher()
	if err != nil {
		log.Printf("polling transcripts: %v", err)
		return n
	}
	n.kernel = kernel
	go n.dispatch()
	return n
}

// Close ends the notifier.
func (n *Notifier) Close() {
	if n.kernel != nil {
		_ = n.kernel.Close()
	}
}

func (n *Notifier) dispatch() {
	for {
		select {
		case event, open := <-n.kernel.Events:
			if !open {
				return
			}
			n.announce(event.Name)
		case _, open := <-n.kernel.Errors:
			if !open {
				return
			}
			n.announceAll() // events were lost
		}
	}
}

func (n *Notifier) announce(path string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	name := filepath.Base(path)
	for w, prefixes := range n.dirs[filepath.Dir(path)] {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			w.wake()
		}
	}
	for w := range n.dirs[path] { // the directory itself went away
		w.wake()
	}
}

func (n *Notifier) announceAll() {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, watches := range n.dirs {
		for w := range watches {
			w.wake()
		}
	}
}

// Watch returns a watch that follows nothing yet.
func (n *Notifier) Watch() *FileWatch {
	return &FileWatch{notifier: n, changed: make(chan struct{}, 1)}
}

// FileWatch tells one watcher that its files may have changed.
type FileWatch struct {
	notifier *Notifier
	changed  chan struct{}
	dirs     []string
}

// Changed receives after a followed file is created, written, moved or removed.
func (w *FileWatch) Changed() <-chan struct{} { return w.changed }

func (w *FileWatch) wake() {
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

// Follow replaces what is followed with the files whose paths start with one of
// the prefixes; neither they nor their directories need exist. Call it before
// each read of the files, and with no arguments when done.
func (w *FileWatch) Follow(prefixes ...string) {
	n := w.notifier
	n.mu.Lock()
	defer n.mu.Unlock()
	wanted := map[string][]string{}
	for _, prefix := range prefixes {
		dir, name, err := n.watchToward(prefix)
		if err != nil {
			time.AfterFunc(filePoll-time.Since(time.Now().Truncate(filePoll)), w.wake)
			continue
		}
		wanted[dir] = append(wanted[dir], name)
	}
	for dir, names := range wanted {
		if n.dirs[dir] == nil {
			n.dirs[dir] = map[*FileWatch][]string{}
		}
		n.dirs[dir][w] = names
	}
	for _, dir := range w.dirs {
		if wanted[dir] != nil {
			continue
		}
		if delete(n.dirs[dir], w); len(n.dirs[dir]) == 0 {
			delete(n.dirs, dir)
			_ = n.kernel.Remove(dir)
		}
	}
	w.dirs = slices.Collect(maps.Keys(wanted))
}

// watchToward watches the deepest directory on the way to path that exists, and
// returns it with the next name on that way.
func (n *Notifier) watchToward(path string) (dir, name string, err error) {
	if n.kernel == nil {
		return "", "", errors.ErrUnsupported
	}
	// The kernel reports a directory under one name, however many it has.
	dir, err = filepath.EvalSymlinks(filepath.Dir(path))
	if err == nil {
		_, name = filepath.Split(path)
		return dir, name, n.kernel.Add(dir)
	}
	if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		return "", "", err
	}
	dir, name, err = n.watchToward(filepath.Dir(path))
	if _, missing := filepath.EvalSymlinks(filepath.Dir(path)); missing == nil {
		return n.watchToward(path) // it appeared before the watch was in place
	}
	return dir, name, err
}
