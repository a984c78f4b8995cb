package shunt

import (
	"os"
	"regexp"
	"testing"

	"shed-ext-rc/e2e/rig"
)

const configFile = ".config/shunt/shunt.toml"

func TestInstallAndHosts(t *testing.T) {
	p := newPair(t)
	path := p.near.Home + "/" + configFile
	p.check(os.Remove(path))
	p.exits(p.shunt("hosts"), 2, "shunt install")
	p.exits(p.shunt("install", "-oProxyCommand=id"), 2, "not an ssh destination")
	p.exits(p.shunt("install", "ssh://"+rig.FreeAddr(t)), 2, "Connection refused")

	p.near.WriteFile(".config/shunt/hosts", "# older\r\nold ssh far key=~/k\r\n\r\nother daemon x:1\r\n")
	p.exits(p.shunt("hosts"), 0, "skipped 1 line")
	p.contains(p.must("install", "far"), `"command": "shunt hook || exit 2"`, "Monitor", "Bash(shunt exec *)", "far answers")
	p.equal("hosts", p.must("hosts"), "# "+path+"\nfar          far\nold          far  key="+p.near.Home+"/k\n")
	p.exits(p.shunt("run", "@nope", "true"), 2, "unknown host: nope (known: far, old)")

	p.near.WriteFile(path, "[hosts]\n\nweb = far\n")
	p.exits(p.shunt("install", "far"), 2, "shunt.toml, line 3")
	p.exits(p.shunt(), 2, "shunt checkout")
	p.exits(p.shunt("-h"), 0, "shunt checkout")
	p.exits(p.shunt("run", "@web"), 2, "usage: shunt run")
}

func TestLog(t *testing.T) {
	p := newPair(t)
	p.exits(p.shunt("log"), 0, "nothing has been logged")
	p.must("run", "@web", "true")
	p.must("read", "@web", "/dev/null")
	p.must("run", "@web", "true\ntrue \\n")
	p.must("bg", "@web", "true")
	undated := regexp.MustCompile(`(?m)^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d `).ReplaceAllString(p.must("log", "-n", "-2"), "")
	p.equal("records", undated, "sid=cli host=web :: [run] true\ntrue \\n\nsid=cli host=web :: [bg] true\n")
}

func TestANewHostsKeyIsAcceptedUnlessTheUserForbidsIt(t *testing.T) {
	p := newPair(t)
	config := read(p.near.Home + "/.ssh/config")
	for _, c := range []struct {
		checking, said string
		code           int
	}{{"yes", "Host key verification failed", 255}, {"ask", "", 0}} {
		p.near.WriteFile(".ssh/config", "UserKnownHostsFile "+p.near.Home+"/.known\nStrictHostKeyChecking "+c.checking+"\n"+config)
		p.exits(p.shunt("run", "@web", "true"), c.code, c.said)
	}
}
