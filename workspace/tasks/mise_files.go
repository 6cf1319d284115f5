package tasks

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// miseRoot is a directory with the configuration that mise finds in it.
type miseRoot struct {
	dir     string
	configs []table
	tasks   []*miseTask
}

type miseTask struct {
	name   string
	root   *miseRoot
	fields table  // for a script, nil until its header is read
	script string // the path of a file task
}

// miseConfigs lists the files that may configure dir.
func miseConfigs(s *search, dir string) (files []string) {
	stems, folders := []string{"mise", ".mise"}, []string{"mise", ".mise"}
	if exists(filepath.Join(dir, ".config")) {
		stems = append(stems, ".config/mise")
		folders = append(folders, ".config/mise")
	}
	for _, folder := range folders {
		if exists(filepath.Join(dir, folder)) {
			stems = append(stems, folder+"/config", folder+"/mise")
			files = append(files, s.glob(filepath.Join(dir, folder, "conf.d", "*.toml"))...)
		}
	}
	endings := []string{".local.toml", ".toml"}
	for env := range strings.FieldsFuncSeq(os.Getenv("MISE_ENV"), func(r rune) bool { return r == ',' }) {
		endings = append(endings, "."+env+".local.toml", "."+env+".toml")
	}
	for _, stem := range stems {
		for _, ending := range endings {
			files = append(files, filepath.Join(dir, stem+ending))
		}
	}
	return files
}

func loadMiseRoot(s *search, dir string, files []string) *miseRoot {
	root := &miseRoot{dir: dir}
	includes := []string{"mise-tasks", ".mise-tasks", ".mise/tasks", ".config/mise/tasks", "mise/tasks"}
	for _, file := range files {
		if config, ok := readTable(s, file); ok {
			root.configs = append(root.configs, config)
			root.addTables(subtable(config, "tasks"))
			includes = append(includes, texts(subtable(config, "task_config")["includes"])...)
		}
	}
	for _, include := range includes {
		if strings.Contains(include, "::") || strings.ContainsAny(include, "{*") {
			s.fail() // remote, or a template
		} else {
			root.include(s, resolve(dir, include), "")
		}
	}
	return root
}

func (r *miseRoot) addTables(tasks table) {
	for _, name := range sortedKeys(tasks) {
		fields, ok := tasks[name].(table)
		if !ok {
			fields = table{"run": tasks[name]}
		}
		r.tasks = append(r.tasks, &miseTask{name: name, root: r, fields: fields})
	}
}

// include adds the tasks at path: a TOML file, a script, or a folder of those.
func (r *miseRoot) include(s *search, path, name string) {
	info, err := os.Stat(path)
	if err != nil || !s.enter(diskCost) {
		return
	}
	defer s.leave()
	switch {
	case info.IsDir():
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			r.include(s, filepath.Join(path, entry.Name()), strings.TrimPrefix(name+":"+entry.Name(), ":"))
		}
	case strings.HasSuffix(path, ".toml"):
		tasks, _ := readTable(s, path)
		r.addTables(tasks)
	case info.Mode()&fs.ModePerm&0o111 != 0:
		name = strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(path)), ":_default")
		r.tasks = append(r.tasks, &miseTask{name: name, root: r, script: path})
	}
}

// load returns the task's fields. A script has them in #MISE comments.
func (t *miseTask) load(s *search) table {
	if t.fields != nil {
		return t.fields
	}
	text, _ := s.read(t.script)
	var header strings.Builder
	for line := range strings.Lines(text) {
		comment := strings.TrimLeft(line, "#/: \t")
		for _, mark := range [...]string{"MISE ", "[MISE] ", "mise "} {
			if rest, ok := strings.CutPrefix(comment, mark); ok && strings.IndexByte("#/:", line[0]) >= 0 && (mark != "mise " || strings.Contains(rest, "=")) {
				header.WriteString(rest)
			}
		}
	}
	t.fields = decodeTOML(s, header.String())
	if t.fields == nil {
		t.fields = table{}
	}
	return t.fields
}
