package state

// maxMessages is how many of the user's messages are kept.
const maxMessages = 12

// maxFirst is how many characters of the first message are kept for good.
const maxFirst = 200

// messageList is stored apart from the Session, which every call reads.
type messageList struct {
	Messages []Message `json:"messages"`
	// First is the start of the first message, which outlasts it in Messages.
	First string `json:"first,omitempty"`
}

func (s Sessions) messageFile(key string) Versioned[messageList] {
	return Versioned[messageList]{Path: s.path(key, messagesSuffix), Version: sessionVersion, Cache: true}
}

// Messages returns the user's latest messages, oldest first.
func (s Sessions) Messages(key string) ([]Message, error) {
	w, err := s.messageFile(key).Load()
	return w.Messages, err
}

// FirstMessage returns the start of the user's first message, or "" if it is unknown.
func (s Sessions) FirstMessage(key string) string {
	w, _ := s.messageFile(key).Load()
	return w.First
}

// AddMessage keeps a message of the user.
func (s Sessions) AddMessage(key string, m Message) error {
	return s.messageFile(key).Update(func(w *messageList) error {
		if w.First == "" {
			text := []rune(m.Text)
			w.First = string(text[:min(len(text), maxFirst)])
		}
		w.Messages = append(w.Messages[max(0, len(w.Messages)-maxMessages+1):], m)
		return nil
	})
}

// ForgetMessages removes the user's messages.
func (s Sessions) ForgetMessages(key string) { _ = s.messageFile(key).Remove() }

// Message is something the user said, redacted.
type Message struct {
	Turn string `json:"turn"`
	Text string `json:"text"`
	Cut  bool   `json:"cut,omitzero"`
}
