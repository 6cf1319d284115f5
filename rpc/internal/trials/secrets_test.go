//go:build unix

package trials_test

import (
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"gatepost/policy/redact"
	"gatepost/rpc/internal/rpctest"
	"gatepost/rpc/wire"
	"gatepost/workspace/fixture"
)

// plant writes secret files, and returns 50 secrets, each also as it would
// appear in a command, and the ones that belong in secrets.words.
func plant(w *fixture.World) (secrets, uses, words []string) {
	source := rand.New(rand.NewPCG(1, 2))
	add := func(use string) string {
		const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
		secret := make([]byte, 40)
		for i := range secret {
			secret[i] = alphabet[source.IntN(len(alphabet))]
		}
		secrets, uses = append(secrets, string(secret)), append(uses, fmt.Sprintf(use, secret))
		return string(secret)
	}
	for _, use := range []string{
		"ghp_%s", "gho_%s", "ghs_%s", "github_pat_%s", "glpat-%s", "sk-%s", "sk-ant-api03-%s", "sk-proj-%s", "hf_%s", "gsk_%s",
		"AIza%s", "ya29.%s", "xoxb-%s", "xoxp-%s", "sk_live_%s", "whsec_%s", "npm_%s", "pypi-AgE%s", "dckr_pat_%s", "eyJh.e30.%s",
		"https://me:%s@example.com", "postgres://app:%s@db", "Authorization: Bearer %s", "X-Api-Key: %s", "--token=%s",
		"--password %s", "DB_PASSWORD=%s", "https://example.com/?api_key=%s", `{"client_secret":"%s"}`,
		"-----BEGIN PRIVATE" + " KEY----- %s -----END PRIVATE KEY-----",
	} {
		add(use)
	}
	for name, line := range map[string]string{
		".env": "VALUE=%s\n", "deploy/.env.production": "export OTHER='%s'\r\n", "secrets.yaml": "value: %s\n",
		"team.vault": "%s\n", "~/.aws/credentials": "aws_secret_access_key = %s\n",
	} {
		w.Write(name, fmt.Sprintf(strings.Repeat(line, 3), add("%s"), add("%s"), add("%s")))
	}
	for len(secrets) < 50 {
		words = append(words, add("%s"))
	}
	return secrets, uses, words
}

func TestPlantedSecretsAppearNowhere(t *testing.T) {
	w := fixture.New(t)
	secrets, uses, words := plant(w)
	encode := func(value any) string {
		data, err := json.Marshal(value)
		if err != nil {
			t.Error(err)
		}
		return string(data)
	}
	check := func(place, text string) {
		t.Helper()
		for i, secret := range secrets {
			if strings.Contains(text, secret[:12]) || strings.Contains(text, secret[28:]) {
				t.Errorf("%s shows secret %d, %s", place, i, uses[i])
			}
		}
		if !strings.Contains(text, redact.Mark) {
			t.Errorf("%s shows no redaction: %.500s", place, text)
		}
	}
	requests := make(chan string, len(uses))
	model := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		requests <- string(body)
		fmt.Fprintf(reply, `{"choices":[{"message":{"content":%q}}]}`, `{"verdict":"ask","reason":"It holds `+words[0]+`"}`)
	}))
	defer model.Close()
	w.WriteSmartSettings(fmt.Sprintf(`{"secrets": {"files": ["*.vault"], "words": %s},
		"reviewer": {"provider": "openai", "url": %q, "model": "m"}}`, encode(words), model.URL))
	text := strings.Join(uses, "\n") + "\n"
	w.Write("output.txt", text)

	check("redact", w.Run(text, "redact").Stdout)
	result := w.Run("", "exec", "-c", "cat output.txt; cat output.txt >&2")
	check("exec's output", result.Stdout)
	check("exec's errors", result.Stderr)

	editor := rpctest.Start(t, w, rpctest.Options{Trusted: new(true)})
	hook := func(event string, fields map[string]any) string {
		fields["hook_event_name"], fields["session_id"], fields["cwd"] = event, "s", w.Root
		return w.Run(encode(fields), "hook", "claude").Stdout
	}
	hook("UserPromptSubmit", map[string]any{"prompt": text})
	check("the tool's output", hook("PostToolUse", map[string]any{
		"tool_name": "Bash", "tool_input": map[string]any{"command": "cat output.txt"}, "tool_response": map[string]any{"stdout": text},
	}))
	for i, use := range uses {
		answer := make(chan string)
		go func() {
			answer <- hook("PreToolUse", map[string]any{"tool_name": "Bash", "tool_use_id": fmt.Sprint(i),
				"tool_input": map[string]any{"command": "deploy '" + use + "'", "description": "With " + use}})
		}()
		approval := editor.Approval()
		check("the prompt", encode(approval))
		check("the reviewer's request", <-requests)
		editor.Answer(approval, wire.AllowOnce)
		check("the answer", <-answer+redact.Mark)
	}
	editor.Close()

	var state strings.Builder
	_ = filepath.WalkDir(w.Dirs.State, func(path string, entry fs.DirEntry, _ error) error {
		// The last good copy of the settings has to hold secrets.words.
		if entry != nil && entry.Type().IsRegular() && filepath.Base(filepath.Dir(path)) != "last-good" {
			data, _ := os.ReadFile(path)
			state.Write(data)
		}
		return nil
	})
	check("the state directory, with the log", state.String())
}

func TestTheAgentIsToldOfRedaction(t *testing.T) {
	w := fixture.New(t)
	w.Write("api/.env", "API_TOKEN=marlinspike\n")
	for word, told := range map[string]bool{"marlinspike": true, "harmless": false} {
		if result := w.Run("", "exec", "--", "echo", word); strings.Contains(result.Stderr, redact.Notice) != told || strings.Contains(result.Stdout, "Gatepost") {
			t.Errorf("exec, %s: %+v", word, result)
		}
		payload := fmt.Sprintf(`{"hook_event_name": "PostToolUse", "session_id": "s", "cwd": %q, "tool_name": "Bash",
			"tool_input": {"command": "make"}, "tool_response": {"stdout": %q}}`, w.Root, word)
		if answer := w.Run(payload, "hook", "claude").Stdout; strings.Contains(answer, redact.Notice) != told {
			t.Errorf("hook, %s: %s", word, answer)
		}
	}
}

func TestTheFirstRecordInALargeRootHidesNestedSecrets(t *testing.T) {
	w := fixture.New(t)
	for i := range 400 {
		w.Write(fmt.Sprintf("pkg%d/a.go", i), "")
	}
	w.Write("services/api/.env", "API_TOKEN=marlinspike\n")
	w.Run(fmt.Sprintf(`{"hook_event_name": "PreToolUse", "session_id": "s", "cwd": %q, "tool_name": "Bash",
		"tool_input": {"command": "echo marlinspike"}}`, w.Root), "hook", "claude")
	if log := w.Run("", "log", "--json").Stdout; strings.Contains(log, "marlinspike") || !strings.Contains(log, redact.Mark) {
		t.Errorf("the log: %s", log)
	}
}
