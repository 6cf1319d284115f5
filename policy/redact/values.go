package redact

import (
	"strings"
)

func hasLetterAndDigit(value string) bool { return anyOf(value, letter) && anyOf(value, digit) }

// random reports whether value looks generated, unlike a name or a phrase.
func random(value string) bool {
	if len(value) < 16 || !allOf(value, alnum|dash|dot|base64Sign) {
		return false
	}
	switches, inWords := 0, 0 // between letters and digits; bytes in pronounceable runs
	for i := 0; i < len(value); {
		n := max(1, leading(value[i:], lower))
		if n >= 3 && strings.ContainsAny(value[i:i+n], "aeiouy") {
			inWords += n + 1
		} else if capitals := capitalWord(value, i); capitals > 0 {
			n = capitals
			inWords += n + 1
		}
		i += n
		if i < len(value) && hasLetterAndDigit(value[i-1:i+1]) {
			switches++
		}
	}
	if inWords*2 > len(value) {
		return switches >= 7
	}
	return switches >= 4 || len(value) >= 24 && anyOf(value, lower) && anyOf(value, upper) && inWords*3 < len(value)
}

// capitalWord returns the length of the word at i in a name such as API_KEY, or 0.
func capitalWord(value string, i int) int {
	if i > 0 && !oneOf(value[i-1], "_.") {
		return 0
	}
	n := leading(value[i:], upper)
	if n < 2 || i+n < len(value) && !oneOf(value[i+n], "_.") {
		return 0
	}
	return n
}

// passwordSigns are the characters beside letters and digits that password generators use.
const passwordSigns = "!#$%&()*<>?@^~"

// generated is random for a value that is known to be a password, which may be
// shorter and have any sign in it.
func generated(value string) bool {
	switches := 0
	for i := 1; i < len(value); i++ {
		if hasLetterAndDigit(value[i-1:i+1]) || oneOf(value[i], passwordSigns) {
			switches++
		}
	}
	return random(value) || len(value) >= 10 && switches >= 5 && hasLetterAndDigit(value) && !strings.ContainsAny(value, " /")
}

// memberPath reports an expression such as config.auth.apiKey.
func memberPath(value string) bool {
	for name := range strings.SplitSeq(strings.TrimRight(value, "!?}"), ".") {
		name = strings.Trim(name, "$?")
		if name == "" || is(name[0], digit) || !allOf(name, alnum|dash) || strings.Contains(name, "-") || random(name) {
			return false
		}
	}
	return strings.Contains(value, ".")
}

// namesSetting reports a value that is the name of a setting or a variable.
func namesSetting(value string) bool {
	if allOf(value, upper|digit|dash) {
		return strings.Contains(value, "_") && credentialName(value) && !anyOf(value[len(value)-1:], digit)
	}
	owner, _, _ := strings.Cut(value, ".")
	return isWord(owner, "process import os env settings config conf cfg self this args opts options props secrets var local data module") && memberPath(value)
}

// bracketed reports a description in brackets, such as <your key> or {password}.
func bracketed(value string) bool {
	last := len(value) - 1
	if last < 1 || !isWord(value[:1]+value[last:], "<> () [] {}") {
		return false
	}
	inner := value[1:last]
	return !hasLetterAndDigit(inner) || allOf(inner, upper|digit|dash) || strings.ContainsAny(inner, " -_") && !generated(inner)
}

// dollarLiteral reports a value that starts like a variable, and is none in single quotes.
func dollarLiteral(value string) bool {
	return strings.HasPrefix(value, "$") && !entry{value: value, literal: true}.isPlaceholder()
}

// reference reports a value that names or stands for a secret without being one.
func reference(value string) bool {
	if value == "" || oneOf(value[0], "{[") || allOf(value, dot|dash) || strings.Trim(value, "*xX") == "" || namesSetting(value) {
		return true
	}
	switch value[0] {
	case '<', '(':
		return len(value) <= 3 || bracketed(value)
	case '$':
		name := value[1:]
		return allOf(name, letter|dash|dot) || allOf(name, upper|digit|dash) || name[0] == '{' || name[0] == '('
	case '%':
		return len(value) <= 3 || value[1] == '(' || value[len(value)-1] == '%'
	case '/', '~', '.':
		return !random(value) && strings.Contains(value, "/")
	}
	return strings.Contains(value, "${") || strings.Contains(value, "{{") || strings.Contains(value, "#{")
}

// setting reports a value such as true or 3000.
func setting(value string) bool {
	return len(value) <= 5 && allOf(value, digit|dot) || isWord(value, "true false yes no on off null nil none undefined")
}

// isCommonplace reports a default or sample that also occurs in ordinary text.
func isCommonplace(value string) bool {
	folded := strings.ToLower(value)
	return setting(value) || isWord(value, `password passwd pass pwd pw secret token key admin root user username
		test testing guest default changeme change-me change_me postgres mysql redis mongo minioadmin development
		production local localhost required optional enabled disabled string foo bar baz dummy sample mypassword`) ||
		strings.HasPrefix(folded, "your") || strings.HasPrefix(folded, "example") || strings.Contains(folded, "placeholder")
}

func isWord(value, list string) bool {
	for word := range strings.FieldsSeq(list) {
		if strings.EqualFold(value, word) {
			return true
		}
	}
	return false
}
