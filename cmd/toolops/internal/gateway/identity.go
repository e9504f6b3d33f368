package gateway

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/toolgen-dev/toolgen/cmd/toolops/internal/upstream"
	"github.com/toolgen-dev/toolgen/internal/folder"
)

// Two starts may have the same backend, another, or one of which the gateway
// cannot tell. serverOf leaves out all that might not make another backend, and
// chooses the data folder. backendOf leaves out only what cannot, and labels each write.

var (
	packageRunners = []string{"npx", "pnpx", "bunx", "uvx", "pipx", "pnpm", "yarn"}
	interpreters   = []string{"node", "bun", "deno", "python", "python3", "uv", "docker", "podman"}
	runnerNoise    = []string{"-y", "--yes", "-q", "--quiet", "--silent", "run", "dlx"}

	packageVersion = regexp.MustCompile(`^(@?[^@=:]+)(@[\w.^~*+<>=-]+|[=~><]=[\w.*+,<>=!-]+)$`)
	anyVersion     = regexp.MustCompile(`(@|==)([v^~]?\d+(\.\d+){0,2}([-+][\w.]+)?|latest|next)$`)
	imageVersion   = regexp.MustCompile(`^(\w[\w./:-]*?)(:[\w.-]+)?(@sha256:\w+)?$`)
	secretOption   = regexp.MustCompile(`(?i)^-.*(token|key|secret|passw|auth|bearer|header|credential)|^-H$`)
	variable       = regexp.MustCompile(`^[A-Z_][A-Z\d_]*=`)
	script         = regexp.MustCompile(`\.([cm]?[jt]s|py|rb|php|sh|jar|dll)$`)
	serverName     = regexp.MustCompile(`^\w[\w.@-]{0,63}$`)

	// incidental are the variables that shells, terminals, desktops and hosts set for their own ends.
	incidental = regexp.MustCompile(`(?i)^(_|PWD|OLDPWD|SHLVL|SHELL|PATH|MANPATH|TMPDIR|TE?MP|LANG|LANGUAGE|COLUMNS|LINES|COLORTERM|COLORFGBG|NO_COLOR|LS_COLORS|` +
		`TERM|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|WINDOWID|STY|SSH_(AUTH_SOCK|AGENT_PID|CLIENT|CONNECTION|TTY)|GPG_TTY|SESSION_MANAGER|SECURITYSESSIONID|` +
		`LaunchInstanceID|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|MANAGERPID|DBUS_SESSION_BUS_ADDRESS|DESKTOP_STARTUP_ID|WSL_INTEROP|TRACEPARENT|TRACESTATE|` +
		`CLAUDECODE|(TERM|LC|ITERM|KITTY|WEZTERM|ALACRITTY|KONSOLE|GNOME|GIO|WT|XPC|XDG_SESSION|VSCODE|CURSOR|ELECTRON|CLAUDE_CODE|TOOLGEN)_\w*|TMUX\w*|__CF\w*)=`)
)

func programName(word string) string {
	name := filepath.Base(word)
	return strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".cmd")
}

// withoutRelease returns a command without what only says how its package is fetched, and in which version.
func withoutRelease(command []string) []string {
	at := slices.IndexFunc(command, func(word string) bool { return slices.Contains(packageRunners, programName(word)) })
	if at < 0 {
		return command
	}
	words := append(slices.Clone(command[:at]), programName(command[at]))
	for i, word := range command[at+1:] {
		switch {
		case slices.Contains(runnerNoise, word):
		case strings.HasPrefix(word, "-"):
			words = append(words, word)
		default:
			return slices.Concat(words, []string{packageVersion.ReplaceAllString(word, "$1")}, command[at+i+2:])
		}
	}
	return words
}

// serverOf returns the words of a command that say which server it is: no versions,
// secrets or variables, and only those options that name a path or a URL.
func serverOf(command []string) (words []string) {
	command = withoutRelease(command)
	inContainer := len(command) > 0 && slices.Contains([]string{"docker", "podman"}, programName(command[0]))
	for i, word := range command {
		isSecret := secretOption.MatchString(strings.Split(word, "=")[0]) ||
			i > 0 && secretOption.MatchString(command[i-1]) && !strings.Contains(command[i-1], "=")
		switch {
		case isSecret, variable.MatchString(word), strings.HasPrefix(word, "-") && !strings.ContainsAny(word, `/\`):
		case strings.Contains(word, "://"):
			words = append(words, urlSecrets.ReplaceAllString(word, "$1"))
		case i == 0 && slices.Contains(interpreters, programName(word)):
			words = append(words, programName(word))
		case strings.HasPrefix(word, "."), i == 0 && filepath.Base(word) != word, script.MatchString(word) && folder.Exists(word):
			words = append(words, absolute(word))
		case inContainer:
			words = append(words, imageVersion.ReplaceAllString(word, "$1"))
		default:
			words = append(words, anyVersion.ReplaceAllString(word, ""))
		}
	}
	return words
}

// urlSecrets are a URL's user and its query.
var urlSecrets = regexp.MustCompile(`(://)[^/]*@|\?.*`)

// commandLabel names a server for people, with none of its arguments, which may be secret.
func commandLabel(command []string) string {
	if isURL(command) {
		if address, err := url.Parse(command[0]); err == nil {
			return unfitForName.ReplaceAllString(address.Hostname(), "-")
		}
	}
	for _, word := range command {
		name := filepath.Base(word)
		if serverName.MatchString(name) && !slices.Contains(packageRunners, name) && !slices.Contains(interpreters, name) {
			return unfitForName.ReplaceAllString(name, "-")
		}
	}
	return "server"
}

// backendOf returns a digest of all that could decide where a toolset's writes land.
func backendOf(s *source) string {
	parts := []string{s.baseURL, s.HTTP.BaseURL}
	for _, credential := range s.HTTP.Credentials {
		parts = append(parts, os.Getenv(cmp.Or(credential.Env, credential.Name)))
	}
	if s.server != nil {
		parts = append(parts, settingsOf(s.server.Address())...)
	}
	return digest(parts...)
}

func settingsOf(address upstream.Address) []string {
	if address.URL != "" {
		return []string{address.URL, fmt.Sprint(address.Header)}
	}
	environment := slices.DeleteFunc(slices.Sorted(slices.Values(address.Env)), incidental.MatchString)
	return slices.Concat(withoutRelease(address.Command), []string{realFolder(address.Dir)}, environment)
}
