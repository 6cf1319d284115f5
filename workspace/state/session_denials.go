package state

import (
	"slices"
	"time"

	"gatepost/workspace/settings"
)

// Denial is a session's last call that was denied although the user could have
// allowed it. Its texts are redacted.
type Denial struct {
	Key     string    `json:"-"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Agent   string    `json:"agent"`
	Root    string    `json:"root"`
	Cwd     string    `json:"cwd"`
	Turn    string    `json:"turn"`
	Tool    string    `json:"tool"`
	Subject string    `json:"subject"`
	Reason  string    `json:"reason"`
	// Action identifies exactly what was asked about.
	Action string `json:"action"`
	// Grants and Rules are what an approval would have offered.
	Grants []Permit        `json:"grants,omitempty"`
	Rules  []settings.Rule `json:"rules,omitempty"`
}

func (s Sessions) denialFile(key string) Versioned[Denial] {
	return Versioned[Denial]{Path: s.path(key, deniedSuffix), Version: sessionVersion, Cache: true}
}

// SetDenial replaces a session's last denial.
func (s Sessions) SetDenial(key string, d Denial) error {
	return s.denialFile(key).Update(func(old *Denial) error {
		*old = d
		return nil
	})
}

// ForgetDenial removes a session's last denial.
func (s Sessions) ForgetDenial(key string) { _ = s.denialFile(key).Remove() }

// Denials returns the denials since a time, newest first.
func (s Sessions) Denials(since time.Time) ([]Denial, error) {
	keys, err := s.keys(deniedSuffix)
	var list []Denial
	for _, key := range keys {
		if d, err := s.denialFile(key).Load(); err == nil && d.Time.After(since) {
			d.Key = key
			list = append(list, d)
		}
	}
	slices.SortFunc(list, func(a, b Denial) int { return b.Time.Compare(a.Time) })
	return list, err
}
