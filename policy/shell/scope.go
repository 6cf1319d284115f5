package shell

import "gatepost/policy/word"

// variable is what is known of a variable. The zero value means that the line
// has not set it, so it holds whatever the environment gave.
type variable struct {
	set   bool
	value word.Word
	list  []word.Word // the elements, if it is a known array
}

func (v variable) or(other variable) variable {
	if !v.set || !other.set {
		return variable{}
	}
	if len(v.list) > 0 && len(v.list) == len(other.list) && &v.list[0] == &other.list[0] {
		return v
	}
	return variable{set: true, value: v.value.Or(other.value)}
}

func (v variable) same(other variable) bool {
	return v.set == other.set && v.value.Text == other.value.Text && v.value.Doubt == other.value.Doubt &&
		len(v.value.Files) == len(other.value.Files) && len(v.list) == len(other.list)
}

// scope holds the variables, with a log that lets a branch be taken back.
type scope struct {
	values map[string]variable
	log    []previous
	// secret lists the names that may hold a secret's value on some path.
	secret map[string]bool
}

type previous struct {
	name string
	was  variable
}

func (s *scope) put(name string, v variable) {
	if s.values == nil {
		s.values = map[string]variable{}
	}
	if v.value.Secret {
		if s.secret == nil {
			s.secret = map[string]bool{}
		}
		s.secret[name] = true
	}
	s.log = append(s.log, previous{name, s.values[name]})
	s.values[name] = v
}

// undo takes back what was set since mark, the length of the log then.
func (s *scope) undo(mark int) {
	for i := len(s.log) - 1; i >= mark; i-- {
		s.values[s.log[i].name] = s.log[i].was
	}
	s.log = s.log[:mark]
}

// weaken makes each variable set since mark cover every value it has had since then. It is for code
// that may not have run to its end, and reports whether any variable now differs from what it was at
// mark.
func (s *scope) weaken(mark int) (changed bool) {
	if len(s.log) == mark {
		return false
	}
	joined := map[string]variable{}
	for _, entry := range s.log[mark:] {
		v, ok := joined[entry.name]
		if !ok {
			v = s.values[entry.name]
		}
		joined[entry.name] = v.or(entry.was)
	}
	s.undo(mark)
	for name, v := range joined {
		if !v.same(s.values[name]) {
			changed = true
			s.put(name, v)
		}
	}
	return changed
}

// either runs n alternatives from the same variables, and keeps what covers them all.
func (s *scope) either(n int, alternative func(i int)) {
	mark := len(s.log)
	joined, setIn := map[string]variable{}, map[string]int{}
	for i := range n {
		alternative(i)
		seen := map[string]bool{}
		for _, entry := range s.log[mark:] {
			if !seen[entry.name] {
				v := s.values[entry.name]
				seen[entry.name] = true
				if setIn[entry.name] > 0 {
					v = v.or(joined[entry.name])
				}
				joined[entry.name] = v
				setIn[entry.name]++
			}
		}
		s.undo(mark)
	}
	for name, v := range joined {
		if setIn[name] < n {
			v = v.or(s.values[name])
		}
		s.put(name, v)
	}
}
