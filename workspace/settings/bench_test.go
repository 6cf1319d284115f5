package settings

import (
	"fmt"
	"strings"
	"testing"
)

// BenchmarkLargest loads files at the size limit, each made of one kind of item.
func BenchmarkLargest(b *testing.B) {
	for name, form := range map[string][3]string{
		"rules":        {`{"rules": [`, `{"tool": "bash", "action": "allow", "command": "c%d"},`, `]}`},
		"bad rules":    {`{"rules": [`, `{"comand%d": 1},`, `]}`},
		"table":        {`{"permission": {"bash": {`, `"c%d": "allow",`, `}}}`},
		"unknown keys": {`{`, `"presets%d": 1,`, `}`},
		"directories":  {`{"additionalDirectories": [`, `"~/%d",`, `]}`},
		"bad projects": {`{"projectConfig": {`, `"/none/%d": 1,`, `}}`},
	} {
		var text strings.Builder
		text.WriteString(form[0])
		for i := 0; text.Len() < MaxSize-100; i++ {
			fmt.Fprintf(&text, form[1], i)
		}
		text.WriteString(form[2])
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				merge(Sources{User: user(text.String()), Projects: [2]*File{project(text.String())}, Trusted: true}, false)
			}
		})
	}
}
