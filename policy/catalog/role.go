package catalog

import (
	"slices"
	"strings"
)

// Role says what a program does with an operand or the value of a flag.
type Role string

// The roles.
const (
	Text    Role = "text"
	Name    Role = "name"
	List    Role = "list"
	Read    Role = "read"
	Tree    Role = "tree"
	Write   Role = "write"
	Output  Role = "output"
	Edit    Role = "edit"
	Delete  Role = "delete"
	Source  Role = "source"
	Test    Role = "test"
	Report  Role = "report"
	Data    Role = "data"
	Dir     Role = "dir"
	URL     Role = "url"
	Run     Role = "run"
	Script  Role = "script"
	Code    Role = "code"
	Filter  Role = "jq"
	Shell   Role = "shell"
	Command Role = "command"
	Module  Role = "module"
	Bin     Role = "bin"
	Task    Role = "task"
	Env     Role = "env"
)

func (r Role) valid() bool {
	return r.TakesRest() || slices.Contains([]Role{Text, Name, List, Read, Tree, Write, Output, Edit, Delete, Source, Test, Report, Data, Dir, URL, Run, Code, Filter, Shell, Task, Env}, r)
}

// TakesRest reports whether the words after a value of this role belong to it.
func (r Role) TakesRest() bool { return r == Command || r == Module || r == Bin || r == Script }

func parseRoles(text string) (roles []Role, variadic int) {
	variadic = -1
	for name := range strings.FieldsSeq(text) {
		name, many := strings.CutSuffix(name, "...")
		if many && !Role(name).TakesRest() {
			variadic = len(roles)
		}
		roles = append(roles, Role(name))
	}
	return roles, variadic
}
