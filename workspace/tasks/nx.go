package tasks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// nxRun is one invocation of Nx.
type nxRun struct {
	*search
	root     string
	defaults table // targetDefaults of nx.json
	projects []nxProject
}

type nxProject struct {
	name, dir string
	targets   table // from project.json and the nx object of package.json
}

// findNx adds a target of the named projects, or of all unless each name is a project's.
func findNx(s *search, dir, target string, names []string) bool {
	config, file := nearestTable(s, dir, "nx.json")
	r := nxRun{search: s, root: dir, defaults: subtable(config, "targetDefaults")}
	if file != "" {
		r.root = filepath.Dir(file)
	}
	r.loadProjects()
	chosen := slices.DeleteFunc(slices.Clone(r.projects), func(p nxProject) bool { return !slices.Contains(names, p.name) })
	if len(names) == 0 || len(chosen) < len(names) {
		chosen = r.projects
	}
	for _, project := range chosen {
		r.run(project, target)
	}
	return len(s.task.Bodies) > 0
}

func (r *nxRun) loadProjects() {
	dirs := []string{r.root}
	for _, member := range Members(r.root) {
		dirs = append(dirs, member.Dir)
	}
	files, _ := doublestar.Glob(sourceTree{os.DirFS(r.root), r.search}, "{*,*/*,*/*/*,*/*/*/*}/project.json")
	for _, file := range files {
		if !strings.HasPrefix(file, ".") {
			dirs = append(dirs, filepath.Join(r.root, filepath.Dir(file)))
		}
	}
	slices.Sort(dirs)
	for _, dir := range slices.Compact(dirs) {
		own := newSearch("") // a large workspace has more files than one task may read
		m, _ := readManifest(own, filepath.Join(dir, "package.json"))
		config, _ := readTable(own, filepath.Join(dir, "project.json"))
		if own.task.Unreadable {
			r.fail()
		}
		var name string
		var inPackage table
		decodeJSON(m.Name, &name)
		decodeJSON(m.Nx, &inPackage)
		// The root's scripts mostly start Nx, which takes them for targets only if it is told to.
		if dir != r.root || config != nil || inPackage != nil {
			name = cmp.Or(textOf(config["name"]), textOf(inPackage["name"]), name, filepath.Base(dir))
			r.projects = append(r.projects, nxProject{name, dir, overlay(table{}, inPackage["targets"], config["targets"])})
		}
	}
}

func (r *nxRun) run(p nxProject, target string) {
	r.once(p.dir+"\n"+target, target, func() {
		own, defaults := subtable(p.targets, target), subtable(r.defaults, target)
		fields := overlay(table{}, defaults, own)
		for _, item := range items(fields["dependsOn"]) {
			r.runDependency(p, fieldsOf(item, "target"))
		}
		options := overlay(table{"command": fields["command"]}, defaults["options"], own["options"])
		if own["command"] == nil && own["executor"] == nil || options["script"] != nil {
			findScript(r.search, filepath.Join(p.dir, "package.json"), p.dir, cmp.Or(textOf(options["script"]), target))
		}
		if own == nil {
			return
		}
		r.addCommands(p, options)
		// Any configuration may be chosen, but their variables exclude each other.
		configurations := subtable(fields, "configurations")
		for _, name := range sortedKeys(configurations) {
			r.addCommands(p, overlay(options, configurations[name], table{"env": nil}))
		}
	})
}

// runDependency runs "TARGET" in p, "PROJECT:TARGET" there, and "^TARGET" in all that p may depend on.
func (r *nxRun) runDependency(p nxProject, fields table) {
	target, inOthers := strings.CutPrefix(textOf(fields["target"]), "^")
	inOthers = inOthers || fields["dependencies"] == true
	for _, other := range r.projects {
		if inner, ok := strings.CutPrefix(target, other.name+":"); ok {
			r.run(other, inner)
		}
		if inOthers != (other.dir == p.dir) || slices.Contains(texts(fields["projects"]), other.name) {
			r.run(other, target)
		}
	}
}

func (r *nxRun) addCommands(p nxProject, options table) {
	relative, _ := filepath.Rel(r.root, p.dir)
	fill := strings.NewReplacer("{workspaceRoot}", r.root, "{projectRoot}", relative, "{projectName}", p.name)
	dir := resolve(r.root, fill.Replace(textOf(options["cwd"])))
	r.exportTable(options["env"], dir)
	for _, item := range append(items(options["command"]), items(options["commands"])...) {
		r.add(Body{Text: hideBetween(fill.Replace(textOf(fieldsOf(item, "command")["command"])), "{args", "}"), Dir: dir})
	}
}
