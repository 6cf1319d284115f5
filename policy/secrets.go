package policy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gatepost/policy/effect"
	"gatepost/policy/places"
	"gatepost/policy/redact"
	"gatepost/policy/rules"
	"gatepost/workspace"
	"gatepost/workspace/file"
)

// secrecy is what the names of a path, and the user's settings, say about it.
func (rs *ruleSet) secrecy(path *rules.Path) places.Secrecy {
	secrecy := places.Secret(rs.name(path.Real))
	if path.Logical != path.Real {
		if rel, ok := file.Rel(path.Alias, path.Logical); ok {
			secrecy = max(secrecy, places.Secret(places.Normal(rel)))
		} else {
			secrecy = max(secrecy, places.Secret(rs.name(path.Logical)))
		}
	}
	if secrecy != places.IsSecret && (len(rs.secrets) > 0 && rs.secrets.Match(path, true) || rs.logins().holds(path.Logical, path.Real)) {
		return places.IsSecret
	}
	return secrecy
}

// secret reports whether either form of a path holds credentials.
func (rs *ruleSet) secret(path *rules.Path) bool { return confirmed(rs.secrecy(path), path.Real) }

// secret is ruleSet.secret for an access. Git shows other versions of a file than
// the one on disk, so there harmless content does not excuse a name.
func (j *judge) secret(a *access) bool {
	secrecy := a.ruleSet.secrecy(&a.path)
	if secrecy == places.SecretUnlessHarmless && a.Op == effect.Read && a.at > 0 && a.at <= len(j.trace.Parts) {
		part := j.trace.Part(a.at)
		if len(part.Argv) > 0 && filepath.Base(part.Argv[0]) == "git" && part.Subcommand != "add" {
			return true
		}
	}
	return confirmed(secrecy, a.Real)
}

// confirmed reports whether the file at real is as secret as its name suggests.
func confirmed(secrecy places.Secrecy, real string) bool {
	if secrecy == places.NotSecret || secrecy == places.IsSecret {
		return secrecy == places.IsSecret
	}
	info, err := os.Stat(real)
	switch {
	case err != nil:
		return secrecy == places.SecretUnlessHarmless || strings.EqualFold(filepath.Base(real), "credentials")
	case info.IsDir():
		return false
	case secrecy == places.SecretIfFile:
		return info.Mode()&0o111 == 0
	}
	evidence, err := redact.Examine(real)
	switch secrecy {
	case places.SecretIfGenerated:
		return evidence == redact.Generated
	case places.SecretIfCredential:
		if errors.Is(err, file.ErrTooLarge) {
			// Other large files are data; a browser's recording has its cookies.
			return strings.EqualFold(filepath.Ext(real), ".har")
		}
		// A binary file may be a key, unless it is a program.
		return evidence >= redact.Credential || err != nil && info.Mode()&0o111 == 0
	default:
		return evidence != redact.Harmless || err != nil || info.Size() == 0
	}
}

// Secret reports whether a real path holds credentials.
func (e *Engine) Secret(view *workspace.View, real string) bool {
	rs := e.ruleSetOf(view.Of(real))
	return rs.secret(&rules.Path{Logical: real, Real: real, Top: rs.top})
}

// Protected lists, for a sandbox, the paths that must stay as they are and the
// home's credentials, which must not be seen. None of them needs to exist.
func (e *Engine) Protected(view *workspace.View) (readOnly, hidden []string) {
	for _, root := range view.Roots {
		for _, name := range places.SandboxReadOnly() {
			readOnly = append(readOnly, filepath.Join(root, name))
		}
	}
	logins := e.ruleSetOf(view).logins()
	for _, login := range logins.all {
		// Builds fail without their tool's settings, so those stay in sight.
		if !login.Settings && (!login.Moved || !logins.tooWide(file.RealOr(login.Path))) {
			hidden = append(hidden, login.Path)
		}
	}
	return readOnly, hidden
}

// Hidden reports the files that an agent could not read unasked for what they
// are: secret ones, and those of the project that a rule denies.
func (e *Engine) Hidden(view *workspace.View, path string) bool {
	decision := e.Evaluate(&Call{Tool: Read, Input: Input{Path: path}, Cwd: view.Top}, nil)
	secret := slices.ContainsFunc(decision.Findings, func(f Finding) bool { return f.Kind == effect.SecretsFile })
	return secret || file.Within(view.Top, path) && decision.Decision == Deny
}
