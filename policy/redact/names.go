package redact

import (
	"slices"
	"strings"
)

// credentialName is secretName in a secret file, where most keys are credentials too.
func credentialName(name string) bool {
	return secretName(name) || strings.HasSuffix(strings.ToLower(name), "key") && !lookupKey(name)
}

// lookupKey reports a name such as SORT_KEY, whose key opens nothing.
func lookupKey(name string) bool {
	rest, ok := strings.CutSuffix(strings.ToLower(name), "key")
	return ok && isWord(lastWord(strings.TrimRight(rest, "-_.")), "sort partition foreign range cache order group routing public publishable idempotency")
}

// secretName reports whether a variable, flag or field of this name holds a credential.
func secretName(name string) bool {
	name = strings.ToLower(strings.TrimRight(name, "0123456789_"))
	ends := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	if rest, ok := strings.CutSuffix(name, "key"); ok {
		name = strings.TrimRight(rest, "-_")
		return slices.ContainsFunc([]string{"api", "access", "secret", "private", "auth", "signing", "encryption",
			"master", "license", "account", "app", "client", "service", "subscription"}, ends)
	}
	return name == "pass" || name == "auth" || slices.ContainsFunc([]string{"password", "passwd", "passphrase",
		"secret", "token", "credential", "credentials", "authorization", "cookie", "signature",
		"_pass", "-pass", ".pass", "_pwd", "_auth", "key_base"}, ends)
}

// lastWord returns the end of a name in snake, kebab, dotted or camel case.
func lastWord(name string) string {
	name = name[strings.LastIndexAny(name, "_-.:/ ")+1:]
	for i := len(name) - 1; i > 0; i-- {
		if is(name[i], upper) && is(name[i-1], lower) {
			return name[i:]
		}
	}
	return name
}

// isDescriptiveName reports a name whose value says where or how, such as DB_HOST.
func isDescriptiveName(name string) bool {
	return isWord(lastWord(name), `host hostname port region zone env environment name
		model user username email from dir directory path file level version bucket domain url uri endpoint server
		cluster context namespace project database db schema driver provider type format mode locale lang tz timezone
		image tag branch prefix queue topic origin origins scope scopes options opts flags command kind
		registry linker strategy pattern`)
}

// isIdentifierName reports a name whose value may be generated, and yet is public.
func isIdentifierName(name string) bool {
	return isWord(lastWord(name), "id ids uuid guid arn hash sha checksum digest integrity fingerprint address") || lookupKey(name)
}
