package redact

import (
	"net/url"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"gatepost/workspace/textfile"
)

// maxSecretFile is the size above which a file is data, not a list of credentials.
const maxSecretFile = 1 << 20

// fileValues returns the values in a secret file that are worth hiding.
func fileValues(path string) []string {
	name := filepath.Base(path)
	if strings.HasSuffix(name, ".pub") || strings.HasPrefix(name, "known_hosts") || name == "authorized_keys" {
		return nil
	}
	text, err := textfile.Read(path, maxSecretFile)
	if err != nil || strings.Contains(text, "\x00") {
		return nil
	}
	var found values
	if strings.HasPrefix(strings.TrimSpace(text), "{") && jsontext.Value(text).IsValid() {
		_, _ = mapStrings([]byte(text), func(name, value string) string {
			if name != "" || random(value) {
				found.add(name, value)
			}
			return value
		})
		return found
	}
	public := false
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case strings.HasPrefix(line, "-----"):
			public = strings.Contains(line, "BEGIN CERTIFICATE") || strings.Contains(line, "BEGIN PUBLIC")
		case public:
		case strings.Contains(name, "pgpass"):
			if fields := strings.SplitN(line, ":", 5); len(fields) == 5 {
				found.add("password", strings.NewReplacer(`\:`, ":", `\\`, `\`).Replace(fields[4]))
			}
		case strings.Contains(name, "netrc"):
			if _, rest, ok := strings.Cut(strings.Join(strings.Fields(line), " "), "password "); ok {
				password, _, _ := strings.Cut(rest, " ")
				found.add("password", unquote(password))
			}
		default:
			found.addLine(line)
		}
	}
	return found
}

type values []string

// addLine reads a line of a dotenv, INI, TOML or YAML file, or a bare value.
func (v *values) addLine(line string) {
	if comment := strings.TrimLeft(line, "#; "); comment != line {
		// A credential that is commented out may still work.
		if name, value, ok := strings.Cut(comment, "="); ok && secretName(strings.TrimSpace(name)) {
			v.add(name, unquote(value))
		}
		return
	}
	line = strings.TrimPrefix(strings.TrimPrefix(line, "export "), "- ")
	cut := strings.IndexByte(line, '=')
	if colon := strings.Index(line, ": "); colon >= 0 && (cut < 0 || colon < cut) {
		cut = colon
	}
	switch scheme := strings.Index(line, "://"); {
	case cut > 0 && strings.Trim(line[cut:], "=\"'") != "" && (scheme < 0 || scheme > cut):
		v.add(strings.Trim(line[:cut], " \t\"'"), unquote(line[cut+1:]))
	case !strings.ContainsAny(line, " \t") && !strings.HasSuffix(line, ":") && (cut < 0 || scheme > 0 || random(strings.Trim(line, `"'`))):
		v.add("", strings.Trim(line, `"'`))
	}
}

// unquote returns a value without its quotes and trailing comment.
func unquote(value string) string {
	value = strings.TrimSpace(value)
	if quoted, err := strconv.QuotedPrefix(value); err == nil && value[0] == '"' {
		value, _ = strconv.Unquote(quoted)
	} else if value != "" && oneOf(value[0], "\"'`") {
		value, _, _ = strings.Cut(value[1:], value[:1])
	} else {
		value, _, _ = strings.Cut(value, " #")
	}
	return strings.TrimSpace(value)
}

// add keeps a value unless it is plain configuration, which source code and
// ordinary output would also contain.
func (v *values) add(name, value string) {
	if strings.Contains(value, "\n") {
		for line := range strings.Lines(value) {
			v.add(name, strings.TrimSpace(line))
		}
		return
	}
	if strings.Contains(value, "://") {
		v.addURL(value)
		return
	}
	var keep bool
	switch {
	case len(value) < 6 || reference(value) || commonplace(value) || strings.HasPrefix(value, "-----"):
	case secretName(name) || strings.HasSuffix(strings.ToLower(name), "key") || random(value):
		keep = true
	case describes(name), allOf(value, digit|dot|dash), strings.Contains(value, " "):
	default:
		keep = len(value) >= 16 || len(value) >= 8 && mixed(value)
	}
	if keep {
		*v = append(*v, value)
	}
}

// addURL keeps the password of a URL and its generated parts, as in a webhook.
func (v *values) addURL(address string) {
	_, rest, _ := strings.Cut(address, "://")
	if at := strings.LastIndexByte(rest, '@'); at >= 0 {
		if _, password, ok := strings.Cut(rest[:at], ":"); ok {
			v.add("password", password)
			if decoded, err := url.PathUnescape(password); err == nil && decoded != password {
				v.add("password", decoded)
			}
		}
	}
	for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return strings.ContainsRune("/:@?&=#.", r) }) {
		if random(part) {
			*v = append(*v, part)
		}
	}
}

// describes reports a name whose value says where or how, such as DB_HOST.
func describes(name string) bool {
	return isWord(name[strings.LastIndexAny(name, "_-.")+1:], `host hostname port region zone env environment name
		model user username email from dir directory path file level version bucket domain url uri endpoint server
		cluster context namespace project database db schema driver provider type format mode locale lang tz timezone
		image tag branch prefix queue topic origin origins scope scopes options opts flags command apiVersion kind`)
}
