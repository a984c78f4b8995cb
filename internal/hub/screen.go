package hub

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"time"

	"shed-ext-rc/internal/ext/rc"
	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/web"
	"shed-ext-rc/internal/wire"
)

const (
	maxKeys = 32
	// keyPatience is how long a key is given to show.
	keyPatience = 250 * time.Millisecond
)

var (
	// movingKeys move about in a dialog. Any other key may answer it.
	movingKeys = []string{"Up", "Down", "Left", "Right", "Home", "End", "PageUp", "PageDown"}
	otherKeys  = []string{"Enter", "Escape", "Tab", "BTab", "Space", "BSpace"}
	plainKey   = lanes.Pattern(`^(C-[a-z]|[\pL\pN\pP\pS])$`)
)

func (h *hub) screen(w http.ResponseWriter, r *http.Request) error {
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	fresh, err := t.lookNow(r.Context())
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, fresh.Screen())
}

// keys presses keys on the very screen that the client has seen, and replies
// with the screen after them.
func (h *hub) keys(w http.ResponseWriter, r *http.Request) error {
	var request wire.KeysRequest
	if err := web.ReadJSON(w, r, wire.MaxBody, &request); err != nil {
		return err
	}
	if err := checkKeys(request); err != nil {
		return err
	}
	t, err := h.lookup(r.Context(), r.PathValue("slug"))
	if err != nil {
		return err
	}
	var after wire.Screen
	ctx := context.WithoutCancel(r.Context())
	err = t.operate(ctx, func(terminal *rc.Terminal) error {
		err := pressKeys(ctx, terminal, request)
		after = terminal.Session().Screen()
		return err
	})
	if err != nil {
		return err
	}
	return web.Reply(w, http.StatusOK, after)
}

func checkKeys(request wire.KeysRequest) error {
	if len(request.Keys) == 0 || len(request.Keys) > maxKeys || request.Tag == "" {
		return wire.InvalidKeys.Errorf("give 1 to %d keys, and the tag of the screen that they are for", maxKeys)
	}
	named := slices.Concat(otherKeys, movingKeys)
	for _, key := range request.Keys {
		if !slices.Contains(named, key) && !plainKey().MatchString(key) {
			return wire.InvalidKeys.Errorf("there is no key %.40q; use one character, C-a to C-z, or %s", key, strings.Join(named, ", "))
		}
	}
	return nil
}

func pressKeys(ctx context.Context, terminal *rc.Terminal, request wire.KeysRequest) error {
	first := terminal.Session()
	// Ctrl-C must be able to stop a program that never holds still.
	stopping := slices.Equal(request.Keys, []string{"C-c"}) && first.Reading.Composer != nil && first.Reading.Composer.Blind
	if first.Screen().Tag != request.Tag && !stopping {
		return wire.ScreenChanged.Errorf("the screen has changed; look at it again")
	}
	dialog := first.Reading.Dialog
	// Approvals queue up and look alike, so nothing may follow a key that can answer one.
	if leading := request.Keys[:len(request.Keys)-1]; dialog != nil && dialog.Kind == lanes.Approval &&
		slices.ContainsFunc(leading, func(key string) bool { return !slices.Contains(movingKeys, key) }) {
		return wire.InvalidKeys.Errorf("on an approval, only arrows may come before the last key")
	}
	for i, key := range request.Keys {
		now := terminal.Session()
		if !sameAsk(now.Reading.Dialog, dialog) {
			return wire.ScreenChanged.Errorf("a dialog came or went after %d of the keys, and the rest were not sent", i)
		}
		// Agents misread keys that come in a burst, and a second tap with the same
		// tag must find the screen changed.
		tag := now.Screen().Tag
		if err := terminal.Press(ctx, key); err != nil {
			return err
		}
		if _, err := terminal.Await(ctx, keyPatience, func(*lanes.Pane) bool { return terminal.Session().Screen().Tag != tag }); err != nil && i < len(request.Keys)-1 {
			return err
		}
	}
	return nil
}

// operate lends out the keyboard of the tracked session, and no later one's.
func (t *tracker) operate(ctx context.Context, use func(*rc.Terminal) error) error {
	return refusalOf(t.hub.machine.Operate(ctx, t.slug, func(terminal *rc.Terminal) error {
		if err := t.mustBeSame(terminal.Session()); err != nil {
			return err
		}
		return use(terminal)
	}), wire.DeliveryFailed)
}
