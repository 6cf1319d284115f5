package session

import (
	"slices"
	"time"

	"gatepost/policy"
	"gatepost/workspace/settings"
	"gatepost/workspace/store"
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
	Grants []policy.Grant  `json:"grants,omitempty"`
	Rules  []settings.Rule `json:"rules,omitempty"`
}

func (s Store) denial(key string) store.State[Denial] {
	return store.State[Denial]{Path: s.path(key, deniedSuffix), Version: version, Cache: true}
}

// SetDenial replaces a session's last denial.
func (s Store) SetDenial(key string, d Denial) error {
	return s.denial(key).Update(func(old *Denial) error {
		*old = d
		return nil
	})
}

// ForgetDenial removes a session's last denial.
func (s Store) ForgetDenial(key string) { _ = s.denial(key).Remove() }

// Denials returns the denials since a time, newest first.
func (s Store) Denials(since time.Time) ([]Denial, error) {
	keys, err := s.keys(deniedSuffix)
	var list []Denial
	for _, key := range keys {
		if d, err := s.denial(key).Load(); err == nil && d.Time.After(since) {
			d.Key = key
			list = append(list, d)
		}
	}
	slices.SortFunc(list, func(a, b Denial) int { return b.Time.Compare(a.Time) })
	return list, err
}
