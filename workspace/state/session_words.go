package state

// maxMessages is how many of the user's messages are kept.
const maxMessages = 12

// The user's words lie apart from the State, which every call reads.
type words struct {
	Messages []Message `json:"messages"`
}

func (s Sessions) words(key string) Versioned[words] {
	return Versioned[words]{Path: s.path(key, wordsSuffix), Version: sessionVersion, Cache: true}
}

// Messages returns the user's latest messages, oldest first.
func (s Sessions) Messages(key string) ([]Message, error) {
	w, err := s.words(key).Load()
	return w.Messages, err
}

// AddMessage keeps a message of the user.
func (s Sessions) AddMessage(key string, m Message) error {
	return s.words(key).Update(func(w *words) error {
		w.Messages = append(w.Messages[max(0, len(w.Messages)-maxMessages+1):], m)
		return nil
	})
}

// ForgetMessages removes the user's messages.
func (s Sessions) ForgetMessages(key string) { _ = s.words(key).Remove() }
