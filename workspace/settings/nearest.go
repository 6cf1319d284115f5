package settings

import "strings"

// Nearest returns the candidate that name most likely misspells, or "".
// Letter case, - and _ make no difference.
func Nearest(name string, candidates []string) string {
	name = fold(name)
	best, least := "", min(len(name)/3, 3)+1
	for _, candidate := range candidates {
		folded := fold(candidate)
		if gap := len(folded) - len(name); max(gap, -gap) >= least {
			continue
		}
		if d := distance(name, folded); d < least {
			best, least = candidate, d
		}
	}
	return best
}

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || r == '_' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// distance counts the byte insertions, deletions and changes from a to b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}

// didYouMean ends a message with a suggestion, if there is one.
func didYouMean(match string) string {
	if match == "" {
		return ""
	}
	return " (did you mean " + quote(match) + "?)"
}
