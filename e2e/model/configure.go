package model

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	plainModel = "scripted"
	// Codex picks code mode by the name of a model that it knows.
	codexCodeModeModel = "gpt-6.2-sol"

	dummyKey = "dummy-key-that-opens-nothing-at-all"
)

// Without the two exclusions all of a home under /tmp would count as workspace.
const codexConfig = `model = %q
model_provider = "scripted"
approval_policy = "on-request"

[sandbox_workspace_write]
exclude_slash_tmp = true
exclude_tmpdir_env_var = true

[model_providers.scripted]
name = "Scripted"
base_url = "%s/v1"
wire_api = "responses"
`

// ConfigureCodex points a codex run with this HOME at the server, and returns
// the NAME=value settings that it also needs. Like the other Configure methods
// it replaces the agent's config file, so home must be a throwaway.
//
// Codex does not set up its helper programs if home is inside $TMPDIR, which
// defaults to /tmp.
func (s *Server) ConfigureCodex(home string) (env []string, err error) {
	return nil, s.writeCodexConfig(home, plainModel)
}

// ConfigureCodexCodeMode is ConfigureCodex with a model that calls its tools
// from JavaScript, as those that codex ships with do.
func (s *Server) ConfigureCodexCodeMode(home string) (env []string, err error) {
	return nil, s.writeCodexConfig(home, codexCodeModeModel)
}

func (s *Server) writeCodexConfig(home, model string) error {
	return writeConfig(filepath.Join(home, ".codex", "config.toml"), fmt.Sprintf(codexConfig, model, s.URL))
}

// ConfigureClaude is ConfigureCodex for claude. It approves the dummy key, and
// leaves onboarding and trust to the caller.
func (s *Server) ConfigureClaude(home string) (env []string, err error) {
	const rememberedLength = 20 // Claude knows a key by its tail.
	config := object{"customApiKeyResponses": object{
		"approved": []string{dummyKey[len(dummyKey)-rememberedLength:]},
		"rejected": []string{},
	}}
	env = []string{
		"ANTHROPIC_BASE_URL=" + s.URL,
		"ANTHROPIC_API_KEY=" + dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
		"DISABLE_AUTOUPDATER=1",
	}
	return env, writeConfig(filepath.Join(home, ".claude.json"), config.String())
}

// ConfigureOpencode is ConfigureCodex for opencode.
func (s *Server) ConfigureOpencode(home string) (env []string, err error) {
	config := object{
		"model":             "scripted/" + plainModel,
		"enabled_providers": []string{"scripted"},
		"share":             "disabled",
		// The last matching rule wins, and "*" is encoded first.
		"permission": object{"bash": object{"*": "allow", askPrefix + "*": "ask"}},
		"provider": object{"scripted": object{
			"name":    "Local",
			"npm":     "@ai-sdk/openai-compatible",
			"options": object{"baseURL": s.URL + "/v1", "apiKey": dummyKey},
			"models":  object{plainModel: object{"name": "Scripted"}},
		}},
	}
	env = []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1"}
	return env, writeConfig(filepath.Join(home, ".config", "opencode", "opencode.json"), config.String())
}

func writeConfig(path, text string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// ConfigurePi is ConfigureCodex for pi, which speaks the same protocol as opencode.
func (s *Server) ConfigurePi(home string) (env []string, err error) {
	dir := filepath.Join(home, ".pi", "agent")
	models := object{"providers": object{"scripted": object{
		"baseUrl": s.URL + "/v1", "api": "openai-completions", "apiKey": dummyKey, "models": []object{{"id": plainModel}},
	}}}
	settings := object{"defaultProvider": "scripted", "defaultModel": plainModel}
	return []string{"PI_OFFLINE=1"}, errors.Join(
		writeConfig(filepath.Join(dir, "models.json"), models.String()), writeConfig(filepath.Join(dir, "settings.json"), settings.String()))
}
