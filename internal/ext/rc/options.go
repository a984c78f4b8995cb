package rc

import (
	"cmp"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"shed-ext-rc/internal/lanes"
	"shed-ext-rc/internal/text"
)

// maxLabel is the size limit of a name and the other labels, in bytes.
const maxLabel = 4096

// ValidSlug matches the slugs that create accepts.
var ValidSlug = lanes.Pattern(`^[a-z0-9]([a-z0-9-]{0,30}[a-z0-9])?$`)

// Options describes a session to create. Only Kind is required.
type Options struct {
	Kind, Slug, Name, Workdir string
	CreatedBy, Target         string
	// Mode is the permission mode.
	Mode string
	// InteractiveShell starts the agent from bash -i, after ~/.bashrc.
	InteractiveShell bool
	// Wait holds Create until the session has left the starting state. A prompt
	// or a plan implies it.
	Wait bool
	// Prompt is the first message. With a Plan, it leads the instruction to carry
	// the plan out.
	Prompt string
	Plan   []byte
}

func (o *Options) hasKickoff() bool { return o.Prompt != "" || o.Plan != nil }

// settle checks the options and fills in their defaults.
func (o *Options) settle(home string) (*Kind, error) {
	kind, known := kindNamed(o.Kind)
	if !known {
		return nil, Errorf(ErrInvalid, "unknown kind %q; the kinds are %s", o.Kind, strings.Join(KindNames(), ", "))
	}
	if o.Mode != "" && !slices.Contains(kind.Modes(), o.Mode) {
		return nil, Errorf(ErrInvalid, "%s has no permission mode %q; use one of %s", kind.Name, o.Mode, strings.Join(kind.Modes(), ", "))
	}
	o.Slug = cmp.Or(o.Slug, randomSlug())
	if !ValidSlug().MatchString(o.Slug) {
		return nil, Errorf(ErrInvalid, "bad slug %q; use up to 32 lower-case letters, digits and inner hyphens", o.Slug)
	}
	o.Name, o.CreatedBy = cmp.Or(o.Name, o.Slug), cmp.Or(o.CreatedBy, "shed-ext-rc")
	if err := o.settleWorkdir(home); err != nil {
		return nil, err
	}
	for flag, value := range map[string]string{"name": o.Name, "workdir": o.Workdir, "created-by": o.CreatedBy, "target": o.Target} {
		if !utf8.ValidString(value) || strings.ContainsFunc(value, unicode.IsControl) || len(value) > maxLabel {
			return nil, Errorf(ErrInvalid, "--%s must be one line of UTF-8 text, without tabs or control characters, of at most %d bytes", flag, maxLabel)
		}
	}
	return kind, o.checkKickoff(kind)
}

// randomSlug leaves out the characters that are easily misread.
func randomSlug() string {
	const alphabet = "abcdefghjkmnpqrstuvwxyz23456789"
	slug := make([]byte, 6)
	for i := range slug {
		slug[i] = alphabet[rand.IntN(len(alphabet))]
	}
	return string(slug)
}

func (o *Options) settleWorkdir(home string) error {
	dir := cmp.Or(o.Workdir, os.Getenv("SHED_WORKSPACE"), home)
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		dir = home + dir[1:]
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	// The "/." fails for a file, and for a directory that cannot be entered.
	if _, err := os.Stat(dir + "/."); err != nil {
		return Errorf(ErrInvalid, "the working directory %q does not exist or cannot be entered; create it, or give another with --workdir", dir)
	}
	o.Workdir = dir
	return nil
}

func (o *Options) checkKickoff(kind *Kind) (err error) {
	switch {
	case o.hasKickoff() && !kind.Typed:
		return Errorf(ErrInvalid, "%s takes no prompt or plan; open its URL instead", kind.Name)
	case o.Plan == nil:
	case len(o.Plan) > text.MaxPrompt:
		return Errorf(ErrInvalid, "cannot use the plan: %v", text.ErrTooLong)
	case !utf8.Valid(o.Plan) || slices.Contains(o.Plan, 0):
		return Errorf(ErrInvalid, "cannot use the plan: %v", text.ErrNotUTF8)
	case text.Blank(text.WithoutBOM(string(o.Plan))):
		return Errorf(ErrInvalid, "the plan is empty; pipe it to stdin")
	}
	if o.Prompt == "" {
		return nil
	}
	if o.Prompt, err = CheckPrompt(o.Prompt); err != nil || o.Plan != nil {
		return err
	}
	_, err = pastes(kind, o.Prompt)
	return err
}

// CheckPrompt returns a prompt as it will be sent, or says why it will not be.
func CheckPrompt(prompt string) (string, error) {
	if len(prompt) > text.MaxPrompt {
		return "", Errorf(ErrInvalid, "cannot send the prompt: %v", text.ErrTooLong)
	}
	prompt, err := text.Prompt(prompt)
	if err != nil {
		return "", Errorf(ErrInvalid, "cannot send the prompt: %v", err)
	}
	if text.Blank(prompt) {
		return "", Errorf(ErrInvalid, "the prompt is empty; give some text")
	}
	return prompt, nil
}
