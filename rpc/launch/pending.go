package launch

import (
	"gatepost/policy"
	"gatepost/workspace"
)

func secretFiles(engine any, view *workspace.View) []string {
	if e, ok := engine.(interface {
		SecretFiles(*workspace.View) []string
	}); ok {
		return e.SecretFiles(view)
	}
	return nil
}

func protected(engine any, view *workspace.View) (readOnly, hidden []string) {
	if e, ok := engine.(interface {
		Protected(*workspace.View) ([]string, []string)
	}); ok {
		return e.Protected(view)
	}
	return nil, nil
}

func fingerprint(engine any, c *policy.Call, s *policy.Session, d policy.Decision) policy.Fingerprint {
	switch e := engine.(type) {
	case interface {
		Fingerprint(*policy.Call, *policy.Session, policy.Decision) policy.Fingerprint
	}:
		return e.Fingerprint(c, s, d)
	case interface {
		Fingerprint(*policy.Call, *policy.Session, *policy.Decision) policy.Fingerprint
	}:
		return e.Fingerprint(c, s, &d)
	}
	return policy.Fingerprint{}
}
