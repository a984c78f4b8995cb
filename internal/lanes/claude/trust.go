package claude

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
)

// trustKey marks a folder as trusted for good, and with it those below. Claude
// never sets it for the home folder, where that would cover every download, and
// asks at each start instead. We do the same.
const trustKey = "hasTrustDialogAccepted"

func worksInHome(r lanes.Request) bool {
	home, _ := filepath.EvalSymlinks(r.Home)
	return r.Workdir == home
}

// trustsHome reports whether something other than claude has set the key there.
func trustsHome(r lanes.Request) bool {
	home, _ := filepath.EvalSymlinks(r.Home)
	config, _ := os.ReadFile(configPath(r))
	return gjson.GetBytes(config, "projects."+gjson.Escape(home)+"."+trustKey).Bool()
}

func asksForTrust(r lanes.Request) bool { return worksInHome(r) && !trustsHome(r) }

// Check implements lanes.Checker.
func (RemoteControl) Check(r lanes.Request) error {
	if trustsHome(r) {
		return fmt.Errorf("claude trusts your home folder for good, and so the folders below; to end that, set %s to false for %s in %s",
			trustKey, r.Home, configPath(r))
	}
	return nil
}
