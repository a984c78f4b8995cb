package commands

import (
	"context"
	"errors"
	"io/fs"
	"strconv"
	"strings"

	"shed-ext-rc/internal/shunt/audit"
	"shed-ext-rc/internal/text"
)

func (a *app) hosts(context.Context, []string) error {
	if err := a.load(); err != nil {
		return err
	}
	a.printf("# %s\n", a.settings.Path)
	for _, alias := range a.settings.Aliases() {
		if h := a.settings.Hosts[alias]; h.Key == "" {
			a.printf("%-12s %s\n", alias, h.Destination)
		} else {
			a.printf("%-12s %s  key=%s\n", alias, h.Destination, h.Key)
		}
	}
	if len(a.settings.Hosts) == 0 {
		a.printf("(no hosts configured)\n")
	}
	return nil
}

func (a *app) log(_ context.Context, args []string) error {
	count, err := strconv.Atoi(strings.TrimPrefix(option(&args, "-n", "50"), "-"))
	if err != nil || count < 0 || len(args) > 0 {
		return errForms
	}
	records, err := audit.Last(a.dir, count)
	if errors.Is(err, fs.ErrNotExist) {
		a.warn("nothing has been logged yet")
		return nil
	}
	for _, record := range records {
		a.printf("%s", text.Reveal(record))
	}
	return err
}
