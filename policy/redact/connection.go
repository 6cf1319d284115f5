package redact

import (
	"bytes"
	"strings"
)

// maxDSNPassword bounds the password in user:password@tcp(host). With the
// user's last letter it must fit into lookBehind.
const maxDSNPassword = 100

// dsnPassword hides the password in a data source name of Go's MySQL driver.
func (s *scanner) dsnPassword(at, _ int) {
	start := s.afterUser(at, maxDSNPassword)
	if password := string(s.text[start:at]); s.hidesLogin(password) && !strings.Contains(password, "$(") {
		s.hide(start, at)
	}
}

// afterUser returns where the password starts if the word that ends at end has
// the form user:password, and otherwise end. It looks at room bytes at most.
func (s *scanner) afterUser(end, room int) int {
	start := end
	for i := end - 1; i > 0 && i >= end-room && s.text[i] > ' ' && !oneOf(s.text[i], "\"'`;|\\"); i-- {
		if s.text[i] == ':' && is(s.text[i-1], alnum|dash) && !bytes.HasPrefix(s.text[i:], []byte("://")) {
			start = i + 1
		}
	}
	return start
}

// hidesLogin reports whether to hide the password of an address or a connection string.
func (s *scanner) hidesLogin(password string) bool {
	return !reference(password) && (s.eager || !isCommonplace(password) && !allOf(password, upper|dash) && len(password) >= 4)
}

// connectionPassword hides the password among the settings of a libpq, ODBC or
// ADO.NET connection string. text[start:end] is its name and the equals sign.
func (s *scanner) connectionPassword(start, end int) {
	if is(s.at(start-1), alnum|dash|dot) {
		return
	}
	s.secret = end
	stops := " \"'`;|\\,"
	if s.at(end) == '\'' {
		end, stops = end+1, "'\"`;|\\"
	}
	stop := end
	for stop < end+lookBehind && s.at(stop) >= ' ' && !oneOf(s.at(stop), stops) {
		stop++
	}
	password := string(s.text[end:stop])
	if !s.hidesLogin(password) || strings.Contains(password, "$(") || strings.Contains(password, "&&") || s.at(stop) == ',' {
		return
	}
	if s.at(stop) == '\'' {
		stop++
	}
	if s.settingBefore(start) || oneOf(s.at(stop), " ;") && s.connectionSetting(stop+1) {
		s.hide(end, end+len(password))
	}
}

// settingBefore reports whether a connection's setting ends just before i. The
// arguments of a call do not count, since commas part them.
func (s *scanner) settingBefore(i int) bool {
	if s.at(i-1) == ' ' && s.at(i-2) == ';' {
		i--
	}
	if !oneOf(s.at(i-1), " ;") || oneOf(s.at(i-2), ", ") {
		return false
	}
	for i -= 2; s.at(i) > ' ' && s.at(i) != ';'; i-- {
		if !is(s.at(i-1), alnum|dash) && s.connectionSetting(i) {
			return true
		}
	}
	return false
}

func (s *scanner) connectionSetting(i int) bool {
	end := s.skip(i, letter)
	return s.at(end) == '=' && isWord(string(s.text[i:end]), "host hostaddr port user username uid id dbname database catalog server source sslmode")
}
