package claude

import (
	"fmt"
	"os"

	"github.com/tidwall/gjson"

	"shed-ext-rc/internal/lanes"
)

// trustKey marks a folder as trusted for good, and with it those below. Claude
// never sets it for the home folder, where that would cover every download, and
// asks at each start instead. We do the same.
const trustKey = "hasTrustDialogAccepted"

// trustsHome reports whether something other than claude has set the key there.
func trustsHome(r lanes.Request) bool {
	config, _ := os.ReadFile(configPath(r))
	return gjson.GetBytes(config, "projects."+gjson.Escape(r.RealHome())+"."+trustKey).Bool()
}

// Check implements lanes.Checker.
func (RemoteControl) Check(r lanes.Request) error {
	if trustsHome(r) {
		return fmt.Errorf("claude trusts your home folder for good, and so the folders below; to end that, set %s to false for %s in %s",
			trustKey, r.RealHome(), configPath(r))
	}
	return nil
}
