package gate_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestAPromptAboutAScriptShowsIt(t *testing.T) {
	const secret = "plum-7f3a9c1e5b2d4086"
	d := withEditor(t, `{"defaultPermission": "smart"}`)
	d.Write(".env", "SERVICE_TOKEN="+secret+"\n")
	d.Write("tools/tidy.sh", "#!/bin/sh\r\nrm -r old\r\necho "+secret+" \x1b[8m\r\n")
	d.Write("tools/long.py", strings.Repeat("print(1)\n", 250))
	d.Write("tools/binary", "\x7fELF\x00")
	d.Write("package.json", `{"scripts": {"tidy": "sh tools/tidy.sh && echo done"}}`)
	for command, want := range map[string][]string{
		"cd tools && timeout 5 ./tidy.sh": {"Runs the script tools/tidy.sh (3 lines): rm -r old; echo", "#!/bin/sh"},
		"python3 tools/long.py":           {"250 lines", "and 50 more lines"},
		"tools/binary":                    {"cannot be shown"},
		"npm run tidy":                    {"Runs the task tidy (2 lines): sh tools/tidy.sh; echo done", "rm -r old"},

		"echo 'ls new' > tools/tidy.sh; chmod +x tools/tidy.sh; tools/tidy.sh": {"(1 line): ls new"},
		"sed -i s/old/src/ tools/tidy.sh && sh tools/tidy.sh":                  {"this call changes it first"},
	} {
		shown := fmt.Sprint(d.prompt(d.start(d.shell(command))).finalPreview().Impacts)
		d.holds(shown, want...)
		if strings.Contains(shown, secret) || strings.ContainsAny(shown, "\x1b\r") {
			t.Errorf("%s shows %q", command, shown)
		}
	}
}
